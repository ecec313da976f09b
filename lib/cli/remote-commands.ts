import { type Command, Option } from 'commander'
import { action, positiveNumber, remoteCommand, several, someText, wholeNumber } from './options.ts'

const FILTERS = {
  '--search <text>': 'text in the key, body, headers or error',
  '--cause <id>': 'one cause, as `dlq show` lists them',
  '--key <key>': 'the whole key',
  '--header <name[=text]>': 'a header',
  '--field <path[=text]>': 'a dotted path in a JSON body',
  '--from <time>': 'failed at or after this RFC 3339 time',
  '--to <time>': 'failed before it',
}

const MATCHERS = {
  '--source <glob>': 'sources',
  '--group <glob>': 'Kafka groups',
  '--topic <glob>': 'Kafka topics',
  '--vhost <glob>': 'RabbitMQ vhosts',
  '--queue <glob>': 'RabbitMQ queues',
  '--flow <id>': 'one flow',
  '--rule <name>': 'what one rule covers',
  '--kind <kind>': 'one kind of alert, such as sla-forecast',
}

function withTexts(command: Command, options: Record<string, string>): Command {
  for (const [flags, description] of Object.entries(options)) command.option(flags, description, someText)
  return command
}

function answering(parent: Command, nameAndArguments: string, description: string): Command {
  return remoteCommand(parent, nameAndArguments, description).option('--json', 'print JSON')
}

function ofSource(command: Command): Command {
  return command.option('--source <name>', 'only this source', someText)
}

function paced(command: Command): Command {
  return command
    .option('--rate <per-second>', 'send no faster than this', positiveNumber)
    .option('--canary <count>', 'send this many, watch, then go on; 0 is none', wholeNumber(0))
}

export function addRemoteCommands(program: Command): void {
  ofSource(answering(program, 'lag [words...]', 'list flows, worst first'))
    .option('--status <statuses>', 'only these, such as late,at-risk', several)
    .option('--limit <count>', 'only the worst', wholeNumber(1))
    .option('--exit-code', 'exit with 3 unless every flow is seen to be fine')
    .action(action(async () => (await import('./lag.ts')).lag))

  ofSource(answering(program, 'alerts [words...]', 'list alerts, firing pages first'))
    .addOption(
      new Option('--state <states>', 'any of pending, firing, recovering and resolved')
        .argParser((text) => several(text))
        .default(['pending', 'firing', 'recovering'], 'all but resolved'),
    )
    .addOption(new Option('--severity <severity>', 'only this').choices(['critical', 'warning']))
    .option('--limit <count>', 'only the first', wholeNumber(1))
    .option('--exit-code', 'exit with 3 if one is firing and not muted, or a source cannot be seen')
    .action(action(async () => (await import('./alerts.ts')).alerts))

  addSilenceCommands(program.command('silence').description('mute alerts for a while'))
  addDlqCommands(program.command('dlq').description('inspect, export, re-drive and discard dead letters'))
  addJobCommands(program.command('job').description('start a preview, or steer a re-drive or discard'))

  ofSource(remoteCommand(program, 'export [words...]', 'record stored samples, as the JSON Lines that replay reads'))
    .option('--flow <ids>', 'only these flows', several)
    .option('--from <time>', 'now-1h, or an RFC 3339 time', someText, 'now-24h')
    .option('--to <time>', 'the same', someText, 'now')
    .option('-o, --output <file>', 'write here, and not to standard output', someText)
    .action(action(async () => (await import('./export.ts')).exportSamples))
}

function addSilenceCommands(silence: Command): void {
  withTexts(answering(silence, 'add', 'mute the alerts that match all that is given'), MATCHERS)
    .addOption(new Option('--for <duration>', 'how long, such as 2h').conflicts('until'))
    .option('--until <time>', 'or when it ends, in RFC 3339')
    .option('--starts <time>', 'when it starts, if not now', someText)
    .requiredOption('--reason <text>', 'why, for whoever is on call next')
    .hook('preAction', (command) => requireOneOf(command, ['for', 'until']))
    .action(action(async () => (await import('./silence.ts')).addSilence))
  answering(silence, 'list', 'list silences')
    .option('--all', 'those that have ended too')
    .action(action(async () => (await import('./silence.ts')).listSilences))
  answering(silence, 'end <id>', 'end a silence now').action(
    action(async () => (await import('./silence.ts')).endSilence),
  )
}

function requireOneOf(command: Command, names: string[]): void {
  if (names.some((name) => command.getOptionValue(name))) return
  command.error(`error: give one of ${names.map((name) => `--${name}`).join(', ')}`)
}

function onOneDlq(command: Command): Command {
  return withTexts(ofSource(command).option('--vhost <name>', 'only this vhost', someText), FILTERS)
    .option('--no-scan', "use Lagwise's copy as it is")
    .option('--allow-rotation', "consent to republish to the DLQ's tail, where it cannot be read in place")
}

function selecting(command: Command): Command {
  const choices = ['all', 'id', ...Object.keys(FILTERS).map((flags) => flags.replace(/^--| .*/g, ''))]
  return onOneDlq(command)
    .option('--all', 'every open dead letter')
    .option('--id <ids>', 'these dead letters', several)
    .option('-y, --yes', 'go ahead after the preview')
    .hook('preAction', () => requireOneOf(command, choices))
}

function addDlqCommands(dlq: Command): void {
  ofSource(answering(dlq, 'list [text]', 'list DLQs, fullest first')).action(
    action(async () => (await import('./dlq.ts')).listDlqs),
  )
  onOneDlq(answering(dlq, 'show <dlq> [id]', "a DLQ's causes and dead letters, or one dead letter in full"))
    .option('--limit <count>', 'how many to list', wholeNumber(1), 20)
    .action(action(async () => (await import('./dlq.ts')).showDlq))
  onOneDlq(remoteCommand(dlq, 'export <dlq>', 'download open dead letters'))
    .addOption(new Option('--format <format>', 'jsonl keeps every byte').choices(['jsonl', 'csv']).default('jsonl'))
    .option('--unmask', 'leave secrets in; needs the right to unmask')
    .option('-o, --output <file>', 'write here, and not to standard output', someText)
    .action(action(async () => (await import('./dlq.ts')).exportDlq))
  paced(selecting(answering(dlq, 'redrive <dlq>', 'preview sending dead letters back')))
    .option('--target <name>', 'a topic or queue, in place of where each came from', someText)
    .action(action(async () => (await import('./dlq.ts')).redrive))
  selecting(answering(dlq, 'discard <dlq>', 'preview archiving dead letters and taking them out'))
    .requiredOption('--reason <text>', 'why, for the audit log')
    .action(action(async () => (await import('./dlq.ts')).discard))
}

function addJobCommands(job: Command): void {
  for (const [verb, description] of [
    ['start', 'go ahead with a preview, and follow it'],
    ['resume', 'go on with a paused job, and follow it'],
  ] as const) {
    paced(answering(job, `${verb} <id>`, description)).action(
      action(async () => (await import('./job.ts')).runJob.bind(null, verb)),
    )
  }
  for (const [verb, description] of [
    ['show', 'a job and its counts'],
    ['pause', 'pause a job once its batch has settled'],
    ['cancel', 'end a job; the rest stays in the DLQ'],
  ] as const) {
    answering(job, `${verb} <id>`, description).action(
      action(async () => (await import('./job.ts')).askJob.bind(null, verb)),
    )
  }
}
