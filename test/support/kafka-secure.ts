import { once } from 'node:events'
import { readFile, writeFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { startKafka } from '../../dev/brokers/kafka.ts'
import { makeTempDir, run } from '../../dev/brokers/processes.ts'

export const PASSWORD = 'pa55-w0rd'
export const REAUTHENTICATE_MS = 2000

/** Users of the PLAIN mechanism. Only `admin` has rights until a test grants some. */
const USERS = ['admin', 'nobody', 'watcher', 'partial', 'revoked', 'blinded', 'writer', 'cursorless', 'redriver']

export async function selfSigned(directory: string, name: string) {
  const [key, cert] = [join(directory, `${name}.key`), join(directory, `${name}.crt`)]
  await run('openssl', [
    ...['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-days', '2', '-subj', `/CN=${name}`],
    ...['-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', key, '-out', cert],
  ])
  return { key: await readFile(key, 'utf8'), cert: await readFile(cert, 'utf8') }
}

/** One broker with ACLs, and with a TLS, an mTLS and a SASL listener. Its plaintext listener may do anything. */
export async function startSecureKafka() {
  const temp = makeTempDir('lagwise-certificates-')
  const server = await selfSigned(temp.path, 'broker')
  const client = await selfSigned(temp.path, 'admin')
  const stranger = await selfSigned(temp.path, 'stranger')
  await writeFile(join(temp.path, 'keystore.pem'), server.key + server.cert)
  const jaas = (mechanism: string, module: string, options = '') => ({
    [`listener.name.sasl.${mechanism}.sasl.jaas.config`]: `org.apache.kafka.common.security.${module} required ${options};`,
  })
  const cluster = await startKafka({
    listeners: { TLS: 'SSL', MTLS: 'SSL', SASL: 'SASL_SSL', PASSWORDS: 'SASL_PLAINTEXT' },
    formatArgs: ['256', '512'].flatMap((bits) => [
      '--add-scram',
      `SCRAM-SHA-${bits}=[name=admin,password=${PASSWORD}]`,
    ]),
    properties: {
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      'super.users': 'User:ANONYMOUS;User:admin;User:CN=admin',
      'auto.create.topics.enable': 'true',
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.location': join(temp.path, 'keystore.pem'),
      'ssl.truststore.type': 'PEM',
      'ssl.truststore.location': join(temp.path, 'admin.crt'),
      'listener.name.mtls.ssl.client.auth': 'required',
      'listener.name.sasl.sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER',
      'listener.name.sasl.oauthbearer.connections.max.reauth.ms': String(REAUTHENTICATE_MS),
      ...jaas('plain', 'plain.PlainLoginModule', `user_admin="${PASSWORD}"`),
      ...jaas('scram-sha-256', 'scram.ScramLoginModule'),
      ...jaas('scram-sha-512', 'scram.ScramLoginModule'),
      ...jaas('oauthbearer', 'oauthbearer.OAuthBearerLoginModule', 'unsecuredLoginStringClaim_sub="broker"'),
      'listener.name.passwords.sasl.enabled.mechanisms': 'PLAIN',
      'listener.name.passwords.plain.sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required ${USERS.map((user) => `user_${user}="${PASSWORD}"`).join(' ')};`,
    },
  })
  return {
    brokers: cluster.brokers,
    listeners: cluster.nodes[0]!.listeners,
    ca: server.cert,
    client,
    stranger,
    async stop() {
      await cluster.stop()
      await temp.remove()
    },
  }
}

/** A client-credentials endpoint. Its tokens are unsigned JWTs, which Kafka's built-in validator checks for expiry. */
export async function startTokenEndpoint(lifeSeconds: number) {
  const requests: string[] = []
  const server = createServer(async (request, response) => {
    requests.push(await text(request))
    if (request.headers.authorization !== `Basic ${btoa(`lagwise:${PASSWORD}`)}`)
      return response.writeHead(401).end('{}')
    const now = Date.now() / 1000
    const parts = [{ alg: 'none' }, { sub: 'admin', iat: now - 600, exp: now + lifeSeconds }]
    const token = `${parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.')}.`
    return response.end(JSON.stringify({ access_token: token, token_type: 'Bearer', expires_in: lifeSeconds }))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const tokenUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/token`
  return {
    requests,
    sasl: { mechanism: 'oauthbearer', tokenUrl, clientId: 'lagwise', clientSecret: PASSWORD, scope: 'kafka' },
    [Symbol.dispose]: () => void server.close().closeAllConnections(),
  }
}
