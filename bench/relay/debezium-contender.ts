import { readFileSync } from 'node:fs';
import { freePort, TemporaryDirectory } from '../../conformance/services/local';
import { OutputTail } from '../../conformance/services/local/output-tail';
import { ProcessGroup } from '../../conformance/support/process-group';
import { waitUntil } from '../../conformance/support/waiting';
import { connectCommand, DEBEZIUM, debeziumFile } from '../../fixtures/peers/debezium/command';
import type { Contender } from './contender';

const STREAMING = 'SELECT FROM pg_replication_slots WHERE slot_name = $1 AND active';

/** The outbox event router on a standalone Kafka Connect worker, with its own producer. */
export const debezium: Contender = {
  name: `Debezium ${DEBEZIUM}`,

  async append(transaction, events) {
    const fields = ['eventId', 'aggregateType', 'aggregateId', 'eventType', 'payload'] as const;
    await transaction.query(
      'INSERT INTO outbox SELECT * FROM unnest($1::uuid[], $2::text[], $3::text[], $4::text[], $5::jsonb[])',
      fields.map((field) => events.map((event) => event[field])),
    );
  },

  async start({ pool, url, slot, kafka, topic }) {
    await pool.query(readFileSync(debeziumFile('schema.sql'), 'utf8'));
    // That flag trades the JVM's speed for a quick start.
    const command = (await connectCommand()).filter((word) => !word.startsWith('-XX:TieredStopAtLevel'));
    const { hostname, port, username, password, pathname } = new URL(url);
    const state = new TemporaryDirectory('debezium');
    const env = {
      ...process.env,
      OUTBOX_DATABASE_HOST: hostname,
      OUTBOX_DATABASE_PORT: port || '5432',
      OUTBOX_DATABASE_USER: decodeURIComponent(username),
      OUTBOX_DATABASE_PASSWORD: decodeURIComponent(password),
      OUTBOX_DATABASE_NAME: pathname.slice(1),
      OUTBOX_RUN_ID: slot,
      OUTBOX_KAFKA_BROKERS: kafka,
      OUTBOX_TOPIC: topic,
      OUTBOX_FREE_PORT: String(await freePort()),
      OUTBOX_STATE_DIRECTORY: state.path,
      SNAPSHOT_MODE: 'initial',
    };
    const worker = new ProcessGroup(command, { cwd: state.path, env });
    const log = new OutputTail().follow(worker.stdout, worker.stderr);
    const stop = async (): Promise<void> => {
      await worker.kill();
      state.remove();
    };
    const streams = async (): Promise<boolean> => {
      if (worker.ending) throw new Error(`Kafka Connect ${worker.ending}:\n${await log.final()}`);
      return (await pool.query(STREAMING, [slot])).rowCount === 1;
    };
    try {
      await waitUntil('Debezium to stream', streams, { timeoutMs: 120_000, intervalMs: 200 });
      return stop;
    } catch (error) {
      await stop();
      throw error;
    }
  },
};
