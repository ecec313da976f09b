import type { Grant } from '../config/access.ts'
import { globMatches, patternMatches } from '../config/glob.ts'
import type { FlowPattern } from '../config/pattern.ts'
import { UserError } from '../errors.ts'
import { confers, globsOf, may, patternWithin, type Role } from './grants.ts'

/** What an actor's grants of at least some role reach. */
export class Scope {
  readonly limited: boolean
  readonly #role: Role
  readonly #grants: Grant[]
  readonly patterns: FlowPattern[]

  constructor(grants: Grant[], role: Role) {
    this.#role = role
    this.#grants = grants
    this.patterns = grants.filter((grant) => confers(grant, role)).map(({ match }) => match ?? {})
    this.limited = !this.patterns.some((pattern) => globsOf(pattern).length === 0)
  }

  /** With a source alone, whether it reaches all of that source. */
  reaches(names: FlowPattern): boolean {
    return this.patterns.some((pattern) => patternMatches(pattern, names))
  }

  reachesPartOf(source: string): boolean {
    return this.patterns.some((pattern) => globMatches(pattern.source ?? '*', source))
  }

  /** Whether it reaches all that a rule's or silence's pattern could ever match. */
  contains(pattern: FlowPattern): boolean {
    return this.patterns.some((own) => patternWithin(pattern, own))
  }

  /** For something asked for by id. What the actor cannot even view is not there; what they can is refused aloud. */
  finds(names: FlowPattern): boolean {
    if (this.reaches(names)) return true
    if (!may(this.#grants, 'viewer', names)) return false
    throw this.refusal('this')
  }

  refusal(what: string): UserError {
    return new UserError('forbidden', `Your ${this.#role} grant does not cover ${what}.`)
  }
}
