import { deferred, eventually, FaultProxy, useOutboxDatabase } from '../../test-support/outbox-database';
import { anEvent, inLine } from '../../test-support/outbox-events';
import { openOutbox } from './outbox';

const opened = [];
afterEach(() => Promise.all(opened.splice(0).map((outbox) => outbox.close())));
const database = useOutboxDatabase();

async function open({ onSend = () => undefined, settings, ...options } = {}) {
  const sent = [];
  const logger = { error: jest.fn(), warn: jest.fn() };
  const send = async ({ headers }) => (sent.push(headers.event_id), onSend(headers.event_id));
  const outbox = await openOutbox({
    databaseUrl: database.url,
    selectedBroker: 'test',
    broker: { brokerId: 'test', send },
    settings: { pollIntervalMs: 5, retryDelayMs: 1, ...settings },
    logger,
    ...options,
  });
  opened.push(outbox);
  return { outbox, sent, logger };
}

const reaches = (id, status) =>
  eventually(
    `${id} to be ${status}`,
    async () => (await database.row(id).catch(() => undefined))?.status === status,
  );

test.each(['startPolling', 'runOnce'])('close waits for the send that %s has open', async (method) => {
  await database.append(anEvent('a'), anEvent('b'));
  const held = deferred();
  const first = await open({ onSend: () => held.promise });
  const pass = first.outbox[method]();
  await eventually('the send', () => first.sent.length > 0);
  const closed = first.outbox.close();
  await database.row('a'); // A round trip, in which a close that did not wait would end the pool.
  held.resolve();
  await Promise.all([closed, pass]);
  expect(await database.row('b')).toMatchObject({ status: 'PENDING', attempt_count: 0 });
  await expect(first.outbox.runOnce()).rejects.toThrow('The outbox is closed.');

  const second = await open();
  await second.outbox.runOnce();
  expect([first.sent, second.sent]).toEqual([['a'], ['b']]);
});

test('close does not wait out the poll interval', async () => {
  const { outbox } = await open({ settings: { pollIntervalMs: 2 ** 31 - 1 } });
  await new Promise((onPass) => outbox.startPolling({ onPass }));
  expect(() => outbox.startPolling()).toThrow('already polling');
  await outbox.close();
});

test('with messaging off, polling only warns and events keep their attempts', async () => {
  await database.append(anEvent('a'));
  const { outbox, logger } = await open({ selectedBroker: '' });
  outbox.startPolling();
  await outbox.close();
  expect(logger.warn).toHaveBeenCalledTimes(1);
  expect(await database.row('a')).toMatchObject({ status: 'PENDING', attempt_count: 0 });
});

test('polling logs a failed pass without the row, and goes on', async () => {
  await database.append(anEvent('a'));
  const faults = await database.control.writeFaults();
  await faults.refuse({ moments: ['commit'], quoteRow: true }, 'a write fault');
  const { outbox, logger } = await open();
  await new Promise((onError) => outbox.startPolling({ onError }));
  await faults.lift();
  await reaches('a', 'PUBLISHED');
  expect(logger.error.mock.calls[0][0].stack_trace).toMatch(/could not claim events.*23514/);
  expect(JSON.stringify(logger.error.mock.calls)).not.toContain('secret');
});

test('survives connections that are terminated when idle and during a send', async () => {
  await database.append(anEvent('a'), anEvent('b'));
  const terminate = () =>
    database.control.number(`SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
      WHERE datname = current_database() AND application_name = 'outbox-relay'`);
  const terminated = [];
  const onSend = async () => terminated.length < 2 && terminated.push(await terminate());
  const { outbox } = await open({ onSend, settings: { inFlightTimeoutMs: 500 } });
  outbox.startPolling();
  await reaches('a', 'PUBLISHED');
  await reaches('b', 'PUBLISHED');
  await outbox.close();
  expect(terminated[0]).toBeGreaterThan(0);
});

test('a dead event releases its aggregate, and a redrive delivers it', async () => {
  await database.append(inLine('a', 1), inLine('b', 2));
  let poisoned = 'a';
  const onSend = (id) => id === poisoned && Promise.reject(new Error('refused'));
  const { outbox, sent } = await open({ onSend, settings: { maxAttempts: 2 } });
  outbox.startPolling();
  await reaches('b', 'PUBLISHED');
  poisoned = undefined;
  expect(await outbox.redrive(['a', 'b', 'unknown'])).toEqual(['a']);
  await reaches('a', 'PUBLISHED');
  expect(sent).toEqual(['a', 'a', 'b', 'a']);
  expect((await database.row('a')).attempt_count).toBe(1);
});

test('three concurrent workers keep each aggregate in order through failures', async () => {
  const numbers = Array.from({ length: 600 }, (_, n) => n);
  const events = numbers.map((n) => ({ ...inLine(`${n}`, n), aggregateId: `${n % 30}` }));
  await database.append(...events.toReversed());
  const delivered = [];
  const failedOnce = new Set();
  const onSend = (id) => {
    if (id % 7 === 0 && !failedOnce.has(id))
      return (failedOnce.add(id), Promise.reject(new Error('refused')));
    return delivered.push(Number(id));
  };
  for (const concurrency of [1, 3, 8]) {
    (await open({ onSend, settings: { concurrency, batchSize: 8 } })).outbox.startPolling();
  }
  await eventually('every event', () => delivered.length >= events.length);
  const byAggregate = (list) => list.toSorted((a, b) => (a % 30) - (b % 30));
  expect(byAggregate(delivered)).toEqual(byAggregate(numbers));
});

test.each([
  ['PUBLISHED', 1],
  ['FAILED', 2],
  ['DEAD', 1],
])(
  'a mark to %s that commits but loses its reply is an error, with no report',
  async (status, maxAttempts) => {
    await database.append(anEvent('a'));
    const url = new URL(database.url);
    const proxy = await FaultProxy.start({ host: url.hostname, port: Number(url.port || 5432) });
    try {
      url.host = `${proxy.host}:${proxy.port}`;
      const onSend = () => {
        proxy.dropReplies();
        if (status !== 'PUBLISHED') throw new Error('refused');
      };
      const { outbox, logger } = await open({ databaseUrl: url.href, onSend, settings: { maxAttempts } });
      const pass = outbox.runOnce().catch((error) => error);
      await reaches('a', status);
      proxy.cut();
      expect(await pass).toMatchObject({ name: 'OutboxStoreError' });
      expect(logger.error).not.toHaveBeenCalled();
    } finally {
      await proxy.close();
    }
  },
);
