import type { Pool } from 'pg';
import { destination, pino } from 'pino';
import { exponentialBackoff, randomJitter, type Jitter } from '../core/backoff';
import type { Clock, MessagePublisher } from '../core/ports';
import type { RelayParts } from '../core/relay';
import { DISABLED, disabledMessagePublisher, disabledOutboxPublisher } from '../messaging/disabled';
import { createFailOpenPublisher } from '../messaging/fail-open-publisher';
import { createFailureLog } from '../messaging/failure-log';
import type { Log } from '../messaging/log';
import type { MessageBroker } from '../messaging/message-broker';
import { createOutboxPublisher, type TopicFor } from '../messaging/outbox-publisher';
import { createPostgresStore } from '../postgres/store';
import { selectBroker } from './select-broker';
import { resolveSettings, type RelaySettings } from './settings';

export interface WiringOptions {
  /** The broker setting. Left out, it selects `broker`. Blank turns messaging off, as does the `undefined` of an unset variable. */
  readonly selectedBroker?: string | null;
  readonly broker?: MessageBroker | null;
  readonly settings?: Partial<RelaySettings>;
  readonly topicFor?: TopicFor;
  /** A pino logger. The default writes JSON lines to stdout. */
  readonly logger?: Log;
  readonly clock?: Clock;
  readonly jitter?: Jitter;
}

export interface Wiring {
  readonly messagingEnabled: boolean;
  readonly settings: Required<RelaySettings>;
  readonly logger: Log;
  readonly relayParts: RelayParts;
  readonly messagePublisher: MessagePublisher;
}

export const DEFAULT_TOPIC = 'outbox-events';

/** Synchronous, so that a record is not lost when the process dies right after it. */
export function createStdoutLogger(): Log {
  return pino({ timestamp: pino.stdTimeFunctions.isoTime }, destination({ fd: 1, sync: true }));
}

/** Validates the options and binds every port, with no I/O. The reporter is not a choice. */
export function wire(pool: Pool, options: WiringOptions): Wiring {
  const settings = resolveSettings(options.settings);
  const broker = selectBroker(options);
  const { logger = createStdoutLogger(), topicFor = () => DEFAULT_TOPIC, jitter = randomJitter } = options;
  // Found only at the first send, this would cost every event its attempts.
  if (typeof topicFor !== 'function')
    throw new TypeError('topicFor must be a function from an event to a topic.');
  const clock = options.clock ?? { now: () => new Date() };
  if (typeof clock.now !== 'function')
    throw new TypeError('clock must have a method now() that gives a Date.');
  const misplaced = Object.keys(settings).filter(
    (name) => name in options && !(name in (options.settings ?? {})),
  );
  if (misplaced.length > 0) logger.warn({ misplaced }, 'These options have no effect outside "settings"');
  return {
    messagingEnabled: broker !== null,
    settings,
    logger,
    messagePublisher: broker ? createFailOpenPublisher(broker, logger) : disabledMessagePublisher,
    relayParts: {
      store: createPostgresStore(
        pool,
        settings.ordering,
        settings.statementTimeoutMs,
        settings.maxBatchBytes,
      ),
      publisher: broker
        ? createOutboxPublisher(broker, topicFor, settings.ordering === 'strict')
        : disabledOutboxPublisher,
      reporter: createFailureLog(logger, broker?.brokerId ?? DISABLED),
      clock,
      backoff: exponentialBackoff({ ...settings, jitter }),
      maxAttempts: settings.maxAttempts,
      batchSize: settings.batchSize,
      inFlightTimeoutMs: settings.inFlightTimeoutMs,
      concurrency: settings.concurrency,
    },
  };
}
