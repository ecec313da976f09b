/** One of the controls with which the browser asks for a kind's settings. `key` is the setting that it fills. */
export type FormField = TextField | TlsField | ChoiceField

export interface TextField {
  /** `pairs` is typed as `a=1, b=2`, and fills a record. */
  control: 'text' | 'url' | 'password' | 'pairs'
  key: string
  label: string
  optional?: true
  /** Shares its line with the next. */
  half?: true
  placeholder?: string
  hint?: string
}

/** Fills `ca`, `cert` and `key`. */
export interface TlsField {
  control: 'tls'
  key: string
  /** Labels a checkbox that turns TLS on, for a kind whose addresses do not say. Ticked alone, it gives `true`. */
  toggle?: string
}

/** Fills an object with the chosen value under `by`, and with that choice's fields. An empty value leaves it out. */
export interface ChoiceField {
  control: 'choice'
  key: string
  by: string
  label: string
  choices: { value: string; label: string; fields: FormField[] }[]
}

export const LOGIN_FIELDS: FormField[] = [
  { control: 'text', key: 'username', label: 'Username', half: true },
  { control: 'password', key: 'password', label: 'Password', half: true },
]
