import { inspect } from 'node:util'
import { Command, InvalidArgumentError, Option } from 'commander'
import packageJson from '../../package.json' with { type: 'json' }
import { UserError } from '../errors.ts'
import type { ServeOptions } from './serve.ts'

function option(flags: string, description: string): Option {
  const made = new Option(flags, description)
  return made.env(`LAGWISE_${made.name().toUpperCase().replaceAll('-', '_')}`)
}

function portNumber(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Expected a port, up to 65535.')
  return Number(text)
}

/** Each command loads its own code, so that a quick one does not pay for the server's. */
export async function runProgram(argv: string[], entry: URL): Promise<void> {
  const program = new Command('lagwise').description(packageJson.description).version(packageJson.version)

  program
    .command('serve')
    .description('watch the sources, and serve the pages and the API')
    .addOption(option('--config <file>', 'sources, rules and channels, in YAML'))
    .addOption(option('--data-dir <dir>', 'where the database and its key are kept').default('data'))
    .addOption(option('--host <address>', 'the address to listen on').default('127.0.0.1'))
    .addOption(
      option('--port <number>', 'the port to listen on; 0 picks a free one').default(3000).argParser(portNumber),
    )
    .addOption(option('--role <role>', 'what this process does').choices(['all', 'web', 'worker']).default('all'))
    .addOption(new Option('--dev', "render the pages from a checkout's source").hideHelp())
    .action(async (options: ServeOptions) => {
      await (await import('./serve.ts')).serve(options, entry)
      // Next keeps handles open.
      process.exit(0)
    })

  program
    .command('replay')
    .description('run recorded samples through the engine and the default rules')
    .argument('<file>', 'JSON Lines, or - for standard input')
    .option('--sla <duration>', 'the SLA of every flow, such as 5m')
    .option('--json', 'one JSON line out for each line in', false)
    .action(async (file: string, options: { sla?: string; json: boolean }) => {
      process.exitCode = await (await import('./replay.ts')).replay({ file, ...options }, process)
    })

  try {
    await program.parseAsync(argv)
  } catch (error) {
    process.stderr.write(`${error instanceof UserError ? error.message : inspect(error)}\n`)
    process.exit(1)
  }
}
