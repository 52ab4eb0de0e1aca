// Lets outbox-conformance drive a relay. As written it drives the bundled reference relay, so a pass says
// nothing about yours until this import, `start` and `rowsQuery` use your own code.
import * as outbox from 'outbox-conformance/reference';
import type { RelayDriver, SuitePort, TransactionEnd } from 'outbox-conformance';
import type { Pool, PoolClient } from 'pg';

export default function createDriver(suite: SuitePort, createRelay = outbox.createRelay): RelayDriver {
  let pool: Pool | undefined;
  let transaction: PoolClient | undefined;
  let relay: outbox.OutboxRelay;
  let failOpenPublisher: outbox.MessagePublisher;
  let now = new Date();

  const base64 = (bytes: Uint8Array) => Buffer.from(bytes).toString('base64');
  const suiteBroker = (brokerId: string): outbox.MessageBroker => ({
    brokerId,
    send: ({ topic, key, value, headers }) =>
      suite.send({ topic, key: key && base64(key), value: base64(value), headers }),
  });
  const forwardingReporter: outbox.OutboxRelayFailureReportPort = {
    // The whole value, so that the suite sees a field that should not be there.
    report: ({ cause, ...fields }) => suite.report({ report: { ...fields, cause: String(cause) } }),
  };

  async function finish(end: TransactionEnd) {
    const client = transaction;
    transaction = undefined;
    await client?.query(end === 'commit' ? 'COMMIT' : 'ROLLBACK').finally(() => client.release());
  }

  return {
    hello: () => ({
      name: 'typescript-example',
      clock: 'injected',
      capabilities: ['reports', 'failure-log', 'wiring', 'fail-open'],
      rowsQuery: `SELECT event_id, status, attempt_count,
        CASE status WHEN 'FAILED' THEN next_attempt_at END AS next_attempt_at FROM outbox_event`,
    }),

    // Wire the relay as production does. Only the broker, the clock and, when asked, the reporter differ.
    async start(params) {
      const { batchSize, maxAttempts, inFlightTimeoutMs, retryDelayMs, providedBroker } = params;
      // Shorter than the suite's wait for a pass, so that it can see a silent link given up.
      pool = outbox.createPool({ connectionString: params.databaseUrl, query_timeout: 5_000 });
      const { relayParts, messagePublisher } = outbox.wire(pool, {
        selectedBroker: params.selectedBroker,
        broker: providedBroker ? suiteBroker(providedBroker) : null,
        // R0 pins this order. With the relay's default, `strict`, pin r0/timestamp-ties as `gated` in the baseline.
        settings: { ordering: 'timestamp', batchSize, maxAttempts, inFlightTimeoutMs, retryDelayMs },
        clock: { now: () => now },
        jitter: outbox.noJitter,
      });
      await outbox.migrate(pool);
      const reporter = params.reporter === 'forward' ? forwardingReporter : relayParts.reporter;
      relay = createRelay({ ...relayParts, reporter });
      failOpenPublisher = messagePublisher;
    },

    async append({ events, end }) {
      if (!pool) throw new Error('The relay has not been started.');
      transaction = await pool.connect();
      try {
        await transaction.query('BEGIN');
        await outbox.appendEvents(transaction, events);
      } catch (error) {
        await finish('rollback');
        throw error;
      }
      if (end !== 'open') await finish(end);
    },

    finish: ({ end }) => finish(end),

    runOnce(params) {
      now = new Date(params.now);
      return relay.runOnce();
    },

    publishFailOpen: (message) => failOpenPublisher.publish({ topic: 'notifications', ...message }),

    async flushLogs({ marker }) {
      // With a buffered logger, flush it first.
      for (const stream of [process.stdout, process.stderr]) {
        await new Promise((written) => stream.write(`${marker}\n`, written));
      }
    },

    async stop() {
      await finish('rollback');
      await pool?.end();
      pool = undefined;
    },
  };
}
