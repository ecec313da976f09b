import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto'

const FORMAT = 1
const NONCE_BYTES = 12
const TAG_BYTES = 16

/** Encrypts what holds passwords, so that a copy of the database alone gives none away. */
export interface Vault {
  seal(text: string): Uint8Array<ArrayBuffer>
  open(sealed: Uint8Array): string
  /** A key for another purpose, such as signing cookies. */
  derive(purpose: string): Buffer
}

export function createVault(secret: string): Vault {
  const derive = (purpose: string): Buffer => Buffer.from(hkdfSync('sha256', secret, 'lagwise', purpose, 32))
  const key = derive('store')
  return {
    derive,
    seal(text) {
      const nonce = randomBytes(NONCE_BYTES)
      const cipher = createCipheriv('aes-256-gcm', key, nonce)
      const encrypted = Buffer.concat([cipher.update(text, 'utf8'), cipher.final()])
      return Buffer.concat([Buffer.of(FORMAT), nonce, cipher.getAuthTag(), encrypted])
    },
    open(sealed) {
      const tagAt = 1 + NONCE_BYTES
      const decipher = createDecipheriv('aes-256-gcm', key, sealed.subarray(1, tagAt))
      decipher.setAuthTag(sealed.subarray(tagAt, tagAt + TAG_BYTES))
      return Buffer.concat([decipher.update(sealed.subarray(tagAt + TAG_BYTES)), decipher.final()]).toString()
    },
  }
}
