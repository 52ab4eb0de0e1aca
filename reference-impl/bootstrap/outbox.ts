import { contain } from '../core/contain';
import { describeError } from '../core/errors';
import type { OutboxEvent } from '../core/outbox-event';
import type { MessagePublisher } from '../core/ports';
import { createRelay, type PassOptions, type RelayPass } from '../core/relay';
import { contentsOf } from '../messaging/outbox-publisher';
import { appendEvents, type Transaction } from '../postgres/append';
import { readBacklog, type Backlog } from '../postgres/backlog';
import { migrate, refuseBorrowedOutbox } from '../postgres/migrate';
import { createPool } from '../postgres/pool';
import { redrive } from '../postgres/redrive';
import { wakeOnCommits } from '../postgres/wake-ups';
import { startPollLoop, type PollListener } from './poll-loop';
import { prune, pruneRegularly } from './retention';
import { resolveSettings } from './settings';
import { wire, type WiringOptions } from './wiring';

export interface OutboxOptions extends WiringOptions {
  readonly databaseUrl: string;
}

export interface Outbox {
  readonly messagePublisher: MessagePublisher;
  append(transaction: Transaction, events: readonly OutboxEvent[]): Promise<void>;
  /** One pass, for callers with a scheduler of their own. With messaging off it claims nothing. */
  runOnce(options?: Pick<PassOptions, 'onOutcome'>): Promise<RelayPass>;
  /** Polls until `close`. With messaging off it only warns, so that events keep their attempts. */
  startPolling(listener?: PollListener): void;
  redrive(eventIds: readonly string[]): Promise<string[]>;
  /** For metrics. It counts rows, so ask every few seconds and not after every pass. */
  backlog(): Promise<Backlog>;
  /** Deletes the published rows that are past `retentionMs`, and says how many. Polling does this by itself. */
  prune(): Promise<number>;
  /** Lets open sends settle and be marked, then closes the pool. Close the broker afterwards. */
  close(): Promise<void>;
}

/** Validates the options, migrates the schema and wires the relay. Nothing is sent until it is asked to. */
export async function openOutbox(options: OutboxOptions): Promise<Outbox> {
  // pg would fall back on a default database, which is not where the events are.
  if (!options.databaseUrl) throw new TypeError('databaseUrl must not be blank.');
  const { statementTimeoutMs } = resolveSettings(options.settings);
  const pool = createPool({ connectionString: options.databaseUrl, query_timeout: statementTimeoutMs });
  const wiring = wire(pool, options);
  // A pool of its own, with no query timeout, because a migration of a large table takes long.
  const migrationPool = createPool({ connectionString: options.databaseUrl, query_timeout: undefined });
  await refuseBorrowedOutbox(migrationPool)
    .then(() => migrate(migrationPool))
    .finally(() => migrationPool.end());

  const { logger, settings } = wiring;
  const admit = (event: OutboxEvent): void => options.broker?.validate?.(contentsOf(event));
  const relay = createRelay(wiring.relayParts);
  const closing = new AbortController();
  const { clock } = wiring.relayParts;
  const underWay = new Set<Promise<unknown>>();
  let loop: ReturnType<typeof startPollLoop> | undefined;
  let closed: Promise<void> | undefined;
  let warned = false;

  /** With messaging off, a pass could only use up the attempts of events. */
  function maySend(): boolean {
    if (!wiring.messagingEnabled && !warned)
      logger.warn({}, 'Messaging is disabled, so outbox events stay pending');
    warned = true;
    return wiring.messagingEnabled;
  }

  /** Work that `close` waits for. */
  async function whileOpen<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    closing.signal.throwIfAborted();
    const started = work(closing.signal);
    underWay.add(started);
    return started.finally(() => underWay.delete(started));
  }

  async function pruneOnce(): Promise<number> {
    const { retentionMs } = settings;
    if (retentionMs === null)
      throw new TypeError('Nothing is pruned until the setting retentionMs is given.');
    return whileOpen((signal) => prune(pool, new Date(clock.now().getTime() - retentionMs), signal));
  }

  async function close(): Promise<void> {
    closing.abort(new Error('The outbox is closed.'));
    await Promise.allSettled([loop?.stop(), ...underWay]);
    await pool.end();
  }

  return {
    messagePublisher: wiring.messagePublisher,
    append: (transaction, events) => appendEvents(transaction, events, { ...settings, admit }),
    backlog: () => whileOpen(() => readBacklog(pool, clock.now())),
    prune: pruneOnce,
    redrive: (eventIds) => redrive(pool, eventIds),
    close: () => (closed ??= close()),
    runOnce: (passOptions) =>
      whileOpen(async (signal) => (maySend() ? relay.runOnce({ ...passOptions, signal }) : { outcomes: [] })),

    startPolling(listener) {
      closing.signal.throwIfAborted();
      if (loop) throw new Error('The outbox is already polling.');
      if (!maySend()) return;
      const failed = (message: string) => (error: unknown) => {
        const fields = { stack_trace: describeError(error, { frames: true }) };
        void contain(() => logger.error(fields, message));
        return listener?.onError?.(error);
      };
      loop = startPollLoop(relay, settings.pollIntervalMs, {
        onPass: (counts) => listener?.onPass?.(counts),
        onError: failed('An outbox pass failed; polling goes on'),
      });
      if (settings.wakeOnCommit) wakeOnCommits(pool, loop.wake, closing.signal);
      if (settings.retentionMs !== null) {
        const onError = failed('Published outbox rows could not be pruned; polling goes on');
        void pruneRegularly(pruneOnce, settings.retentionMs, closing.signal, onError);
      }
    },
  };
}
