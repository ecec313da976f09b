import { BrokerError, type Check, type OpenOptions, type Problem } from '../broker.ts'
import { closeQuietly, connectAmqp } from './client/amqp.ts'
import { fetchOverview, fetchVisibility, hiddenVhosts } from './client/cluster.ts'
import type { Management } from './client/management.ts'
import type { RabbitmqSettings } from './settings.ts'

export async function testConnection(
  api: Management,
  settings: RabbitmqSettings,
  { admits }: OpenOptions,
  signal: AbortSignal,
): Promise<Check[]> {
  const checks: Check[] = []
  let step = 'Management API'

  function passed(detail: string, warning: Problem | null = null): void {
    checks.push(
      warning ? { name: step, result: 'warning', problem: warning } : { name: step, result: 'passed', detail },
    )
  }

  try {
    const { version, metricsOff } = await fetchOverview(api, signal)
    passed(`Signed in to RabbitMQ ${version} at ${api.url}`)
    step = 'Vhosts'
    const { visible, hidden } = await fetchVisibility(api, signal)
    const missed = [...hidden].filter((vhost) => admits({ vhost }, true))
    passed(`${visible.size} visible`, missed.length > 0 ? hiddenVhosts(missed) : null)
    step = 'Metrics'
    passed('The broker counts messages', metricsOff)
    step = 'AMQP'
    const [anyVhost = '/'] = visible
    await closeQuietly(await connectAmqp(settings, visible.has('/') ? '/' : anyVhost, signal))
    passed('Connected, so dead letters can be read and re-driven')
  } catch (error) {
    const unexpected: Problem = { code: 'unavailable', message: (error as Error).message, fix: 'Try again.' }
    checks.push({ name: step, result: 'failed', problem: error instanceof BrokerError ? error.problem : unexpected })
  }
  return checks
}
