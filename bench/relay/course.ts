import { randomUUID } from 'node:crypto';
import { Kafka, logLevel } from 'kafkajs';
import type { Destination } from '../../conformance/brokers/broker';
import { KafkaClient } from '../../conformance/brokers/kafka/kafka-client';
import { CleanUps } from '../../conformance/support/clean-ups';
import { TimedOut, waitUntil } from '../../conformance/support/waiting';
import { createPool, type OutboxEvent } from '../../reference-impl';
import type { Contender } from './contender';
import { withDatabase } from './with-postgres';

export const PARTITIONS = 6;
const TIMEOUT_MS = 180_000;
const SLOT_IN_USE = 'SELECT FROM pg_replication_slots WHERE database = current_database() AND active';

export interface Servers {
  readonly postgres: string;
  readonly kafka: string;
}

/** Commits events in one transaction, and returns the milliseconds from then until the topic holds them all. */
export type Deliver = (events: number, aggregates: number, timeoutMs?: number) => Promise<number>;

export class TooSlow extends Error {
  /** `rate` is the events a second that it reached until then. */
  constructor(
    name: string,
    timeoutMs: number,
    readonly rate: number,
  ) {
    super(`${name} did not deliver within ${timeoutMs} ms, at ${rate} events/s`);
  }
}

export function eventOf(serial: number, aggregates: number): OutboxEvent {
  return {
    eventId: randomUUID(),
    eventType: 'OrderChanged',
    aggregateType: 'order',
    aggregateId: `order-${serial % aggregates}`,
    correlationId: randomUUID(),
    idempotencyKey: randomUUID(),
    occurredAt: new Date(Date.UTC(2025, 0) + serial).toISOString(),
    payload: JSON.stringify({ mark: `serial-${serial}`, note: 'x'.repeat(200) }),
  };
}

/** A speed counts only where each event arrived once, and in the order of its aggregate. */
async function demandAllInOrder(name: string, destination: Destination, events: number): Promise<void> {
  const latest = new Map<string, number>();
  const stored = await destination.read();
  for (const { key, value } of stored) {
    const aggregate = Buffer.from(key ?? []).toString();
    const serial = Number(/serial-(\d+)/.exec(Buffer.from(value ?? []).toString())?.[1]);
    if (!(serial > (latest.get(aggregate) ?? -1))) throw new Error(`${name} repeated or reordered an event`);
    latest.set(aggregate, serial);
  }
  if (stored.length !== events) throw new Error(`${name} delivered ${stored.length} of ${events} events`);
}

/** Starts a relay on a database and a topic of its own. Every relay is timed the same way, from outside. */
export function onCourse<T>(
  servers: Servers,
  contender: Contender,
  use: (deliver: Deliver) => Promise<T>,
): Promise<T> {
  return withDatabase(servers.postgres, async (url) => {
    const cleanUps = new CleanUps();
    try {
      const [slot, kafka] = [new URL(url).pathname.slice(1), new URL(servers.kafka).host];
      const pool = createPool({ connectionString: url });
      cleanUps.defer(() => pool.end());
      const client = await KafkaClient.connect(servers.kafka);
      cleanUps.defer(() => client.close());
      const destination = await client.createDestination(`outbox-bench-${randomUUID()}`, 'open', PARTITIONS);
      cleanUps.defer(() => destination.remove());
      const { topic } = destination;
      const admin = new Kafka({
        brokers: [kafka],
        connectionTimeout: 30_000,
        logLevel: logLevel.NOTHING,
      }).admin();
      cleanUps.defer(() => admin.disconnect());
      await admin.connect();
      const slotIsFree = async () => (await pool.query(SLOT_IN_USE)).rowCount === 0;
      cleanUps.defer(() => waitUntil('the replication slot to be free', slotIsFree, { timeoutMs: 30_000 }));
      cleanUps.defer(await contender.start({ pool, url, slot, kafka, topic }));

      let committed = 0;
      // Offsets, because reading the records would take CPU from the relay.
      const owed = async () =>
        (await admin.fetchTopicOffsets(topic)).reduce((rest, { high }) => rest - Number(high), committed);
      const result = await use(async (events, aggregates, timeoutMs = TIMEOUT_MS) => {
        const transaction = await pool.connect();
        let began;
        try {
          await transaction.query('BEGIN');
          await contender.append(
            transaction,
            Array.from({ length: events }, () => eventOf(committed++, aggregates)),
          );
          began = performance.now();
          await transaction.query('COMMIT');
        } finally {
          transaction.release();
        }
        try {
          await waitUntil('the events', async () => (await owed()) <= 0, {
            timeoutMs,
            intervalMs: events > 1 ? 40 : 1,
          });
        } catch (error) {
          if (!(error instanceof TimedOut)) throw error;
          const rate = (1000 * (events - (await owed()))) / (performance.now() - began);
          throw new TooSlow(contender.name, timeoutMs, Math.round(rate));
        }
        return performance.now() - began;
      });
      await demandAllInOrder(contender.name, destination, committed);
      return result;
    } finally {
      await cleanUps.run();
    }
  });
}
