import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { ClusterAccess, Login, TopicFacts } from '../../brokers/kafka/topic-inspector';
import { SetupError } from '../../harness/check';
import { encodingOf } from '../../harness/encoding-of';
import type { Project } from '../../harness/suite';
import { errorMessage } from '../../support/error-message';
import type { SaslConfig, TlsConfig, TopicsConfig } from './config';

type Refuse = (problem: string) => never;

const DEFAULT_TIMEOUT_MS = 15_000;
const ADDRESS = /^[\w.-]+:\d{1,5}$/;

/** No message here quotes the config: a secret may have been put under any key by mistake. */
export function problemOf({ brokers, tls, sasl }: TopicsConfig): string | undefined {
  const odd = brokers.findIndex((one) => !ADDRESS.test(one) || Number(one.split(':')[1]) > 65_535);
  if (odd >= 0) return `brokers[${odd}] must be one host:port, with no scheme and no login.`;
  if (typeof tls === 'object' && !tls.certFile !== !tls.keyFile)
    return 'tls needs both "certFile" and "keyFile", or neither.';
  if (!sasl) return undefined;
  if (sasl.extensions && sasl.mechanism !== 'oauthbearer') return 'sasl.extensions is only for oauthbearer.';
  // The grammar of RFC 7628, where "auth" is the token.
  const extensions = Object.entries(sasl.extensions ?? {});
  if (extensions.some(([key, value]) => !/^(?!auth$)[A-Za-z]+$/.test(key) || /[^ -~]/.test(value)))
    return 'sasl.extensions needs names of letters only, as in "logicalCluster", other than "auth", and values in printable ASCII.';
  if (sasl.mechanism === 'oauthbearer')
    return sasl.tokenEnv ? undefined : 'sasl needs "tokenEnv" for oauthbearer.';
  const lacking = (['username', 'password'] as const).find((key) => !sasl[key] === !sasl[`${key}Env`]);
  return lacking && `sasl needs exactly one of "${lacking}" and "${lacking}Env".`;
}

/** Reads the files and variables only now, so that listing the checks needs no secret. */
export async function readCluster(config: TopicsConfig, project: Project): Promise<Map<string, TopicFacts>> {
  const refuse: Refuse = (problem) => {
    throw new SetupError(`${project.configFile}: topics.${problem}`);
  };
  const { brokers, tls, sasl, timeoutMs = DEFAULT_TIMEOUT_MS } = config;
  const access: ClusterAccess = {
    brokers,
    tls: tls ? tlsOf(tls === true ? {} : tls, project, refuse) : undefined,
    login: sasl && loginOf(sasl, refuse),
    timeoutMs,
  };
  const { inspectTopics } = await import('../../brokers/kafka/topic-inspector');
  const names = config.expect.map(({ name }) => name);
  return inspectTopics(access, names).catch((error: unknown) => {
    const cause = withoutSecrets(errorMessage(error), access);
    throw new SetupError(`The cluster of "topics" could not be read. ${cause}${hintFor(cause, config)}`);
  });
}

function variable(name: string, key: string, refuse: Refuse): string {
  // CI systems pass an unset secret as an empty variable.
  const value = process.env[name] ?? '';
  return value === '' ? refuse(`${key} must be the name of a variable that is set.`) : value;
}

function tlsOf(tls: TlsConfig, project: Project, refuse: Refuse): ClusterAccess['tls'] {
  const read = (key: 'caFile' | 'certFile' | 'keyFile'): Buffer | undefined => {
    const file = tls[key];
    try {
      return file === undefined ? undefined : readFileSync(path.resolve(project.directory, file));
    } catch (error) {
      const { code = '' } = error as NodeJS.ErrnoException;
      return refuse(`tls.${key} must be the path of a file that can be read (${code}).`);
    }
  };
  return {
    rejectUnauthorized: true,
    ca: read('caFile'),
    cert: read('certFile'),
    key: read('keyFile'),
    passphrase: tls.passphraseEnv && variable(tls.passphraseEnv, 'tls.passphraseEnv', refuse),
    ...(tls.servername && { servername: tls.servername }),
  };
}

function loginOf(sasl: SaslConfig, refuse: Refuse): Login {
  const { mechanism, extensions } = sasl;
  const named = (key: 'usernameEnv' | 'passwordEnv' | 'tokenEnv'): string =>
    variable(sasl[key] ?? '', `sasl.${key}`, refuse);
  if (mechanism === 'oauthbearer') return { mechanism, token: named('tokenEnv'), extensions };
  const { username = named('usernameEnv'), password = named('passwordEnv') } = sasl;
  return { mechanism, username, password };
}

/** A broker words its own refusals, and may quote what it was sent. A user's name counts, since it is often an API key. */
function withoutSecrets(text: string, { login, tls }: ClusterAccess): string {
  const ofLogin = !login ? [] : 'token' in login ? [login.token] : [login.password, login.username];
  const secrets = [...ofLogin, tls?.passphrase ?? []].flat().sort((a, b) => b.length - a.length);
  const safe = secrets.reduce((rest, secret) => rest.replaceAll(secret, '***'), text);
  // The encodings of a very short text are found in anything.
  const encoded = secrets.some((secret) => secret.length >= 6 && encodingOf(secret, safe));
  return encoded ? 'Its error is withheld, because it quotes a credential.' : safe;
}

function hintFor(cause: string, { tls, sasl }: TopicsConfig): string {
  if (/self.signed|unable to (verify|get)/i.test(cause))
    return '\nGive the certificate of its authority as topics.tls.caFile.';
  if (/altnames|does not match cert/i.test(cause))
    return '\nGive the name in its certificate as topics.tls.servername.';
  if (/ECONNREFUSED|ENOTFOUND|EAI_AGAIN|authentication failed/i.test(cause)) return '';
  return `\nSee that the listener is ${[sasl && 'SASL', tls ? 'SSL' : 'PLAINTEXT'].filter(Boolean).join('_')}, as topics.tls and topics.sasl say.`;
}
