import { setTimeout as sleep } from 'node:timers/promises'
import type { DlqAddress } from '../../../dead-letters/message.ts'
import type { Outcome, Redrive, RedriveEnd } from '../../dead-letter-access.ts'
import type { Taken } from './letter.ts'
import { type Pass, withPass } from './pass.ts'
import { tooDeep } from './reading-plan.ts'
import type { Cluster } from './session.ts'
import { queueAddress } from './survey.ts'
import { type Sending, sender } from './targets.ts'
import { type Acted, STARVED, type Visitor, type WalkEnd } from './walk.ts'

/** The time that the broker gets to put back what a crashed pass held, before anything is called missing. */
const SECOND_LOOK_MS = 1000
const OUTCOMES_PER_WRITE = 5000

/** The ids of the letters still to be found, by ref. A selection is a count of each content, never a position. */
type Selection = Map<string, number[]>

export async function redriveQueue(cluster: Cluster, dlq: DlqAddress, redrive: Redrive): Promise<RedriveEnd> {
  const selection = await loadSelection(redrive)
  if (selection.size === 0) return { finished: true, guarantee: 'at-least-once' }

  return withPass(cluster, dlq, redrive, async (pass) => {
    const visitor = mover(selection, redrive, pass)
    const end = await search(pass, visitor, redrive.allowRotation)
    if (end !== 'stopped') await recordUnfound(selection, redrive, whyUnreached(end, pass))
    return { finished: end !== 'stopped', guarantee: 'at-least-once' }
  })
}

async function loadSelection(redrive: Redrive): Promise<Selection> {
  const selection: Selection = new Map()
  for await (const page of redrive.pending()) {
    for (const { id, ref } of page) {
      const twins = selection.get(ref)
      if (twins) twins.push(id)
      else selection.set(ref, [id])
    }
  }
  // They are taken from the end.
  for (const ids of selection.values()) ids.reverse()
  return selection
}

async function search({ plan, intake, walk }: Pass, visitor: Visitor, allowRotation: boolean): Promise<WalkEnd> {
  async function once(): Promise<WalkEnd> {
    if (plan.mode === 'rotation') return walk('rotation', visitor)
    const end = await walk('in-place', visitor)
    return end === 'too-deep' && allowRotation && plan.noRotation === null ? walk('rotation', visitor) : end
  }

  const end = await once()
  if (end !== 'complete' || visitor.wanted === 0) return end
  const left = await intake.ready()
  await sleep(SECOND_LOOK_MS)
  return (await intake.ready()) > left ? once() : end
}

function mover(selection: Selection, redrive: Redrive, pass: Pass): Visitor {
  const send = sender(pass.session)
  let wanted = selection.values().reduce((sum, ids) => sum + ids.length, 0)
  /** By delivery tag, until they are acted on. */
  const claimedIds = new Map<number, number>()
  /** Final outcomes wait for the next batch's record, so that a batch costs the store one commit. */
  let unrecorded: Outcome[] = []

  async function record(outcomes: Outcome[]): Promise<void> {
    const all = unrecorded.concat(outcomes)
    unrecorded = []
    if (all.length > 0) await redrive.record(all)
  }

  /** With neither, the letter has been archived and simply leaves. */
  function moveOf({ letter }: Taken, id: number): { sending?: Sending; failure?: string } {
    const prepared = redrive.prepare(letter, { id, ref: letter.ref })
    if ('failure' in prepared) return prepared
    if ('drop' in prepared) return {}
    if ('pointsAt' in prepared) return { failure: 'A queue has no offsets to point at.' }
    return { sending: { ...queueAddress(prepared.target), message: prepared.message } }
  }

  return {
    get wanted(): number {
      return wanted
    },
    claim(taken: Taken): boolean {
      const id = selection.get(taken.letter.ref)?.pop()
      if (id === undefined) return false
      claimedIds.set(taken.tag, id)
      wanted--
      return true
    },
    async act(claimed: Taken[]): Promise<Acted> {
      const moves = claimed.map((taken) => {
        const id = claimedIds.get(taken.tag) as number
        claimedIds.delete(taken.tag)
        return { taken, id, ...moveOf(taken, id) }
      })
      const failures = await send(moves.flatMap(({ sending }) => sending ?? []))
      for (const move of moves) if (move.sending) move.failure = failures.get(move.sending) ?? undefined
      const leaving = moves.filter(({ failure }) => failure === undefined)
      const outcomes = moves.map(
        ({ id, failure }): Outcome =>
          failure === undefined ? { id, result: 'sent' } : { id, result: 'failed', reason: failure },
      )
      return {
        leaving: leaving.map(({ taken }) => taken),
        beforeAck: (): Promise<void> => record(leaving.map(({ id }) => ({ id, result: 'confirmed' }))),
        afterAck: async (): Promise<void> => void unrecorded.push(...outcomes),
      }
    },
    rest: (): Promise<void> => record([]),
    restart(): void {},
  }
}

/** Why a letter that was not found may be in the DLQ all the same; null if it cannot be. */
function whyUnreached(end: WalkEnd, { plan }: Pass): string | null {
  if (end === 'too-deep') return tooDeep(plan)
  return end === 'starved' ? STARVED : null
}

async function recordUnfound(selection: Selection, redrive: Redrive, reason: string | null): Promise<void> {
  const ids = [...selection.values()].flat()
  for (let start = 0; start < ids.length; start += OUTCOMES_PER_WRITE) {
    const page = ids.slice(start, start + OUTCOMES_PER_WRITE)
    await redrive.record(page.map((id) => (reason ? { id, result: 'failed', reason } : { id, result: 'missing' })))
  }
}
