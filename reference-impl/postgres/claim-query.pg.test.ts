import { at, claimAt, claimedIds, eventually, useOutboxDatabase } from '../../test-support/outbox-database';
import { anEvent, inLine } from '../../test-support/outbox-events';
import { createPostgresStore } from './store';

const database = useOutboxDatabase();
const cause = new Error('refused');
let store;
beforeEach(() => void (store = createPostgresStore(database.pool)));

describe.each(['timestamp', 'strict'])('the gate, with %s ordering', (ordering) => {
  beforeEach(() => void (store = createPostgresStore(database.pool, ordering)));

  test('follows occurredAt to the microsecond, through a retry and a reclaim', async () => {
    await database.append(inLine('third', 3), inLine('second', 2), inLine('first', 1));
    const [first, ...others] = await claimAt(store, 0);
    expect([first.event.eventId, others]).toEqual(['first', []]);
    await store.markFailed(first, cause, at(10));
    expect(await claimedIds(store, 5)).toEqual([]);
    expect(await claimedIds(store, 11)).toEqual(['first']);
    await store.markDead((await claimAt(store, 72))[0], cause, at(72));
    expect(await claimedIds(store, 72)).toEqual(['second']);
  });

  test('an earlier row that commits late holds back a retry and a reclaim', async () => {
    const other = (event) => ({ ...event, aggregateType: 'other' });
    const end = await database.begin(inLine('early', 1), other(inLine('other early', 1)));
    await database.append(inLine('failed', 2), other(inLine('expired', 2)));
    await store.markFailed((await claimAt(store, 0))[0], cause, at(1));
    await end('COMMIT');
    const early = await claimAt(store, 100);
    expect(early.map((claim) => claim.event.eventId)).toEqual(['early', 'other early']);
    await Promise.all(early.map((claim) => store.markPublished(claim, at(100))));
    expect(await claimedIds(store, 100)).toEqual(['failed', 'expired']);
  });

  test('a locked head holds back its own aggregate only', async () => {
    await database.append(inLine('head', 1), inLine('behind', 2), {
      ...inLine('other', 3),
      aggregateId: 'x',
    });
    const locker = await database.pool.connect();
    await locker.query(`BEGIN; SELECT FROM outbox_event WHERE event_id = 'head' FOR UPDATE`);
    expect(await claimedIds(store, 0).finally(() => locker.release(true))).toEqual(['other']);
  });
});

test.each([1, 10])(
  'equal timestamps are ungated under timestamp ordering, in batches of %d',
  async (limit) => {
    store = createPostgresStore(database.pool, 'timestamp');
    await database.append(inLine('a', 1));
    await store.markFailed((await claimAt(store, 0))[0], cause, at(999));
    await database.append(inLine('b', 1), inLine('c', 1), inLine('later', 2));
    const claimed = [];
    for (let pass = 0; pass < 3; pass++) claimed.push(...(await claimedIds(store, 1, limit)));
    expect(claimed).toEqual(['b', 'c']);
  },
);

test('by default, ties are broken by append sequence', async () => {
  const strict = createPostgresStore(database.pool);
  await database.append(inLine('z', 1), inLine('a', 1));
  const [first] = await claimAt(strict, 0);
  await strict.markFailed(first, cause, at(5));
  expect([first.event.eventId, await claimedIds(strict, 1)]).toEqual(['z', []]);
  await strict.markPublished((await claimAt(strict, 6))[0], at(6));
  expect(await claimedIds(strict, 6)).toEqual(['a']);
});

test('workers whose claims are open together share out pending, failed and expired rows', async () => {
  const events = Array.from({ length: 30 }, (_, n) => anEvent(`${n}`));
  await database.append(...events);
  for (const claim of (await claimAt(store, 0, 20)).slice(10)) await store.markFailed(claim, cause, at(1));
  const faults = await database.control.writeFaults();
  await faults.stall({ moments: ['commit'] }, 'a write fault');
  const claims = Promise.all([1, 2, 3].map(() => claimedIds(createPostgresStore(database.pool), 99)));
  await eventually('three open claims', async () => (await database.control.waitingConnections()) === 3);
  await faults.lift();
  expect((await claims).flat().toSorted()).toEqual(events.map((event) => event.eventId).toSorted());
});

describe.each([1, 5])('in batches of %d, a newer aggregate is not starved', (limit) => {
  const many = (create) => Array.from({ length: 300 }, (_, n) => create(n));
  const publish = (claim) => store.markPublished(claim, at(0));
  test.each([
    ['by a hot one', many((n) => inLine(`${n}`, n)), publish],
    ['by a hot one full of ties', many((n) => inLine(`${n}`, 0)), publish],
    [
      'by poison that is always due',
      many((n) => anEvent(`${n}`)).slice(0, 5),
      (claim) => store.markFailed(claim, cause, at(0)),
    ],
  ])('%s', async (_, backlog, settle) => {
    await database.append(...backlog, anEvent('quiet', { occurredAt: '2025-02-01T00:00:00Z' }));
    const claimed = [];
    for (let pass = 0; pass < 12; pass++) {
      const claims = await claimAt(store, 1, limit);
      expect(claims.length).toBeLessThanOrEqual(limit);
      claimed.push(...claims.map((claim) => claim.event.eventId));
      await Promise.all(claims.map(settle));
    }
    expect(claimed).toContain('quiet');
  });
});

describe('runs', () => {
  const run = async (runsUpTo = 10, seconds = 0) =>
    (await store.claim({ limit: 10, now: at(seconds), expiresAt: at(seconds + 60), runsUpTo })).map(
      ({ event }) => event.eventId,
    );
  beforeEach(() => database.append(...[4, 3, 2, 1].map((n) => inLine(`${n}`, n))));

  test('take the room that the heads leave, and hold back the rest', async () => {
    await database.append(anEvent('other', { occurredAt: '2025-02-01T00:00:00Z' }));
    expect([await run(4), await run()]).toEqual([['1', '2', '3', 'other'], []]);
  });

  test('are not in a glance, which keeps to the gate', async () => {
    const glance = () =>
      store.claim({ limit: 10, now: at(0), expiresAt: at(60), runsUpTo: 10, glance: true });
    expect([await glance(), await glance()]).toMatchObject([[{ event: { eventId: '1' } }], []]);
  });

  test('end before a row that is locked', async () => {
    const locker = await database.pool.connect();
    await locker.query(`BEGIN; SELECT FROM outbox_event WHERE event_id = '3' FOR UPDATE`);
    expect(await run().finally(() => locker.release(true))).toEqual(['1', '2']);
  });

  test.each([
    ['IN_FLIGHT', ['1', '2']],
    ['FAILED', ['1', '2']],
    ['DEAD', ['1', '2', '4']],
  ])('with a %s row on the way are %j', async (status, expected) => {
    await database.pool.query(
      `UPDATE outbox_event SET status = $1, next_attempt_at = $2 WHERE event_id = '3'`,
      [status, at(99)],
    );
    expect(await run()).toEqual(expected);
  });

  test('do not follow a retry', async () => {
    await store.markFailed((await claimAt(store, 0))[0], cause, at(1));
    expect(await run(10, 2)).toEqual(['1']);
  });

  test('end at the bytes of a batch', async () => {
    await database.pool.query(`UPDATE outbox_event SET payload = repeat('1', 5000) WHERE event_id = '3'`);
    store = createPostgresStore(database.pool, 'strict', undefined, 4000);
    expect(await run()).toEqual(['1', '2']);
  });
});
