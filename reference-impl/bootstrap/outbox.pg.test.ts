import { at, deferred, eventually, FaultProxy, useOutboxDatabase } from '../../test-support/outbox-database';
import { anEvent, inLine } from '../../test-support/outbox-events';
import { createNatsBroker } from '../brokers/nats-broker';
import { createRabbitmqBroker } from '../brokers/rabbitmq-broker';
import { messageBytes } from '../core/envelope';
import { appendEvents } from '../postgres/append';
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

test("an outbox that lies behind the search path's first schema is refused, with both ways out", async () => {
  await database.pool.query('CREATE SCHEMA billing');
  await database.append(anEvent('a'));
  const sentOn = async (searchPath) => {
    const url = new URL(database.url);
    url.searchParams.set('options', `-c search_path=${searchPath}`);
    const { outbox, sent } = await open({ databaseUrl: url.href });
    return (await outbox.runOnce(), sent);
  };
  await expect(sentOn('billing,public')).rejects.toThrow(/put "public" first.*put "billing" alone/);
  expect([await sentOn('billing'), await sentOn('public,billing')]).toEqual([[], ['a']]);
});

test.each(['startPolling', 'runOnce'])('close waits for the send that %s has open', async (method) => {
  await database.append(anEvent('a'), anEvent('b'));
  const held = deferred();
  const first = await open({ onSend: () => held.promise, settings: { concurrency: 1 } });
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

test.each(['', undefined])(
  'with the broker setting %j, passes only warn and events keep their attempts',
  async (selectedBroker) => {
    await database.append(anEvent('a'));
    const { outbox, logger } = await open({ selectedBroker });
    expect(await outbox.runOnce()).toEqual({ outcomes: [] });
    outbox.startPolling();
    await outbox.close();
    expect(logger.warn).toHaveBeenCalledTimes(1);
    expect(await database.row('a')).toMatchObject({ status: 'PENDING', attempt_count: 0 });
  },
);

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

test('a broker that is given with no setting is used', async () => {
  await database.append(anEvent('a'));
  expect(await (await open()).outbox.runOnce()).toEqual({
    outcomes: [{ eventId: 'a', outcome: 'PUBLISHED' }],
  });
});

test('by default, an event whose send fails is not overtaken by the next of its append', async () => {
  await database.append(inLine('z', 1), inLine('a', 1));
  const { outbox, sent } = await open({
    onSend: () => sent.length < 3 && Promise.reject(new Error('refused')),
  });
  outbox.startPolling();
  await reaches('a', 'PUBLISHED');
  expect(sent).toEqual(['z', 'z', 'z', 'a']);
});

test('a payload that the broker quotes reaches neither the log nor the row', async () => {
  const payload = '{"card":"4111 1111 1111 1111","name":"Zoë"}';
  await database.append(anEvent('a', { payload }));
  const cause = new Error('bad number 4111 1111 1111 1111');
  const onSend = () => Promise.reject(new Error(`invalid ${JSON.stringify(payload)}`, { cause }));
  const { outbox, logger } = await open({ onSend });
  await outbox.runOnce();
  expect((await database.row('a')).last_error).toMatch(/invalid "\[withheld\]"\n.*bad number \[withheld\]$/);
  expect(JSON.stringify(logger.error.mock.calls)).not.toMatch(/1111 1|Zoë/);
});

test.each([
  [createNatsBroker({}), { eventType: 'Placed ' }, 'drop the spaces'],
  [createNatsBroker({}), { correlationId: 'a\nb' }, 'header'],
  [createNatsBroker({}), { aggregateId: 'x'.repeat(50_000) }, 'the broker takes 60000'],
  [createRabbitmqBroker({}), { correlationId: 'x'.repeat(70_000) }, 'the broker takes 60000'],
])('append refuses headers that the broker never takes (%#)', async (broker, fields, cause) => {
  const { outbox } = await open({ broker });
  const client = await database.pool.connect();
  await client.query('BEGIN');
  await outbox.append(client, [anEvent('a')]);
  await expect(
    outbox.append(client, [anEvent('b', fields)]).finally(() => client.release(true)),
  ).rejects.toThrow(cause);
});

test('with timestamp ordering, aggregates are sent side by side, and ties within one in the order of their append', async () => {
  await database.append(inLine('a', 1), inLine('b', 1), anEvent('c'), anEvent('d'));
  const held = deferred();
  const { outbox, sent } = await open({ onSend: () => held.promise, settings: { ordering: 'timestamp' } });
  const pass = outbox.runOnce();
  await eventually('the sends', () => sent.length > 0);
  expect(sent).toEqual(['c', 'd', 'a']);
  held.resolve();
  await pass;
  expect(sent).toEqual(['c', 'd', 'a', 'b']);
});

describe('with a broker that stores runs', () => {
  async function requestsOf(
    { inOrder, wrap = (broker) => broker, ...options } = {},
    start = (outbox) => outbox.startPolling(),
  ) {
    await database.append(inLine('a', 1), inLine('b', 2), inLine('c', 3));
    const requests = [];
    const store = async (run) => (
      requests.push(run.map(({ headers }) => headers.event_id).join('')),
      run.length
    );
    const send = Object.assign((message) => store([message]), { inOrder: inOrder ?? store });
    const { outbox } = await open({ broker: wrap({ brokerId: 'test', send }), ...options });
    await start(outbox);
    await reaches('c', 'PUBLISHED');
    return requests;
  }

  test('the running relay sends an aggregate at once', async () => {
    expect(await requestsOf()).toEqual(['abc']);
  });

  test('no more are open than concurrency allows', async () => {
    expect(await requestsOf({ settings: { concurrency: 2 } })).toEqual(['ab', 'c']);
  });

  test('runOnce moves it by one event', async () => {
    const thrice = async (outbox) => [await outbox.runOnce(), await outbox.runOnce(), await outbox.runOnce()];
    expect(await requestsOf({}, thrice)).toEqual(['a', 'b', 'c']);
  });

  test("no event goes around a user's wrapper of send", async () => {
    const wrap = (broker) => ({ ...broker, send: (message) => broker.send(message) });
    expect(await requestsOf({ wrap })).toEqual(['a', 'b', 'c']);
  });

  test('an answer that is no count marks nothing', async () => {
    expect(await requestsOf({ inOrder: async () => undefined })).toEqual(['a', 'b', 'c']);
  });

  test('an event for which topicFor throws fails alone', async () => {
    const topicFor = ({ eventId }) => (eventId === 'b' ? JSON.parse('') : 'topic');
    expect(await requestsOf({ topicFor, settings: { maxAttempts: 1 } })).toEqual(['a', 'c']);
    expect((await database.row('b')).status).toBe('DEAD');
  });
});

describe('sizes', () => {
  /** An event whose message has exactly this many bytes. */
  function sized(id, bytes, overrides) {
    const padding = 'x'.repeat(bytes - messageBytes(anEvent(id, { ...overrides, payload: '"é"' })));
    return anEvent(id, { ...overrides, payload: `"é${padding}"` });
  }

  async function store(...events) {
    const client = await database.pool.connect();
    await client.query('BEGIN');
    await appendEvents(client, events, { maxEventBytes: 2 ** 28 });
    await client.query('COMMIT').finally(() => client.release());
  }

  test('append takes an event at the limit, and refuses a larger one before it touches the transaction', async () => {
    const { outbox, sent } = await open({ settings: { maxBatchBytes: 1000 } });
    const client = await database.pool.connect();
    await client.query('BEGIN');
    const refused = await outbox.append(client, [anEvent('a'), sized('b', 1001)]).catch(String);
    await outbox.append(client, [sized('c', 1000)]);
    await client.query('COMMIT').finally(() => client.release());
    await outbox.runOnce();
    expect([refused, sent]).toEqual([
      expect.stringContaining('1001 bytes as a message, and maxEventBytes allows 1000'),
      ['c'],
    ]);
    await expect(database.append(sized('d', 1_000_001))).rejects.toThrow('allows 1000000');
  });

  test('a list that takes several statements keeps its order', async () => {
    await store(...['c', 'a', 'b'].map((id) => sized(id, 3_000_000)));
    const { rows } = await database.pool.query('SELECT event_id FROM outbox_event ORDER BY sequence');
    expect(rows.map((row) => row.event_id)).toEqual(['c', 'a', 'b']);
  });

  test('a batch ends at maxBatchBytes, and the rest keep their attempts', async () => {
    await database.append(sized('a', 4000), sized('b', 6000), sized('c', 2000), sized('d', 9000));
    const { outbox, sent } = await open({ settings: { maxBatchBytes: 10_000 } });
    await outbox.runOnce();
    expect(sent).toEqual(['a', 'b']);
    expect(await database.row('c')).toMatchObject({ status: 'PENDING', attempt_count: 0 });
  });

  test('a long queue of large events starves no other aggregate', async () => {
    const queue = Array.from({ length: 60 }, (_, n) => sized(`${n}`, 900, inLine(`${n}`, n)));
    const others = ['a', 'b', 'c'].map((id) => sized(id, 900, { occurredAt: '2025-02-01T00:00:00Z' }));
    await database.append(...queue, ...others);
    const { outbox, sent } = await open({ settings: { maxBatchBytes: 1000, batchSize: 10 } });
    for (let pass = 0; pass < 12; pass++) await outbox.runOnce();
    expect([sent.length, sent]).toEqual([12, expect.arrayContaining(['a', 'b', 'c'])]);
  });

  test('a stored row that is larger than a batch goes alone', async () => {
    await store(sized('a', 2 ** 24), anEvent('b'));
    const { outbox, sent } = await open();
    expect([(await outbox.runOnce()).outcomes, sent]).toEqual([
      [{ eventId: 'a', outcome: 'PUBLISHED' }],
      ['a'],
    ]);
  });

  test('a stored row that is too large to read uses its attempts, and can be redriven', async () => {
    await store(sized('a', 2 ** 25 + 1000), anEvent('b'));
    const small = await open({ settings: { maxAttempts: 2 } });
    small.outbox.startPolling();
    await reaches('a', 'DEAD');
    await reaches('b', 'PUBLISHED');
    await small.outbox.close();
    expect([small.sent, small.logger.error.mock.calls.length]).toEqual([['b'], 2]);
    expect((await database.row('a')).last_error).toContain('more than 33554432 bytes. Raise maxBatchBytes');

    const large = await open({ settings: { maxBatchBytes: 2 ** 26 } });
    await large.outbox.redrive(['a']);
    await large.outbox.runOnce();
    expect(large.sent).toEqual(['a']);
  });
});

describe('with rows in every state', () => {
  const clock = { now: () => at(100) };
  const fill = (status, rows, time) =>
    database.pool.query(
      `INSERT INTO outbox_event (event_id, event_type, aggregate_type, aggregate_id, correlation_id, idempotency_key,
                                 payload, status, occurred_at, finished_at, next_attempt_at)
       SELECT gen_random_uuid(), 't', 'order', 'one', 'c', 'k', '{}', $1, $3, $3, '2999-01-01' FROM generate_series(1, $2)`,
      [status, rows, time],
    );
  const count = (where = 'true') =>
    database.control.number(`SELECT count(*) FROM outbox_event WHERE ${where}`);

  beforeEach(async () => {
    await fill('PUBLISHED', 2500, at(0));
    await fill('PUBLISHED', 5, at(60));
    await fill('DEAD', 4, at(0));
    await fill('FAILED', 3, at(10));
    await fill('IN_FLIGHT', 2, at(20));
    await fill('PENDING', 1, at(30));
  });

  test('backlog counts what is unfinished, and gives the age of the oldest', async () => {
    const { outbox } = await open({ clock });
    expect(await outbox.backlog()).toEqual({ size: 6, oldestAgeMs: 90_000, dead: 4 });
    await database.pool.query('DELETE FROM outbox_event');
    expect(await outbox.backlog()).toEqual({ size: 0, oldestAgeMs: 0, dead: 0 });
  });

  test('nothing is deleted unless retention is asked for', async () => {
    const { outbox } = await open({ clock });
    await new Promise((onPass) => outbox.startPolling({ onPass }));
    await expect(outbox.prune()).rejects.toThrow('retentionMs');
    await outbox.close();
    expect(await count()).toBe(2515);
  });

  test('prune deletes only what was published long enough ago, and steps over a locked row', async () => {
    const { outbox } = await open({ clock, settings: { retentionMs: 40_000 } });
    const client = await database.pool.connect();
    await client.query(
      `BEGIN; SELECT FROM outbox_event WHERE status = 'PUBLISHED' ORDER BY finished_at LIMIT 1 FOR UPDATE`,
    );
    const deleted = await outbox.prune();
    await client.query('COMMIT').finally(() => client.release());
    expect([deleted, await outbox.prune(), await count(), await count(`status = 'PUBLISHED'`)]).toEqual([
      2499, 1, 15, 5,
    ]);
  });

  test('close waits for one step of at most a thousand rows, and no more', async () => {
    const { outbox } = await open({ clock, settings: { retentionMs: 1 } });
    const [deleted] = await Promise.all([outbox.prune(), outbox.close()]);
    expect(deleted).toBeGreaterThan(900);
    expect(deleted).toBeLessThanOrEqual(1000);
  });

  test('polling prunes, and tries again after an error that it logs', async () => {
    await database.pool.query(
      `CREATE TABLE audit (id text REFERENCES outbox_event); INSERT INTO audit SELECT event_id FROM outbox_event`,
    );
    const { outbox, logger } = await open({ clock, settings: { retentionMs: 1 } });
    await new Promise((onError) => outbox.startPolling({ onError }));
    expect(logger.error.mock.calls[0][0].stack_trace).toMatch(/could not prune.*23503/);
    await database.pool.query('DROP TABLE audit');
    await eventually('the published rows to go', async () => (await count()) === 10);
  });
});
