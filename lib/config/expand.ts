export interface Surroundings {
  env: Record<string, string | undefined>
  /** Throws when it cannot. */
  readFile(path: string): string
}

/**
 * Fills in `${NAME}`, `${NAME:-default}` and `${file:PATH}`; `$${` is a literal `${`. It runs on values that are already
 * parsed, so a password cannot change the file's structure, and only on the config file, never on a form or API value.
 */
export function expand(text: string, { env, readFile }: Surroundings): string {
  return text.replace(
    /\$(\$?)\{(file:[^{}]+|[A-Za-z_]\w*)(?::-([^{}]*))?\}/g,
    (whole, escaped: string, name: string, fallback?: string) => {
      if (escaped) return whole.slice(1)
      if (name.startsWith('file:')) return readFile(name.slice('file:'.length)).replace(/\r?\n$/, '')
      const value = fallback === undefined ? env[name] : env[name] || fallback
      if (value === undefined) throw new Error(`The environment variable ${name} is not set`)
      return value
    },
  )
}
