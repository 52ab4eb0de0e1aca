import type { Socket } from 'node:net';
import type { Client } from 'pg';

/** Too short for a network to forget an idle connection. */
const KEPT_MS = 2_000;

/** A session in which the suite creates and drops databases. No subject ever runs in one. */
export interface AdminSession {
  readonly client: Client;
  readonly socket: Socket;
  /** How this server's databases are best created. */
  readonly strategy: string;
}

const spare = new Map<AdminSession, { serverUrl: string; expiry: NodeJS.Timeout }>();

/** Keeps a session for the next database, since a new one costs as much as a database. It holds no process alive. */
export function keepSession(serverUrl: string, session: AdminSession): void {
  const end = (): void => void (spare.delete(session), session.client.end());
  session.socket.unref();
  spare.set(session, { serverUrl, expiry: setTimeout(end, KEPT_MS).unref() });
}

/** The server may have ended it meanwhile. */
export function takeSession(serverUrl: string): AdminSession | undefined {
  const [session, kept] = [...spare].find(([, each]) => each.serverUrl === serverUrl) ?? [];
  if (!session) return undefined;
  clearTimeout(kept?.expiry);
  spare.delete(session);
  session.socket.ref();
  return session;
}
