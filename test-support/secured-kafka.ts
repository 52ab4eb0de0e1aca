import { execFileSync } from 'node:child_process';
import { pbkdf2Sync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { connect, createServer } from 'node:tls';
import { addressOf } from '../conformance/brokers/broker';
import { ask } from '../conformance/brokers/kafka/cluster/admin-requests';
import { kafka } from '../conformance/brokers/kafka/kafka-service';
import { kafkaFrames } from '../conformance/faults/kafka/frames';
import { int32, string, varint } from '../conformance/faults/kafka/wire';
import { freePort } from '../conformance/services/local';
import { startLocalKafka } from '../conformance/services/local-kafka';

export const PASSWORD = 'correct-horse-7f3a-battery';
export const KEY_PASSPHRASE = 'staple-91c2-of-the-key';
const SECURITY = 'org.apache.kafka.common.security';
const ALTER_USER_SCRAM_CREDENTIALS = 51;

/** Two self-signed certificates: the broker's, for `localhost` alone, and a client's, whose key has a passphrase. */
function makeCertificates(directory: string) {
  const make = (name: string, ...more: string[]) =>
    execFileSync(
      'openssl',
      [
        'req',
        '-x509',
        '-newkey',
        'ec',
        '-pkeyopt',
        'ec_paramgen_curve:prime256v1',
        '-days',
        '2',
        '-keyout',
        `${name}.key`,
        '-out',
        `${name}.pem`,
        ...more,
      ],
      { cwd: directory, stdio: 'pipe' },
    );
  make('broker', '-nodes', '-subj', '/CN=localhost', '-addext', 'subjectAltName=DNS:localhost');
  make('client', '-passout', `pass:${KEY_PASSPHRASE}`, '-subj', '/CN=auditor');
  const [key, cert] = ['broker.key', 'broker.pem'].map((name) =>
    readFileSync(path.join(directory, name), 'utf8'),
  );
  writeFileSync(path.join(directory, 'keystore.pem'), key + cert);
  return { key, cert };
}

/**
 * A real broker with SASL_SSL, mutual TLS and ACLs, which creates any topic that is asked about. `url` is a plain
 * listener for the test's own set-up. The user `root` may do anything, and the others what they are granted.
 */
export async function startSecuredKafka(directory: string, users: string[]) {
  const identity = makeCertificates(directory);
  const ports = { sasl: await freePort(), mutual: await freePort() };
  const login = (mechanism: string, module: string, options = '') => ({
    [`listener.name.sasl_ssl.${mechanism}.sasl.jaas.config`]: `${SECURITY}.${module} required ${options};`,
  });
  const service = await startLocalKafka(kafka.probe, {
    listeners: `SASL_SSL://127.0.0.1:${ports.sasl},SSL://127.0.0.1:${ports.mutual}`,
    'listener.security.protocol.map': 'CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL',
    'auto.create.topics.enable': true,
    'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
    'super.users': 'User:ANONYMOUS;User:root',
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.location': path.join(directory, 'keystore.pem'),
    'ssl.truststore.type': 'PEM',
    'ssl.truststore.location': path.join(directory, 'client.pem'),
    'listener.name.ssl.ssl.client.auth': 'required',
    'ssl.principal.mapping.rules': 'RULE:^CN=(.*)$/$1/',
    'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER',
    ...login(
      'plain',
      'plain.PlainLoginModule',
      ['root', ...users].map((user) => `user_${user}="${PASSWORD}"`).join(' '),
    ),
    ...login('scram-sha-256', 'scram.ScramLoginModule'),
    ...login('scram-sha-512', 'scram.ScramLoginModule'),
    ...login('oauthbearer', 'oauthbearer.OAuthBearerLoginModule', 'unsecuredLoginStringClaim_sub="broker"'),
  });
  for (const bits of [256, 512]) await addScramUser(service.url, users[0], bits);
  return { ...service, ports, identity };
}

function addScramUser(url: string, user: string, bits: number) {
  const [salt, iterations, noTags] = [randomBytes(16), 4096, Buffer.of(0)];
  const bytes = (value: Buffer) => [varint(value.length + 1), value];
  const salted = pbkdf2Sync(PASSWORD, salt, iterations, bits / 8, `sha${bits}`);
  const upsertion = [
    string(user, true),
    Buffer.of(bits / 256),
    int32(iterations),
    ...bytes(salt),
    ...bytes(salted),
    noTags,
  ];
  return ask(addressOf(url, 9092), ALTER_USER_SCRAM_CREDENTIALS, 0, [
    noTags,
    varint(1),
    varint(2),
    ...upsertion,
    noTags,
  ]);
}

/** What the broker's own validator for tests accepts. */
export function unsignedToken(subject: string) {
  const now = Math.floor(Date.now() / 1000);
  const parts = [{ alg: 'none' }, { sub: subject, iat: now - 60, exp: now + 3600 }];
  return `${parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.')}.`;
}

/** Stands before the broker with the broker's own certificate, and keeps every request in the clear. */
export async function startWiretap(port: number, identity: { key: string; cert: string }) {
  const requests: Buffer[] = [];
  const server = createServer(identity, (client) => {
    const broker = connect({ host: '127.0.0.1', port, servername: 'localhost', ca: identity.cert });
    const frames = kafkaFrames();
    client.on('data', (chunk) => requests.push(...frames.push(chunk)));
    for (const [from, to] of [
      [client, broker],
      [broker, client],
    ])
      from.on('error', () => to.destroy()).pipe(to);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: (server.address() as { port: number }).port, requests, close: () => server.close() };
}
