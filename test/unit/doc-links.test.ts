import { existsSync, globSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'

const ROOT = join(import.meta.dirname, '../..')

const prose = (file: string) => readFileSync(file, 'utf8').replace(/```.*?```/gs, '')

function anchorsOf(file: string) {
  const headings = [...prose(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) => heading!)
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  )
}

test.each(globSync(['*.md', 'docs/*.md'], { cwd: ROOT }))('every link in %s leads somewhere', (page) => {
  const file = join(ROOT, page)
  const links = [...prose(file).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => link!)
  const broken = links.filter((link) => {
    const [path, anchor] = link.split('#')
    const target = path ? join(dirname(file), path) : file
    return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor))
  })
  expect(broken).toEqual([])
})
