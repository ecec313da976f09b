import { getSystemErrorMessage, inspect } from 'node:util'
import { Command, Option } from 'commander'
import packageJson from '../../package.json' with { type: 'json' }
import { UserError } from '../errors.ts'
import { restartWithSmallYoungHeap } from '../heap.ts'
import { action, hostName, option, portNumber, several, someText } from './options.ts'
import { addRemoteCommands } from './remote-commands.ts'
import type { ServeOptions } from './serve.ts'
import { EXIT, outliveReaders, tell } from './terminal.ts'

function dataDir(): Option {
  return option('--data-dir <dir>', 'where the database and its key are kept').default('data').argParser(someText)
}

export async function runProgram(argv: string[], entry: URL): Promise<void> {
  outliveReaders()
  const program = new Command('lagwise')
    .description(packageJson.description)
    .version(packageJson.version)
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.done : EXIT.usage))

  program
    .command('serve')
    .description('watch the sources, and serve the pages and the API')
    .addOption(option('--config <file>', 'sources, rules and channels, in YAML'))
    .addOption(dataDir())
    .addOption(option('--host <address>', 'the address to listen on').default('127.0.0.1').argParser(hostName))
    .addOption(
      option('--port <number>', 'the port to listen on; 0 picks a free one').default(3000).argParser(portNumber),
    )
    .addOption(option('--role <role>', 'what this process does').choices(['all', 'web', 'worker']).default('all'))
    .addOption(new Option('--dev', "render the pages from a checkout's source").hideHelp())
    .action(async (options: ServeOptions) => {
      if (!options.dev) restartWithSmallYoungHeap()
      await (await import('./serve.ts')).serve(options, entry)
      // Next keeps handles open.
      process.exit(0)
    })

  program
    .command('check')
    .description('check a config file, and the connection to each of its sources')
    .argument('[file]', 'the config file')
    .addOption(option('--config <file>', 'the same, as `serve` takes it'))
    .option('--offline', 'check the file alone')
    .option('--strict', 'fail on a warning too')
    .option('--known-channel <names>', 'channels that were made in the browser', several)
    .option('--json', 'print JSON')
    .action(
      action(async () => {
        const { check } = await import('./check.ts')
        return (file: string | undefined, options: { config?: string }, command: Command) =>
          check({ ...options, config: file ?? options.config ?? command.error('error: name the config file') })
      }),
    )

  program
    .command('config-schema')
    .description("print the config file's JSON Schema, for editors")
    .action(async () => {
      console.log(JSON.stringify((await import('../config/json-schema.ts')).configJsonSchema(), null, 2))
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

  addRemoteCommands(program)

  program
    .command('recover-admin')
    .description('make an account an admin, and print a one-time link that sets its password')
    .argument('<email>', 'a local account, or a new one')
    .addOption(dataDir())
    .action(async (email: string, options: { dataDir: string }) => {
      console.log(await (await import('./recover-admin.ts')).recover(options.dataDir, email))
    })

  program
    .command('backup')
    .description('make a consistent copy of the database, while Lagwise runs')
    .argument('<dir>', 'a new data directory')
    .addOption(dataDir())
    .action(async (into: string, options: { dataDir: string }) => {
      console.log(await (await import('./backup.ts')).backup(options.dataDir, into))
    })

  program
    .command('copy-to-postgres')
    .description('copy a data directory or a backup into the database that LAGWISE_DATABASE_URL names')
    .addOption(dataDir())
    .action(async (options: { dataDir: string }) => {
      console.log(await (await import('./backup.ts')).copyToPostgres(options.dataDir))
    })

  try {
    await program.parseAsync(argv)
  } catch (error) {
    tell(explain(error))
    process.exit(EXIT.failed)
  }
}

/** Only a fault in Lagwise itself is shown with its stack. */
function explain(error: unknown): string {
  if (!(error instanceof Error)) return inspect(error)
  const { syscall, path, errno } = error as NodeJS.ErrnoException
  if (syscall === 'mkdir' && errno) return `Cannot make the directory ${path}: ${getSystemErrorMessage(errno)}.`
  return error instanceof UserError || syscall ? error.message : inspect(error)
}
