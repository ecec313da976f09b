import { type Command, Option } from 'commander'
import {
  action,
  answering,
  ofSource,
  positiveNumber,
  remoteCommand,
  requireOneOf,
  several,
  someText,
  wholeNumber,
  withTexts,
} from './options.ts'

const FILTERS = {
  '--search <text>': 'text in the key, body, headers or error',
  '--cause <id>': 'one cause, as `dlq show` lists them',
  '--key <key>': 'the whole key',
  '--header <name[=text]>': 'a header',
  '--field <path[=text]>': 'a dotted path in a JSON body',
  '--from <time>': 'failed at or after this: now-1h, or an RFC 3339 time',
  '--to <time>': 'failed before it',
}

export function addDeadLetterCommands(program: Command): void {
  addDlqCommands(program.command('dlq').description('inspect, export, re-drive and discard dead letters'))
  addPartitionCommands(
    program.command('partition').description('look at a stalled Kafka partition, and skip what stalls it'),
  )
  addJobCommands(program.command('job').description('start a preview, or steer a re-drive, discard or skip'))
}

function paced(command: Command): Command {
  return command
    .option('--rate <per-second>', 'send no faster than this', positiveNumber)
    .option('--canary <count>', 'send this many, watch, then go on; 0 is none', wholeNumber(0))
}

function onOneDlq(command: Command): Command {
  return withTexts(ofSource(command).option('--vhost <name>', 'only this vhost', someText), FILTERS)
    .option('--no-scan', "use Lagwise's copy as it is")
    .option('--allow-rotation', "consent to republish to the DLQ's tail, where it cannot be read in place")
}

function previewing(command: Command): Command {
  return command.option('-y, --yes', 'go ahead after the preview')
}

function selecting(command: Command): Command {
  const choices = ['all', 'id', ...Object.keys(FILTERS).map((flags) => flags.replace(/^--| .*/g, ''))]
  return previewing(onOneDlq(command))
    .option('--all', 'every open dead letter')
    .option('--id <ids>', 'these dead letters', several)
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
    .option('--skip-duplicates', 'of those with one message id, send only the first')
    .option('--skip-superseded', 'on Kafka, leave out those whose key has a later record')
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
  previewing(answering(job, 'restore <id>', 'preview putting back what a discard or a skip archived')).action(
    action(async () => (await import('./job.ts')).restore),
  )
}

function onOnePartition(command: Command): Command {
  return ofSource(command)
    .argument('<flow>', 'a Kafka flow, as `lag` names it, or its id')
    .argument('<partition>', 'one of its partitions', wholeNumber(0))
}

function addPartitionCommands(partition: Command): void {
  onOnePartition(
    answering(partition, 'show', "the records from a group's commit onward, with the suspect ones flagged"),
  )
    .option('--limit <count>', 'how many to list beside the suspect ones', wholeNumber(1), 20)
    .action(action(async () => (await import('./dlq-skip.ts')).showRecords))
  previewing(
    onOnePartition(answering(partition, 'skip', 'preview copying records aside and moving the commit past them')),
  )
    .requiredOption('--through <offset>', 'the last record to pass over')
    .option('--dlq <topic>', "which of the flow's DLQs to copy to", someText)
    .addOption(new Option('--archive', "copy to Lagwise's archive, and to no DLQ").conflicts('dlq'))
    .option('--wait <seconds>', 'how long to wait for the group to have no members', wholeNumber(1))
    .action(action(async () => (await import('./dlq-skip.ts')).skip))
}
