import { serialize } from 'pg-protocol';

// PostgreSQL's frontend/backend protocol, version 3. pg-protocol writes requests, and cannot read them.
const HEADER_BYTES = 5;

export const SSL_REQUEST = 80_877_103;
export const GSS_REQUEST = 80_877_104;

/** A type byte, and a length that counts itself. */
export const messageLength = (bytes: Buffer): number =>
  bytes.length < HEADER_BYTES ? HEADER_BYTES : 1 + Math.max(4, bytes.readUInt32BE(1));

/** The first message of a connection has no type byte. */
export const startUpLength = (bytes: Buffer): number =>
  bytes.length < 4 ? 4 : Math.max(4, bytes.readUInt32BE());

export const typeOf = (message: Buffer): string => String.fromCharCode(message[0] ?? 0);

/** The strings with which a message's body begins. */
export function stringsOf(message: Buffer, count: number): string[] {
  const strings: string[] = [];
  for (let start = HEADER_BYTES; strings.length < count;) {
    const end = message.indexOf(0, start);
    strings.push(message.toString('utf8', start, end < 0 ? start : end));
    start = end + 1;
  }
  return strings;
}

function message(type: string, body: Buffer): Buffer {
  const header = Buffer.alloc(HEADER_BYTES, type);
  header.writeUInt32BE(body.length + 4, 1);
  return Buffer.concat([header, body]);
}

/**
 * One round trip of the suite's own on a client's session. A simple query destroys the unnamed statement, which
 * postgres.js and lib/pq bind a round trip after they parse it. So it is used only beside one of the client's.
 */
export function inject(statements: readonly string[], simple: boolean): Buffer {
  if (simple) return serialize.query(statements.join('; '));
  const name = 'outbox_conformance';
  const run = (text: string): Buffer[] => [
    serialize.close({ type: 'P', name }),
    serialize.close({ type: 'S', name }),
    serialize.parse({ name, text }),
    serialize.bind({ portal: name, statement: name }),
    serialize.execute({ portal: name }),
  ];
  return Buffer.concat([...statements.flatMap(run), serialize.sync()]);
}

export const fatal = (code: string, text: string): Buffer =>
  message('E', Buffer.from(`SFATAL\0VFATAL\0C${code}\0M${text}\0\0`));

/** What a server says as `pg_terminate_backend` or a shutdown ends a session. */
export const TERMINATED = fatal('57P01', 'terminating connection due to administrator command');

/** The database that a start-up message asks for, which is by default its user's name. */
export function databaseOf(startUp: Buffer): string {
  const pairs = [...startUp.toString('utf8', 8).matchAll(/([^\0]+)\0([^\0]*)\0/g)];
  const named = (name: string) => pairs.findLast(([, key, value]) => key === name && value)?.[2];
  return named('database') ?? named('user') ?? '';
}

/** A login cannot be bound to a TLS session that only the proxy has. */
export function withoutChannelBinding(authentication: Buffer): Buffer {
  const body = authentication.toString('latin1', HEADER_BYTES).replace('SCRAM-SHA-256-PLUS\0', '');
  return message('R', Buffer.from(body, 'latin1'));
}
