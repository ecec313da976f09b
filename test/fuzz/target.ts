/** A parser, and sound inputs to mutate. `run` throws when the parser breaks its promise. */
export interface Target<Sample = unknown> {
  samples: Sample[]
  run(sample: Sample): unknown
}

export const target = <Sample>(samples: Sample[], run: (sample: Sample) => unknown): Target => ({ samples, run })

/** For a parser whose promise is to throw on bad input, and whose caller catches that. */
export function orRefused<Result>(parse: () => Result, kind: new (...args: never[]) => Error = Error) {
  try {
    return parse()
  } catch (error) {
    if (error instanceof kind) return undefined
    throw error
  }
}

export const hex = (text: string) => Buffer.from(text.replaceAll(' ', ''), 'hex')
