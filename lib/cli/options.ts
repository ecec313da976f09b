import { isIP } from 'node:net'
import { type Command, InvalidArgumentError, Option } from 'commander'

/** An option that can also be set by its `LAGWISE_` variable. */
export function option(flags: string, description: string): Option {
  const made = new Option(flags, description)
  return made.env(`LAGWISE_${made.name().toUpperCase().replaceAll('-', '_')}`)
}

export function portNumber(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Expected a port, up to 65535.')
  return Number(text)
}

/** To Node, an empty address is every address. */
export function hostName(text: string): string {
  const host = someText(text)
    .trim()
    .replace(/^\[(.*)\]$/, '$1')
  if (isIP(host) || !/[:/]/.test(host)) return host
  throw new InvalidArgumentError('Expected an address alone, such as 0.0.0.0. The port goes in --port.')
}

export function wholeNumber(atLeast: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,9}$/.test(text) && Number(text) >= atLeast) return Number(text)
    throw new InvalidArgumentError(`Expected a whole number, ${atLeast} or more.`)
  }
}

/** A script's unset variable must not widen a filter to everything. */
export function someText(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It is empty.')
  return text
}

export function positiveNumber(text: string): number {
  if (/^\d{1,9}(\.\d+)?$/.test(text) && Number(text) > 0) return Number(text)
  throw new InvalidArgumentError('Expected a number above zero, such as 100 or 0.5.')
}

/** Takes commas, or the option given again. */
export function several(text: string, earlier: string[] = []): string[] {
  const parts = text.split(',').map((part) => part.trim())
  if (parts.includes('')) throw new InvalidArgumentError('Expected one or more values, with commas between.')
  return [...earlier, ...parts]
}

export function severalOf(choices: readonly string[]): (text: string, earlier?: string[]) => string[] {
  return (text, earlier) => {
    const given = several(text, earlier)
    if (given.every((one) => choices.includes(one))) return given
    throw new InvalidArgumentError(`Expected any of ${choices.join(', ')}.`)
  }
}

function serverUrl(text: string): string {
  const url = URL.parse(text.includes('://') ? text : `http://${text.trim()}`)
  if (!url || !/^https?:$/.test(url.protocol)) throw new InvalidArgumentError('Expected an http:// or https:// URL.')
  return url.origin + url.pathname.replace(/(\/api\/v1)?\/*$/, '')
}

/** A command that calls a running Lagwise. */
export function remoteCommand(parent: Command, nameAndArguments: string, description: string): Command {
  return parent
    .command(nameAndArguments)
    .description(description)
    .addOption(option('--url <url>', 'where Lagwise is').default('http://127.0.0.1:3000').argParser(serverUrl))
    .addOption(option('--token <token>', 'a bearer token; the variable keeps it out of the process list'))
}

/** Each command loads its own code, so that a quick one does not pay for the server's. It gives its exit code. */
export function action<Given extends unknown[]>(
  load: () => Promise<(...given: Given) => Promise<number>>,
): (...given: Given) => Promise<void> {
  return async (...given) => {
    process.exitCode = await (await load())(...given)
  }
}

export function withTexts(command: Command, options: Record<string, string>): Command {
  for (const [flags, description] of Object.entries(options)) command.option(flags, description, someText)
  return command
}

export function answering(parent: Command, nameAndArguments: string, description: string): Command {
  return remoteCommand(parent, nameAndArguments, description).option('--json', 'print JSON')
}

export function ofSource(command: Command): Command {
  return command.option('--source <name>', 'only this source', someText)
}

export function requireOneOf(command: Command, names: string[]): void {
  if (names.some((name) => command.getOptionValue(name))) return
  command.error(`error: give one of ${names.map((name) => `--${name}`).join(', ')}`)
}
