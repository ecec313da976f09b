import { expect, test } from 'vitest'
import { audit, type Page, pagingFaults, trends, type Usage, untruths } from '../../dev/soak/checks.ts'

test('a claim is untrue if it is old, calm about a late flow, or made well into a blindness', () => {
  const blind = [{ source: 'events' as const, fromMs: 0, toMs: 60_000 }]
  const at = (fromMs: number, more = {}) =>
    untruths([{ source: 'events', by: 'The tab', fromMs, toMs: fromMs + 10, ...more }], blind)
  expect([at(20_000), at(70_000, { ageMs: 5000 }), at(45_000, { source: 'tasks' })].flat()).toEqual([])
  expect(at(45_000)).toEqual(['The tab showed events as seen while Lagwise was blind to it'])
  expect(at(70_000, { ageMs: 50_000 })).toEqual(['The tab gave an old figure of events as current'])
  expect(at(70_000, { overstatedMs: 50_000 })).toEqual(['The tab gave a flow of events a wait that it never had'])
  expect(at(70_000, { calm: true })).toEqual(['The tab called a late flow of events fine'])
})

test.for<[string, Record<number, Page['status']>, string[], number[]?]>([
  ['once each', { 15: 'firing', 25: 'resolved' }, []],
  ['a lost page', {}, ['orders never paged', 'orders never resolved']],
  ['a lost resolve', { 15: 'firing' }, ['orders never resolved']],
  ['a second page', { 15: 'firing', 17: 'firing', 25: 'resolved' }, ['orders paged twice']],
  ['a second page from an empty database', { 15: 'firing', 17: 'firing', 25: 'resolved' }, [], [16]],
  ['a false resolve', { 15: 'firing', 17: 'resolved' }, ['orders was resolved while still in trouble']],
  ['a second resolve', { 15: 'firing', 25: 'resolved', 26: 'resolved' }, ['orders resolved with no page open']],
])('paging: %s', ([, heard, faults, forgottenAtMs = []]) => {
  const pages = Object.entries(heard).map(([atMs, status]) => ({ atMs: Number(atMs), subject: 'orders', status }))
  expect(pagingFaults(pages, [{ subject: 'orders', fromMs: 10, toMs: 20 }], forgottenAtMs)).toEqual(faults)
})

test('one dead letter that is lost fails, and so does one sent twice where that is promised not to happen', () => {
  const ledger = { confirmed: ['a', 'b'], arrived: ['a', 'b', 'b'], copies: null, forgotten: new Set<string>() }
  expect(audit(ledger)).toEqual({ lost: 0, twice: 1, faults: [] })
  expect(audit({ ...ledger, arrived: ['b', 'b'] }).faults).toEqual(['1 dead letters never arrived, such as a'])
  expect(audit({ ...ledger, copies: ['a', 'b'] }).faults).toEqual(['1 dead letters arrived twice, such as b'])
  expect(audit({ ...ledger, copies: ['a', 'b', 'b'] }).faults).toEqual([])
  expect(audit({ ...ledger, copies: ['a', 'b'], forgotten: new Set(['b']) }).faults).toEqual([])
  expect(audit({ ...ledger, copies: ['a', 'b', 'b', 'c'] }).faults).toEqual(['1 dead letters never arrived, such as c'])
  expect(audit({ ...ledger, copies: ['b', 'b'] }).faults).toEqual([
    '1 confirmed dead letters are not in the DLQ, such as a',
  ])
  expect(audit({ ...ledger, confirmed: [] }).faults).toEqual(['no dead letter was made'])
})

test('a steady leak is not flat, and warming up or a spike is; a restart hides nothing', () => {
  const level = { pid: 1, memoryMb: 200, sockets: 20, files: 30, diskMb: 5, resting: true }
  const growing = (at: (minute: number) => Partial<Usage>) =>
    trends(Array.from({ length: 30 }, (_, minute) => ({ ...level, atMs: minute * 60_000, ...at(minute) })))
      ?.filter(({ flat }) => !flat)
      .map(({ what }) => what)
  expect(growing((minute) => ({ memoryMb: Math.min(minute, 4) * 50, sockets: minute === 28 ? 99 : 20 }))).toEqual([])
  expect(
    growing((minute) => ({ memoryMb: 2 * minute, sockets: minute / 2, files: minute / 2, diskMb: minute })),
  ).toEqual(['memoryMb', 'sockets', 'files', 'diskMb'])
  const busyLater = (minute: number) => ({ resting: minute % 29 === 0, sockets: minute > 15 && minute < 29 ? 40 : 20 })
  expect(growing(busyLater)).toEqual([])
  expect(growing((minute) => ({ resting: minute % 29 === 0, sockets: minute / 2 }))).toEqual(['sockets'])
  expect(growing(() => ({ resting: false }))).toBeUndefined()
  expect(growing((minute) => ({ pid: Math.floor(minute / 10) }))).toBeUndefined()
})
