import { meterCount, meterRate, meterSeconds } from '../meter.ts'
import type { Diagnosis } from '../reading.ts'
import { deadLetterShare, FAILING_SHARE } from '../signals.ts'
import { isNews, NEWS_SECONDS } from '../story.ts'
import { formatCount, formatRate, formatSeconds } from '../words.ts'
import { backlogEvidence, type Case, rateEvidence } from './case.ts'

export function lossSuffered(found: Case): Diagnosis | undefined {
  const { loss } = found.story
  if (!isNews(loss, found.pace)) return undefined
  const destroyer = loss.cause === 'retention' ? 'Retention' : `The queue's ${loss.cause}`
  return {
    code: 'loss-suffered',
    summary: `${destroyer} destroyed up to ${formatCount(loss.messages, 'unprocessed message')}.`,
    evidence: [`The last loss was seen ${formatSeconds(found.pace.now - loss.at)} ago.`, backlogEvidence(found)],
    nextStep: `Raise the ${loss.cause} to stop the loss, get the consumers going, and have the producer send again what was lost.`,
  }
}

export function lossAhead(found: Case): Diagnosis | undefined {
  const { signals, figures } = found.reading
  if (signals.loss !== 'ahead' || figures.lossInSeconds.state !== 'known') return undefined
  const { lifetime, notes } = found.survey
  const { value } = figures.lossInSeconds
  const limits = [
    ...(lifetime < Infinity ? [`The broker keeps a message for ${formatSeconds(lifetime)}.`] : []),
    ...(notes?.messagesKept ? [`By size, a partition keeps about ${formatCount(notes.messagesKept, 'message')}.`] : []),
    ...(notes?.room === undefined ? [] : [`The queue has room for ${formatCount(notes.room, 'more message')}.`]),
  ]
  const limit = found.sample.kind === 'log' ? "the topic's retention" : "the queue's TTL or length limit"
  const remedy = found.worst?.stopped ? 'get the consumers going again' : 'add capacity'
  return {
    code: 'loss-ahead',
    summary: `The broker ${value > 0 ? `will start to destroy unprocessed messages in ${formatSeconds(value)}` : 'may destroy unprocessed messages at any moment'}.`,
    evidence: [...limits, backlogEvidence(found), ...rateEvidence(found)],
    nextStep: `Raise ${limit} now to buy time, then ${remedy}.`,
  }
}

export function failing(found: Case): Diagnosis | undefined {
  const { story, survey, reading } = found
  if (reading.signals.failing !== true || !story.deadLettered) return undefined
  const percent = Math.round(100 * deadLetterShare(story.deadLettered, survey))
  const inDoubt = story.deadLetteredAtMost && meterRate(story.deadLetteredAtMost) > 1.2 * meterRate(story.deadLettered)
  return {
    code: 'failing',
    summary: inDoubt
      ? `This flow or another that shares its DLQ is failing: together they dead-letter ${percent}% of their messages.`
      : `Consumers are dead-lettering ${percent}% of their messages.`,
    evidence: [`Dead letters arrive at ${formatRate(meterRate(story.deadLettered))}.`, ...rateEvidence(found)],
    nextStep:
      'Open the DLQ to see the causes, fix the commonest, then re-drive. More consumers would only fail faster.',
  }
}

/** A flow does not turn green because its DLQ is down, or because someone has started to look at it. */
export function lastSeenFailing({ story, survey, reading, pace }: Case): Diagnosis | undefined {
  if (reading.signals.failing !== 'unknown' || !story.deadLettered) return undefined
  const share = deadLetterShare(story.deadLettered, survey)
  if (meterSeconds(story.deadLettered) < pace.window / 2 || !(share > FAILING_SHARE)) return undefined
  return {
    code: 'unknown',
    summary: `Consumers were dead-lettering ${Math.round(100 * share)}% of their messages when the DLQ was last counted.`,
    evidence: ['A DLQ cannot be counted while it is down, nor a RabbitMQ one while a job is working on it.'],
    nextStep: null,
  }
}

/** Fewer are chance. */
const TELLING_DEAD_LETTERS = 10

/** A flow is not green while a busier one that shares its DLQ may be hiding its failures. */
export function possiblyFailing({ story: { deadLetteredAtMost: most }, survey }: Case): Diagnosis | undefined {
  if (!most || most.count === 0 || most.olderCount === 0 || meterCount(most) < TELLING_DEAD_LETTERS) return undefined
  const share = deadLetterShare(most, survey)
  if (!(survey.drain > 0 && share > FAILING_SHARE)) return undefined
  return {
    code: 'unknown',
    summary: `Consumers may be dead-lettering up to ${Math.round(100 * share)}% of their messages.`,
    evidence: ['Other flows feed the same DLQ, and nothing says which of them its newest dead letters came from.'],
    nextStep: 'Open the DLQ to see whose they are.',
  }
}

export function offsetsReset(found: Case): Diagnosis | undefined {
  const { reset } = found.story
  if (!isNews(reset, found.pace)) return undefined
  const messages = formatCount(reset.messages, 'message')
  const words = {
    rewound: [
      `The group's offsets were moved back by ${messages}, which will be processed again.`,
      'If nobody meant to replay them, look for a reset by hand or a consumer that started from an old checkpoint.',
    ],
    skipped: [
      `The group's offsets were moved forward past ${messages} while it had no members.`,
      'If nobody meant to skip them, stop the group and reset its offsets back before retention removes them.',
    ],
    expired: [
      "The group's offsets have expired, so figures count from the last commit that Lagwise saw.",
      'Set its offsets before starting it again, or auto.offset.reset will choose. Retire the flow if it is abandoned.',
    ],
    'beyond-end': [
      `The group's commit is ${messages} past the end of the log, so new messages may be skipped.`,
      "The topic was truncated or made anew. Reset the group's offsets to a position that exists.",
    ],
  } as const
  const [summary, nextStep] = words[reset.how]
  const seen = `Seen on partition ${reset.partition}, ${formatSeconds(found.pace.now - reset.at)} ago.`
  return { code: 'offsets-reset', summary, evidence: [seen, backlogEvidence(found), ...rateEvidence(found)], nextStep }
}

/** A rolling deploy also rebalances many times, so this is a cause only of a flow that is suffering. */
export function rebalancing(found: Case): Diagnosis | undefined {
  const seen = found.story.rebalances
  if (!seen) return undefined
  const stuck = seen.unsettled && found.worst?.stopped
  if (!stuck && seen.times.length < (found.worst?.material ? 3 : 6)) return undefined
  return {
    code: 'rebalancing',
    summary:
      seen.times.length < 3
        ? 'The group is rebalancing, and processes nothing until that ends.'
        : `The group has rebalanced ${seen.times.length} times in ${formatSeconds(NEWS_SECONDS)}.`,
    evidence: [backlogEvidence(found), ...rateEvidence(found)],
    nextStep:
      'Unless a deploy is under way, look for a consumer that is restarting, or whose batch takes longer than max.poll.interval.ms.',
  }
}

export function publishersBlocked({ sample }: Case): Diagnosis | undefined {
  if (sample.kind !== 'queue' || !sample.alarm) return undefined
  return {
    code: 'publishers-blocked',
    summary: 'A broker alarm is blocking publishers, so messages are waiting where Lagwise cannot see them.',
    evidence: [`Alarm: ${sample.alarm}`],
    nextStep: 'Free memory or disk on the node, and expect a spike when the alarm clears.',
  }
}

export function redeliveryLoop(found: Case): Diagnosis | undefined {
  const { story, survey } = found
  const redelivered = story.redelivered ? meterRate(story.redelivered) : 0
  // One burst of redeliveries is a consumer that restarted. A loop fills both halves of the window.
  const lasting = story.redelivered && story.redelivered.olderCount > 0 && story.redelivered.count > 0
  if (!lasting || survey.backlog === 0 || !(redelivered > Math.max(survey.drain, 0.2))) return undefined
  return {
    code: 'redelivery-loop',
    summary: `Messages are being requeued and delivered again at ${formatRate(redelivered)}, faster than any are finished.`,
    evidence: [backlogEvidence(found), ...rateEvidence(found)],
    nextStep:
      'Find the message that fails. Reject it without requeue, or set a delivery limit and a dead-letter exchange.',
  }
}
