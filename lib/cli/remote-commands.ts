import type { Command } from 'commander'
import { action, remoteCommand, several } from './options.ts'

export function addRemoteCommands(program: Command): void {
  remoteCommand(program, 'export [words...]', 'record stored samples, as the JSON Lines that replay reads')
    .option('--source <name>', 'only this source')
    .option('--flow <ids>', 'only these flows', several)
    .option('--from <time>', 'now-1h, or an RFC 3339 time', 'now-24h')
    .option('--to <time>', 'the same', 'now')
    .option('-o, --output <file>', 'write here, and not to standard output')
    .action(action(async () => (await import('./export.ts')).exportSamples))
}
