import { type Command, Option } from 'commander'
import { ALERT_STATES } from '../alerts/alert.ts'
import { STATUSES } from '../lag/reading.ts'
import { addDeadLetterCommands } from './dlq-commands.ts'
import {
  action,
  answering,
  ofSource,
  remoteCommand,
  requireOneOf,
  several,
  severalOf,
  someText,
  wholeNumber,
  withTexts,
} from './options.ts'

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

export function addRemoteCommands(program: Command): void {
  ofSource(answering(program, 'lag [words...]', 'list flows, worst first'))
    .option('--status <statuses>', 'only these, such as late,at-risk', severalOf(STATUSES))
    .option('--limit <count>', 'only the worst', wholeNumber(1))
    .option('--exit-code', 'exit with 3 unless every flow is seen to be fine')
    .action(action(async () => (await import('./lag.ts')).lag))

  ofSource(answering(program, 'alerts [words...]', 'list alerts, firing pages first'))
    .addOption(
      new Option('--state <states>', 'any of pending, firing, recovering and resolved')
        .argParser((text) => severalOf(ALERT_STATES)(text))
        .default(['pending', 'firing', 'recovering'], 'all but resolved'),
    )
    .addOption(new Option('--severity <severity>', 'only this').choices(['critical', 'warning']))
    .option('--limit <count>', 'only the first', wholeNumber(1))
    .option('--exit-code', 'exit with 3 if one is firing and not muted, or a source cannot be seen')
    .action(action(async () => (await import('./alerts.ts')).alerts))

  addSilenceCommands(program.command('silence').description('mute alerts for a while'))
  addDeadLetterCommands(program)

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
