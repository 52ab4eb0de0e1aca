import { anEvent } from '../../test-support/outbox-events';
import { createRelay } from './relay';

const refusal = new Error('the broker refused');
const storeDown = new Error('the store is down');
const nextTurn = () => new Promise((resolve) => setImmediate(resolve));

/** A relay over the claims a, b and c, with a trace of what it did. `script` replaces single steps. */
function relayWith(script = {}, { attemptCount = 1, eventOf = anEvent, ...overrides } = {}) {
  const trace = [];
  const reports = [];
  const step = async (name) => {
    trace.push(name);
    return (script[name] ?? (() => true))();
  };
  const write = (name) => (claim) => step(`${name} ${claim.event.eventId}`);
  const { runOnce } = createRelay({
    store: {
      claim: async () => ['a', 'b', 'c'].map((id) => ({ event: eventOf(id), attemptCount, token: id })),
      release: (claims) => step(`release ${claims.map((claim) => claim.token).join('')}`),
      renew: write('renew'),
      markPublished: write('published'),
      markFailed: write('failed'),
      markDead: write('dead'),
    },
    publisher: { publish: (event) => step(`send ${event.eventId}`) },
    reporter: { report: (report) => (reports.push(report), step(`report ${report.eventId}`)) },
    clock: { now: () => new Date(0) },
    backoff: (attempt) => attempt * 1000,
    maxAttempts: 3,
    batchSize: 3,
    inFlightTimeoutMs: 1000,
    concurrency: 1,
    ...overrides,
  });
  const outcomes = async (options) =>
    (await runOnce(options)).outcomes.map((o) => `${o.eventId} ${o.outcome}`);
  return { outcomes, trace, reports };
}

test('publishes a batch, and renews each claim that had to wait', async () => {
  const { outcomes, trace } = relayWith();
  expect(await outcomes()).toEqual(['a PUBLISHED', 'b PUBLISHED', 'c PUBLISHED']);
  expect(trace.join()).toBe('send a,published a,renew b,send b,published b,renew c,send c,published c');
});

test('a failed mark after a send is thrown, unreported, and the unsent claims go back', async () => {
  const { outcomes, trace } = relayWith({
    'published a': () => Promise.reject(storeDown),
    'release bc': () => Promise.reject(new Error('still down')),
  });
  await expect(outcomes()).rejects.toBe(storeDown);
  expect(trace).toEqual(['send a', 'published a', 'release bc']);
});

describe.each([
  ['failed', 2, { code: 'OUTBOX_PUBLISH_FAILED', nextAttemptAt: '1970-01-01T00:00:02.000Z' }],
  ['dead', 3, { code: 'OUTBOX_DEAD_LETTER', nextAttemptAt: null }],
  ['dead', 4, { code: 'OUTBOX_DEAD_LETTER', nextAttemptAt: null }],
])('a send that throws, marked %s on attempt %d', (mark, attemptCount, fields) => {
  const failing = (script, overrides) =>
    relayWith({ 'send a': () => Promise.reject(refusal), ...script }, { attemptCount, ...overrides });
  const all = [`a ${mark.toUpperCase()}`, 'b PUBLISHED', 'c PUBLISHED'];

  test('is reported once, after the mark has resolved', async () => {
    const relay = failing({ [`${mark} a`]: () => nextTurn().then(() => relay.trace.push('commit')) });
    expect(await relay.outcomes()).toEqual(all);
    expect(relay.trace.slice(0, 4)).toEqual(['send a', `${mark} a`, 'commit', 'report a']);
    expect(relay.reports).toEqual([expect.objectContaining({ ...fields, attemptCount, cause: refusal })]);
  });

  test('is not reported when the mark fails', async () => {
    const { outcomes, reports } = failing({ [`${mark} a`]: () => Promise.reject(storeDown) });
    await expect(outcomes()).rejects.toBe(storeDown);
    expect(reports).toEqual([]);
  });

  test('has no report and no outcome when the claim was taken over', async () => {
    const { outcomes, reports } = failing({ [`${mark} a`]: () => false });
    expect(await outcomes()).toEqual(all.slice(1));
    expect(reports).toEqual([]);
  });

  test('keeps its outcome when the reporter throws or rejects', async () => {
    const throwing = () => {
      throw new Error('no');
    };
    for (const report of [throwing, async () => throwing()]) {
      expect(await failing({}, { reporter: { report } }).outcomes()).toEqual(all);
    }
  });
});

test('no send starts on a claim that was taken over', async () => {
  const { outcomes, trace } = relayWith({ 'renew b': () => false, 'published a': () => false });
  expect(await outcomes()).toEqual(['c PUBLISHED']);
  expect(trace).not.toContain('send b');
});

test('a claim whose reply was slow is renewed before the first send', async () => {
  let time = 0;
  const { outcomes, trace } = relayWith({}, { clock: { now: () => new Date((time += 500)) } });
  await outcomes();
  expect(trace[0]).toBe('renew a');
});

test('a store error waits for the other open sends, whose outcomes are still heard', async () => {
  const heard = [];
  const script = { 'published a': () => Promise.reject(storeDown), 'send b': nextTurn };
  const { outcomes, trace } = relayWith(script, { concurrency: 2 });
  await expect(outcomes({ onOutcome: (outcome) => heard.push(outcome) })).rejects.toBe(storeDown);
  expect(trace).toEqual(['send a', 'send b', 'published a', 'published b', 'release c']);
  expect(heard).toEqual([{ eventId: 'b', outcome: 'PUBLISHED' }]);
});

test('an abort finishes the open send and releases the rest', async () => {
  const stopping = new AbortController();
  const { outcomes, trace } = relayWith({ 'send a': () => stopping.abort() });
  expect(await outcomes({ signal: stopping.signal })).toEqual(['a PUBLISHED']);
  expect(trace.at(-1)).toBe('release bc');
});

test.each([
  ['is published', {}, 'published a'],
  ['fails', { 'send a': () => nextTurn().then(() => Promise.reject(refusal)) }, 'report a'],
])('an event waits for a tie of its own aggregate that %s, and for no other', async (_, script, end) => {
  const eventOf = (id) => anEvent(id, id === 'c' ? {} : { aggregateId: 'shared' });
  const { outcomes, trace } = relayWith({ 'send a': nextTurn, ...script }, { eventOf, concurrency: 3 });
  await outcomes();
  expect(trace.slice(0, 3)).toEqual(['send a', 'send c', 'published c']);
  expect(trace.slice(-4)).toEqual([end, 'renew b', 'send b', 'published b']);
});

describe('a run of one aggregate', () => {
  /** `stored` says what becomes of each request. */
  function running(stored, script) {
    const relay = relayWith(script, {
      eventOf: (id) => anEvent(id, { aggregateId: 'shared' }),
      concurrency: 3,
      publisher: {
        publish: Object.assign(async ({ eventId }) => void relay.trace.push(`send ${eventId}`), {
          async inOrder(run) {
            relay.trace.push(`send ${run.map(({ eventId }) => eventId).join('')}`);
            return stored.shift() ?? Promise.reject(refusal);
          },
        }),
      },
    });
    return relay;
  }

  test('is marked as far as it was stored, and the rest is renewed and sent next', async () => {
    const { outcomes, trace } = running([1, 2]);
    expect(await outcomes({ inRuns: true })).toEqual(['a PUBLISHED', 'b PUBLISHED', 'c PUBLISHED']);
    expect(trace.join()).toBe('send abc,published a,renew b,renew c,send bc,published b,published c');
  });

  test.each([
    ['a send fails', [1], {}, 'renew b,renew c,send bc,failed b,report b,release c'],
    ['a claim was taken over', [1], { 'renew b': () => false }, 'renew b,renew c,release c'],
    ['a mark finds its claim gone', [1], { 'published a': () => false }, 'release bc'],
  ])('goes back, unsent, behind an event for which %s', async (_, stored, script, rest) => {
    const { outcomes, trace } = running(stored, script);
    await outcomes({ inRuns: true });
    expect(trace.join()).toBe(`send abc,published a,${rest}`);
  });

  test('is not made by a pass that does not ask for it', async () => {
    const { outcomes, trace } = running([3]);
    await outcomes();
    expect(trace.filter((step) => step.startsWith('send'))).toEqual(['send a', 'send b', 'send c']);
  });
});
