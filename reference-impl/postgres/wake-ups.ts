import { EventEmitter } from 'node:events';
import { escapeIdentifier, type Client, type Pool, type PoolClient } from 'pg';

/** A process announces to one database at most this often, so a relay looks once more that long after each wake-up. */
const QUIET_MS = 20;
/** How often a relay tries to become the listener, and the listener tests its link. */
const RENEWAL_MS = 5000;

const KEY = `hashtextextended(current_database(), 'outbox_event'::regclass::oid::bigint)`;
const CHANNEL = `'outbox_' || to_hex(${KEY})`;
const ANNOUNCE = `SELECT channel, pg_notify(channel, '') FROM (SELECT ${CHANNEL} AS channel) outbox`;
// A pooler shows its clients an id of its own. Behind one, a lock or a LISTEN would be left to other clients.
const STAND = `SELECT ${CHANNEL} AS channel,
  CASE WHEN pg_backend_pid() = $1 THEN pg_try_advisory_lock(${KEY}) END AS "isElected"`;

/** Reaches the relays of this process, also behind a pooler. */
const here = new EventEmitter().setMaxListeners(0);
const announced = new Map<string, { at: number; channel: string }>();
const ignore = (): void => undefined;

/**
 * Wakes a relay once the client's transaction is over. Inside it, a NOTIFY would hold one lock of the whole server until
 * the commit is on disk, so that writers flush one by one, and would forbid PREPARE TRANSACTION. Alone it flushes nothing.
 */
export function announceAfter(transaction: object): void {
  const client = transaction as Partial<Client>;
  if (client.getTransactionStatus) client.off?.('drain', announce).on('drain', announce);
}

/** Runs before the writer's own code goes on, and so cannot fall into its next transaction. */
function announce(this: Client): void {
  if (this.getTransactionStatus() !== 'I') return;
  this.off('drain', announce);
  const [database, now] = [`${this.host}:${this.port}/${String(this.database)}`, performance.now()];
  const last = announced.get(database) ?? { at: -Infinity, channel: '' };
  if (now - last.at < QUIET_MS) return;
  announced.set(database, Object.assign(last, { at: now }));
  // It is nearly always the outbox of last time, whose relay need not wait for the server to say so.
  here.emit(last.channel);
  // A wake-up that is lost costs one poll interval, and is no concern of the writer's.
  this.query<{ channel: string }>(ANNOUNCE).then(
    ({ rows }) => here.emit((last.channel = rows[0]?.channel ?? '')),
    ignore,
  );
}

/** Calls `wake` after commits until `signal` aborts. Only one relay of an outbox listens, so that they do not all claim at once. */
export function wakeOnCommits(pool: Pool, wake: () => void, signal: AbortSignal): void {
  let client: (PoolClient & { processID?: number }) | undefined;
  let channel = '';
  let renewal: NodeJS.Timeout | undefined;
  let secondLook: NodeJS.Timeout | undefined;

  function ring(): void {
    wake();
    clearTimeout(secondLook);
    secondLook = setTimeout(wake, QUIET_MS).unref();
  }

  /** Closing the connection ends its lock and its LISTEN. */
  function letGo(closes = true): void {
    client?.off('notification', ring).release(closes);
    client = undefined;
  }

  async function renew(): Promise<void> {
    const wasListening = client !== undefined;
    client ??= await pool.connect();
    signal.throwIfAborted();
    const { rows } = await client.query<{ channel: string; isElected: boolean | null }>(STAND, [
      client.processID,
    ]);
    signal.throwIfAborted();
    const [known, isElected] = [channel, rows[0]?.isElected];
    channel = rows[0]?.channel ?? '';
    here.off(known, ring).on(channel, ring);
    if (!isElected) letGo(wasListening);
    else if (!wasListening)
      await client.on('notification', ring).query(`LISTEN ${escapeIdentifier(channel)}`);
    // For what was committed while it could not hear.
    if (channel !== known || (isElected && !wasListening)) wake();
  }

  async function renewRegularly(): Promise<void> {
    // The poll is the safety net, and reports a database that is away.
    await renew().catch(() => letGo());
    if (!signal.aborted) renewal = setTimeout(() => void renewRegularly(), RENEWAL_MS);
  }

  signal.addEventListener('abort', () => {
    clearTimeout(renewal);
    here.off(channel, ring);
    letGo();
  });
  void renewRegularly();
}
