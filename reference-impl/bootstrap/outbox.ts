import { contain } from '../core/contain';
import { describeError } from '../core/errors';
import type { OutboxEvent } from '../core/outbox-event';
import type { MessagePublisher } from '../core/ports';
import { createRelay, type PassOptions, type RelayPass } from '../core/relay';
import { appendEvents, type Transaction } from '../postgres/append';
import { migrate } from '../postgres/migrate';
import { createPool } from '../postgres/pool';
import { redrive } from '../postgres/redrive';
import { startPollLoop, type PollListener, type PollLoop } from './poll-loop';
import { resolveSettings } from './settings';
import { wire, type WiringOptions } from './wiring';

export interface OutboxOptions extends WiringOptions {
  readonly databaseUrl: string;
}

export interface Outbox {
  readonly messagePublisher: MessagePublisher;
  append(transaction: Transaction, events: readonly OutboxEvent[]): Promise<void>;
  /** One pass, for callers with a scheduler of their own. */
  runOnce(options?: Pick<PassOptions, 'onOutcome'>): Promise<RelayPass>;
  /** Polls until `close`. With messaging off it only warns, so that events keep their attempts. */
  startPolling(listener?: PollListener): void;
  redrive(eventIds: readonly string[]): Promise<string[]>;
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
  await migrate(migrationPool).finally(() => migrationPool.end());

  const { logger, settings } = wiring;
  const relay = createRelay(wiring.relayParts);
  const closing = new AbortController();
  const passes = new Set<Promise<RelayPass>>();
  let loop: PollLoop | undefined;
  let closed: Promise<void> | undefined;

  async function close(): Promise<void> {
    closing.abort(new Error('The outbox is closed.'));
    await Promise.allSettled([loop?.stop(), ...passes]);
    await pool.end();
  }

  return {
    messagePublisher: wiring.messagePublisher,
    append: appendEvents,
    redrive: (eventIds) => redrive(pool, eventIds),
    close: () => (closed ??= close()),

    async runOnce(passOptions) {
      closing.signal.throwIfAborted();
      const pass = relay.runOnce({ ...passOptions, signal: closing.signal });
      passes.add(pass);
      return pass.finally(() => passes.delete(pass));
    },

    startPolling(listener) {
      closing.signal.throwIfAborted();
      if (loop) throw new Error('The outbox is already polling.');
      if (!wiring.messagingEnabled) {
        logger.warn({}, 'Messaging is disabled, so outbox events stay pending');
        return;
      }
      loop = startPollLoop(relay, settings.pollIntervalMs, {
        onPass: (counts) => listener?.onPass?.(counts),
        onError(error) {
          const fields = { stack_trace: describeError(error, { frames: true }) };
          void contain(() => logger.error(fields, 'An outbox pass failed; polling goes on'));
          return listener?.onError?.(error);
        },
      });
    },
  };
}
