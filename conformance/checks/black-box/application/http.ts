import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { stringify } from 'lossless-json';
import { fill, placeholdersIn } from '../../../driver/placeholders';
import { leavesOf } from '../../../harness/payloads';
import { errorMessage } from '../../../support/error-message';
import { excerpt } from '../../../support/excerpt';
import type { HttpRequest } from '../config/black-box-config';

/** Values for placeholders. One that was kept from a reply may be a number. */
export type Known = Record<string, unknown>;

export interface Answer {
  /** Absent where none came. */
  readonly status?: number;
  /** The code of the error that came in its place. */
  readonly code?: string;
  /** The request and its outcome, in words. */
  readonly told: string;
  /** The values in its JSON, by their JSON Pointers. */
  readonly leaves: ReadonlyMap<string, unknown>;
}

export const isSuccess = ({ status = 500 }: Partial<Answer> = {}): boolean => status < 400;

export const keptFrom = ({ keep = {} }: HttpRequest, { leaves }: Answer): Known =>
  Object.fromEntries(
    Object.entries(keep).flatMap(([name, pointer]) =>
      leaves.has(pointer) ? [[name, leaves.get(pointer)]] : [],
    ),
  );

/** Each request has a connection of its own, so that none keeps a process from stopping. */
export async function ask(
  port: string,
  { method = 'POST', path, headers = {}, body }: HttpRequest,
  known: Known,
  cookies: Map<string, string>,
  signal: AbortSignal,
): Promise<Answer> {
  const texts = (spell: (value: string) => string): Record<string, string> =>
    Object.fromEntries(Object.entries(known).map(([name, value]) => [name, spell(String(value))]));
  const filled = (_key: string, value: unknown): unknown => {
    if (typeof value !== 'string') return value;
    const [name = ''] = placeholdersIn(value);
    return value === `{{${name}}}` ? known[name] : fill(value, texts(String));
  };
  const own = Object.entries(headers).map(([name, value]) => [
    name.toLowerCase(),
    fill(value, texts(String)),
  ]);
  const all = {
    accept: 'application/json, */*',
    ...(body !== undefined && { 'content-type': 'application/json' }),
    ...(cookies.size > 0 && { cookie: [...cookies.values()].join('; ') }),
    ...(Object.fromEntries(own) as Record<string, string>),
  };
  try {
    const target = fill(path, texts(encodeURIComponent));
    const sent = request({
      host: 'localhost',
      port,
      method,
      path: target,
      headers: all,
      agent: false,
      signal,
    });
    sent.on('error', () => undefined).end(stringify(body, filled));
    const [reply] = (await once(sent, 'response')) as [IncomingMessage];
    for (const line of reply.headers['set-cookie'] ?? [])
      cookies.set(line.replace(/=.*/, ''), line.replace(/;.*/, ''));
    // The status is the application's word, even where it dies before the rest.
    const content = await text(reply).catch(() => '');
    const told = `${method} ${path} was answered with ${String(reply.statusCode)} ${excerpt(content)}`.trim();
    return { status: reply.statusCode, told, leaves: leavesOf(content) };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return { code, told: `${method} ${path} had no answer (${errorMessage(error)})`, leaves: new Map() };
  }
}
