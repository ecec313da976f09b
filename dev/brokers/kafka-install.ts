import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { cached } from './cache.ts'
import { findProgram, run } from './processes.ts'
import { BrokerUnavailableError } from './unavailable.ts'

const REMEDY =
  'Install a JDK (17 or later) and Maven (Debian: apt-get install default-jdk-headless maven; macOS: brew install maven), ' +
  'or name a running broker in LAGWISE_TEST_KAFKA_BROKERS.'

/** The Java class path of Kafka's broker and tools, fetched from Maven Central on first use. */
export async function kafkaClassPath(version: string): Promise<string> {
  const javaVersion = await run('java', ['--version']).catch(() => '')
  if (Number(/\d+/.exec(javaVersion)?.[0] ?? 0) < 17) throw unavailable('there is no Java 17 or later on PATH.')
  return join(await cached(`kafka-${version}`, (directory) => fetchJars(version, directory)), 'libs', '*')
}

async function fetchJars(version: string, directory: string): Promise<void> {
  if (!findProgram('mvn')) throw unavailable('there is no mvn on PATH.')
  const pomFile = join(directory, 'pom.xml')
  // A repository of its own, because two Maven runs cannot safely share one.
  const repository = join(directory, 'repository')
  await writeFile(pomFile, pom(version))
  await run('mvn', [
    ...['--batch-mode', '--quiet', '--file', pomFile, `-Dmaven.repo.local=${repository}`],
    ...['dependency:copy-dependencies', '-DincludeScope=runtime', '-DoutputDirectory=libs'],
  ]).catch((error: Error) => {
    throw unavailable(`Maven could not fetch version ${version}.\n${error.message}\n`)
  })
  await rm(repository, { recursive: true })
}

function pom(version: string): string {
  // Kafka's published artifacts leave out the logging back end.
  const logging = version.startsWith('3.')
    ? ['org.slf4j:slf4j-reload4j:1.7.36']
    : ['core', 'slf4j-impl', '1.2-api'].map((part) => `org.apache.logging.log4j:log4j-${part}:2.25.2`)
  const dependencies = [`org.apache.kafka:kafka_2.13:${version}`, `org.apache.kafka:kafka-tools:${version}`, ...logging]
    .map((coordinates) => coordinates.split(':'))
    .map(
      ([group, artifact, release]) =>
        `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${release}</version></dependency>`,
    )
  return `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>lagwise</groupId><artifactId>kafka</artifactId><version>0</version><packaging>pom</packaging>
  <dependencies>${dependencies.join('\n')}</dependencies>
</project>`
}

function unavailable(problem: string): BrokerUnavailableError {
  return new BrokerUnavailableError('Kafka', `${problem} ${REMEDY}`)
}
