import { parseAsInteger } from 'nuqs/server'

export const PAGE_SIZE = 100

export const pageQuery = { page: parseAsInteger.withDefault(1) }
