import { describeConfigsV2, describeTransactionsV0 } from '@platformatic/kafka'
import type { Cluster } from '../client/cluster.ts'
import { Fault, GROUP_AUTHORIZATION_FAILED } from '../client/fault.ts'
import { REDRIVE_PREFIX } from '../client/groups.ts'
import { offsetFetchV8 } from '../wire/commit-codecs.ts'

const TRANSACTIONAL_ID_AUTHORIZATION_FAILED = 53
const BROKER_RESOURCE = 4
const REPLICAS_SETTING = 'transaction.state.log.replication.factor'

/** Kafka makes this topic for the first transaction, so without it there has been none. */
export async function transactionLogIsAbsent(cluster: Cluster): Promise<boolean> {
  const log = await cluster.describe('__transaction_state')
  return log instanceof Fault && log.id === 'UNKNOWN_TOPIC_OR_PARTITION'
}

/** A lone broker with default settings wants three replicas of its transaction log, and so never makes it. */
export async function lacksTransactionLog(cluster: Cluster): Promise<boolean> {
  if (!(await transactionLogIsAbsent(cluster))) return false
  const [id, broker] = cluster.brokers.entries().next().value ?? []
  const reply = await broker?.call(
    [describeConfigsV2.api],
    [{ resourceType: BROKER_RESOURCE, resourceName: String(id), configurationKeys: [REPLICAS_SETTING] }],
  )
  return !(reply instanceof Fault) && Number(reply?.results[0]?.configs[0]?.value) > cluster.brokers.size
}

/** Why a re-drive could not use transactions, as far as requests that change nothing can tell. */
export async function whyNoTransactions(cluster: Cluster): Promise<string | null> {
  const name = `${REDRIVE_PREFIX}preview`
  const transactions = await cluster.toAny([describeTransactionsV0.api], [name])
  const groups = await cluster.toAny([offsetFetchV8], [name], false)
  if (
    (!(transactions instanceof Fault) &&
      transactions.transactionStates[0]?.errorCode === TRANSACTIONAL_ID_AUTHORIZATION_FAILED) ||
    (!(groups instanceof Fault) && groups[0]?.errorCode === GROUP_AUTHORIZATION_FAILED)
  ) {
    return `Lagwise's Kafka user needs Write on transactional ids, and Read on groups, that begin with ${REDRIVE_PREFIX}.`
  }
  return (await lacksTransactionLog(cluster)) ? `The cluster has fewer brokers than its ${REPLICAS_SETTING}.` : null
}
