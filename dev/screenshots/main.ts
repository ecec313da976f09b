// Takes every page in both themes and at two widths into screenshots/, with a contact sheet for each scene, and runs
// axe over them. Usage: npm run build && npm run screenshots -- [empty] [shop] [fleet] [--only PATTERN]
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { chromium } from '@playwright/test'
import playwright from '../../playwright.config.ts'
import { shoot } from './camera.ts'
import { SCENES } from './scenes.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string', default: '' } },
})
const unknown = positionals.find((name) => !(name in SCENES))
if (unknown) throw new Error(`There is no scene "${unknown}". The scenes are: ${Object.keys(SCENES).join(', ')}`)

const SHEET_STYLE = '<style>body{font-family:sans-serif}img{zoom:.3;margin:20px;vertical-align:top}</style>'

const browser = await chromium.launch(playwright.use?.launchOptions)
for (const [sceneName, start] of Object.entries(SCENES)) {
  if (positionals.length > 0 && !positionals.includes(sceneName)) continue
  const folder = join(import.meta.dirname, '../../screenshots', sceneName)
  mkdirSync(folder, { recursive: true })
  const scene = await start()
  const sheet = [SHEET_STYLE]
  try {
    for (const shot of scene.shots.filter(({ name }) => new RegExp(values.only).test(name))) {
      const { files, faults } = await shoot(browser, scene.server, shot, folder)
      sheet.push(`<h2>${shot.name}</h2>`, ...files.map((file) => `<a href="${file}"><img src="${file}"></a>`))
      console.log([`${sceneName}/${shot.name}`, ...faults].join('\n  '))
      if (faults.length > 0) process.exitCode = 1
    }
  } finally {
    await scene.stop()
  }
  writeFileSync(join(folder, 'index.html'), sheet.join('\n'))
}
await browser.close()
