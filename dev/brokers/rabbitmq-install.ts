import { glob, readFile, writeFile } from 'node:fs/promises'
import { delimiter, join } from 'node:path'
import { cached } from './cache.ts'
import { findProgram, run } from './processes.ts'
import { BrokerUnavailableError } from './unavailable.ts'

const REMEDY =
  'Install micromamba, or RabbitMQ itself (Debian: apt-get install rabbitmq-server; macOS: brew install rabbitmq), ' +
  'or name a running broker in LAGWISE_TEST_RABBITMQ_MANAGEMENT_URL and LAGWISE_TEST_RABBITMQ_AMQP_URL.'

/** Debian's own scripts. The wrappers that it puts on PATH switch to the system's user and data. */
const DEBIAN_SCRIPTS = '/usr/lib/rabbitmq/bin'

/** The oldest supported version, which conda-forge does not have. */
const DEBIAN_VERSION = '3.10'
const DEBIAN_ERLANG =
  'base asn1 crypto eldap ftp inets mnesia os-mon parsetools public-key runtime-tools snmp ssl syntax-tools tftp tools xmerl'

/** A PATH that leads to RabbitMQ's scripts and Erlang: conda-forge's build, or the machine's own without micromamba. */
export async function rabbitmqSearchPath(version: string | undefined): Promise<string> {
  const inherited = process.env.PATH ?? ''
  if (version === DEBIAN_VERSION) {
    const root = await cached(`rabbitmq-${version}`, unpackDebianPackages)
    return [join(root, DEBIAN_SCRIPTS), join(root, 'usr/lib/erlang/bin'), inherited].join(delimiter)
  }
  if (findProgram('micromamba')) {
    const wanted = version ?? '4'
    const prefix = join(await cached(`rabbitmq-${wanted}`, (directory) => fetchPackage(wanted, directory)), 'env')
    return [join(prefix, 'lib/rabbitmq/sbin'), join(prefix, 'bin'), inherited].join(delimiter)
  }
  if (version) throw unavailable(`choosing version ${version} needs micromamba.`)
  const searchPath = [DEBIAN_SCRIPTS, inherited].join(delimiter)
  if (!findProgram('rabbitmq-server', searchPath))
    throw unavailable('neither micromamba nor rabbitmq-server is on PATH.')
  return searchPath
}

async function fetchPackage(version: string, directory: string): Promise<void> {
  await run('micromamba', [
    ...['create', '--yes', '--quiet', '--prefix', join(directory, 'env')],
    ...['--channel', 'conda-forge', `rabbitmq-server=${version}`],
  ]).catch((error: Error) => {
    throw unavailable(`micromamba could not fetch version ${version}.\n${error.message}\n`)
  })
}

/** Unpacks Debian's packages without installing them, which needs no root and starts no service. */
async function unpackDebianPackages(root: string): Promise<void> {
  const packages = [`rabbitmq-server=${DEBIAN_VERSION}.*`, ...DEBIAN_ERLANG.split(' ').map((name) => `erlang-${name}`)]
  const script = 'cd "$0" && apt-get download -qq "$@" && for deb in *.deb; do dpkg -x "$deb" . || exit; done'
  await run('sh', ['-c', script, root, ...packages]).catch((error: Error) => {
    throw unavailable(`version ${DEBIAN_VERSION} comes from Debian 12's apt, which failed.\n${error.message}\n`)
  })
  for await (const launcher of glob(join(root, 'usr/lib/erlang/{bin,erts-*/bin}/erl'))) {
    const text = await readFile(launcher, 'utf8')
    await writeFile(launcher, text.replaceAll(/(?<=[=" ])\/usr\/lib\/erlang/g, join(root, 'usr/lib/erlang')))
  }
}

function unavailable(problem: string): BrokerUnavailableError {
  return new BrokerUnavailableError('RabbitMQ', `${problem} ${REMEDY}`)
}
