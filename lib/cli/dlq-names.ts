import { UserError } from '../errors.ts'

/** Never a guess: the next step may re-drive what it holds, or move its commit. */
export function theOneNamed<Item extends { id: string; name: string; source: string; vhost?: string }>(
  nameOrId: string,
  items: Item[],
  { noun, listedBy, narrowedBy }: { noun: string; listedBy: string; narrowedBy: string },
): Item {
  const found = items.filter(({ id, name }) => id === nameOrId || name === nameOrId)
  const [only, another] = found
  if (!only) throw new UserError('not-found', `There is no ${noun} named "${nameOrId}". See \`lagwise ${listedBy}\`.`)
  if (!another) return only
  const choices = found.map(({ id, source, vhost = '' }) => `\n  ${id}  ${source}  ${vhost}`.trimEnd()).join('')
  throw new UserError('invalid', `Several ${noun}s are named "${nameOrId}". Give an id, or ${narrowedBy}:${choices}`)
}
