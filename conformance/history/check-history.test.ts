import fc from 'fast-check';
import { checkHistory } from './check-history';
import { storyOf } from './describe';

const TERMS = { ordering: 'aggregate', orderWithinTransaction: false, poison: 'dead-letter' };

/** An event's aggregate is the letter of its id, and `!` and `?` mark poison and probes. */
const event = (id) => ({
  id,
  aggregate: id[0],
  payload: `{${id}}`,
  role: { '!': 'poison', '?': 'probe' }[id.at(-1)],
});
const begin = (tx, ...ids) => ({ type: 'begin', tx, events: ids.map(event) });
const end = (tx, result = 'committed') => [
  ...(result === 'rolled-back' ? [] : [{ type: 'commit', tx }]),
  { type: 'end', tx, result },
];
const committed = (tx, ...ids) => [begin(tx, ...ids), end(tx)];
const got = (id, more = {}) => ({ type: 'delivery', event: id, payload: `{${id}}`, ...more });
const deadline = { type: 'deadline', waitedMs: 5000 };
const final = { ...deadline, final: true };
const judge = (steps, terms = {}) => checkHistory(steps.flat(2), { ...TERMS, ...terms });
const kinds = (steps, terms = {}) => judge([...steps, deadline], terms).violations.map(({ kind }) => kind);

const two = [...committed(1, 'a1'), ...committed(2, 'a2')];

test.each([
  ['a replay of old events', [...two, got('a1'), got('a2'), got('a1')], {}],
  [
    'a delivery between the commit and its confirmation',
    [begin(1, 'a1'), end(1)[0], got('a1'), end(1)[1]],
    {},
  ],
  ['an unknown commit that arrives', [begin(1, 'a1'), end(1, 'unknown'), got('a1')], {}],
  ['an unknown commit that does not', [begin(1, 'a1'), end(1, 'unknown')], {}],
  [
    'an unknown commit that is overtaken',
    [begin(1, 'a1'), end(1, 'unknown'), committed(2, 'a2'), got('a2'), got('a1')],
    {},
  ],
  [
    'overlapping transactions in either order',
    [begin(1, 'a1'), begin(2, 'a2'), end(1), end(2), got('a2'), got('a1')],
    {},
  ],
  ['any order when none is promised', [...two, got('a2'), got('a1')], { ordering: 'none' }],
  ['aggregates that overtake each other', [committed(1, 'a1'), committed(2, 'b1'), got('b1'), got('a1')], {}],
  ["any order of one transaction's events", [committed(1, 'a1', 'a2'), got('a2'), got('a1')], {}],
  [
    'the retry of a transaction that rolled back',
    [begin(1, 'a1'), end(1, 'rolled-back'), committed(2, 'a1'), got('a1')],
    {},
  ],
  ['a probe that never arrives', [committed(1, 'a1?')], {}],
  ['a follower of a dead letter', [committed(1, 'a1!'), committed(2, 'a2'), got('a2')], {}],
  ['a blocked aggregate', [committed(1, 'a1!'), committed(2, 'a2')], { poison: 'blocks-aggregate' }],
  ['a relay that never carries ids', [committed(1, 'a1'), got('a1', { carriesId: false })], {}],
])('allows %s', (_, steps, terms) => expect(kinds(steps, terms)).toEqual([]));

test.each([
  ['missing', [...two, got('a2')], {}],
  ['missing', [begin(1, 'a1'), end(1, 'rolled-back'), committed(2, 'a1')], {}],
  ['rolled-back', [begin(1, 'a1'), end(1, 'rolled-back'), got('a1'), committed(2, 'a1')], {}],
  ['missing', [committed(1, 'a1'), got('a1', { type: 'refusal' })], {}],
  ['missing', [committed(1, 'a1!'), committed(2, 'a2')], {}],
  ['missing', [committed(1, 'a1!'), committed(2, 'b1')], { poison: 'blocks-aggregate' }],
  ['missing', [committed(1, 'a1!')], { poison: 'blocks-all' }],
  ['rolled-back', [begin(1, 'a1'), end(1, 'rolled-back'), got('a1')], {}],
  ['rolled-back', [begin(1, 'a1'), got('a1', { type: 'refusal' }), end(1, 'rolled-back')], {}],
  ['uncommitted', [begin(1, 'a1'), got('a1'), end(1)], {}],
  ['invented', [got('a1')], {}],
  ['invented', [got(undefined)], {}],
  ['changed', [committed(1, 'a1'), got('a1'), got('a1', { payload: '{}' })], {}],
  ['changed', [...two, got('a1', { carriesId: false }), got('a2', { carriesId: true })], {}],
  ['out-of-order', [...two, got('a2'), got('a1'), got('a2')], {}],
  ['out-of-order', [...two, got('a1', { partition: 0 }), got('a2', { partition: 1 })], {}],
  ['out-of-order', [committed(1, 'a1'), committed(2, 'b1'), got('b1'), got('a1')], { ordering: 'global' }],
  ['out-of-order', [committed(1, 'a1', 'a2'), got('a2'), got('a1')], { orderWithinTransaction: true }],
  ['out-of-order', [committed(1, 'a1!'), committed(2, 'a2'), got('a2')], { poison: 'blocks-aggregate' }],
  ['duplicated', [committed(1, 'a1'), got('a1'), got('a1')], { maxDeliveries: 1 }],
])('finds %s (%#)', (kind, steps, terms) => expect(kinds(steps, terms)).toEqual([kind]));

test.each([
  [got('a1', { partition: 0 }), got('b1', { partition: 1 })],
  [got('b1', { partition: 1 }), got('a1', { partition: 0 })],
])('finds a predecessor in another partition, though a later one shares it (%#)', (...arrivals) => {
  const steps = [committed(1, 'a1', 'b1'), committed(2, 'c1'), arrivals];
  const follower = got('c1', { partition: arrivals[1].partition });
  expect(kinds([...steps, follower], { ordering: 'global' })).toEqual(['out-of-order']);
});

test.each([
  ['stalled', /no send of it was seen$/, [deadline]],
  ['stalled', /it arrived later/, [deadline, got('a1'), final]],
  ['lost', /no send of it was seen$/, [deadline, final]],
  [
    'lost',
    /ever acknowledged, yet it was marked.*publisher confirms/,
    [got('a1', { type: 'refusal' }), final],
  ],
  ['lost', /gave it up after 3 tries/, [Array(3).fill(got('a1', { type: 'refusal' })), final]],
  [
    'lost',
    /ever acknowledged, yet it was marked/,
    [
      Array(3)
        .fill([{ type: 'fault', text: 'a refused mark', repeats: 1 }, got('a1', { type: 'refusal' })])
        .flat(),
      final,
    ],
  ],
  ['lost', /no send of it was seen$/, [got('a1'), { type: 'recount' }, final]],
])('a missing event is %s, and the finding says why (%#)', (harm, words, after) => {
  const [{ example }] = judge([committed(1, 'a1'), ...after], { broker: 'rabbitmq' }).violations;
  expect([example.harm, `${example.observed}${example.fix ?? ''}`]).toEqual([
    harm,
    expect.stringMatching(words),
  ]);
});

const fault = (more) => ({ type: 'fault', lane: 'relay 1', text: 'is killed', repeats: 1, ...more });
const stall = fault({ type: 'stall', ofOneSend: true });
const [a, sent] = [got('a1'), committed(1, 'a1')];

test.each([
  ['no fault', [sent, a, a], 1, 0],
  ['a fault between two copies', [sent, a, fault(), a], 0, 0],
  ['one fault and three copies', [sent, a, fault(), a, a], 1, 0],
  ['a fault after both copies', [sent, a, a, fault()], 1, 0],
  ['a fault that lasted through them', [sent, a, a, fault({ since: 3 })], 0, 0],
  ['a fault that nothing had come through yet', [fault(), sent, a, a], 0, 0],
  ['a failed send before the event', [fault({ ofOneSend: true }), sent, a, a], 1, 0],
  ['a failed send between two copies', [sent, a, fault({ ofOneSend: true }), a], 0, 0],
  ['a fault that was over before the event', [committed(2, 'b1'), fault(), got('b1'), sent, a, a], 1, 0],
  ['a stall between two copies, which excuses nothing', [sent, a, stall, a], 0, 1],
  ['a stall before the event', [stall, sent, a, a], 1, 0],
  ['one stall and three copies', [sent, a, stall, a, a], 1, 0],
])('the duplicate budget, with %s', (_, steps, unexplained, doubtful) => {
  const { violations, doubts } = judge(steps, { duplicateBudget: true });
  expect([violations.length, doubts.length]).toEqual([unexplained, doubtful]);
});

test.each([
  ['b1 a2 a1', 'aggregate', []],
  ['a1 a2 b1 c1?', 'sequence', []],
  ['a1 a2 b1', 'aggregate', ['reordered']],
  ['a2 a1 b1', 'sequence', ['reordered']],
  ['a2 a1 c1? c1?', 'none', ['lost', 'invented']],
])("of a consumer's effects %s, with the ordering %s, finds %j", (effects, ordering, harms) => {
  const events = ['a2', 'a1', 'b1', 'c1?'].map((id) => ({ ...event(id), sequence: Number(id[1]) }));
  const steps = [{ ...begin(1), events }, end(1), effects.split(' ').map((id) => got(id)), final];
  const { violations } = judge(steps, { role: 'consumer', ordering, orderWithinTransaction: true });
  expect(violations.map(({ example }) => example.harm)).toEqual(harms);
});

test('calls nothing missing in a history that was cut short', () => {
  expect(judge([committed(1, 'a1')])).toMatchObject({ violations: [], complete: false });
  expect(judge([deadline, committed(1, 'a1')])).toMatchObject({ violations: [], complete: false });
});

test('takes a history for incomplete when a transaction has no end before the deadline', () => {
  const [began, [asked, ended]] = committed(1, 'a1');
  expect(judge([began, asked, deadline]).complete).toBe(false);
  expect(judge([began, asked, deadline, ended]).complete).toBe(false);
  expect(judge([began, asked, ended, deadline]).complete).toBe(true);
});

test('counts duplicates that are allowed', () => {
  expect(judge([...two, got('a1'), got('a1'), got('a2'), deadline]).totals).toEqual({
    committed: 2,
    rolledBack: 0,
    unknown: 0,
    deliveries: 3,
    duplicates: 1,
  });
});

test.each([
  [[begin(1, 'a1'), begin(1, 'a2')], /Entry 2 begins transaction 1 again/],
  [[begin(1, 'a1'), begin(2, 'a1')], /appends event a1 again/],
  [[end(1)], /which is not open/],
  [[begin(1, 'a1'), end(1)[1]], /no commit before it/],
])('refuses a history that contradicts itself (%#)', (steps, message) =>
  expect(() => judge(steps)).toThrow(message),
);

/** Transactions and deliveries at random moments. */
const moment = fc.nat(40);
const histories = fc
  .array(
    fc.record({
      aggregate: fc.constantFrom('a', 'b'),
      times: fc.tuple(moment, moment),
      result: fc.constantFrom('committed', 'committed', 'committed', 'rolled-back', 'unknown'),
      delays: fc.array(moment, { maxLength: 2 }),
    }),
    { maxLength: 8 },
  )
  .map((transactions) =>
    transactions
      .flatMap(({ aggregate, times: [start, length], result, delays }, tx) => [
        { when: start, step: begin(tx, aggregate + tx) },
        ...end(tx, result).map((step) => ({ when: start + length / 4, step })),
        ...delays.map((delay) => ({ when: start + length / 4 + delay, step: got(aggregate + tx) })),
      ])
      .sort((a, b) => a.when - b.when)
      .map(({ step }) => step)
      .concat(deadline),
  );

function overtakersByEveryPair(entries, ordering) {
  const events = entries.flatMap((entry, beganAt) => {
    if (entry.type !== 'begin') return [];
    const endedAt = entries.findIndex(({ type, tx }) => type === 'end' && tx === entry.tx);
    const arrivedAt = entries.findIndex((other) => other.event === entry.events[0].id);
    return arrivedAt < 0
      ? []
      : [{ ...entry.events[0], beganAt, endedAt, arrivedAt, result: entries[endedAt].result }];
  });
  const precedes = (a, b) =>
    a.result === 'committed' &&
    a.endedAt < b.beganAt &&
    (ordering === 'global' || a.aggregate === b.aggregate);
  return events.filter(
    (b) => b.result !== 'rolled-back' && events.some((a) => precedes(a, b) && a.arrivedAt > b.arrivedAt),
  ).length;
}

test('finds the overtakers that a comparison of every pair finds', () => {
  fc.assert(
    fc.property(histories, fc.constantFrom('aggregate', 'global'), (entries, ordering) => {
      const found = judge(entries, { ordering }).violations.find(({ kind }) => kind === 'out-of-order');
      expect(found?.count ?? 0).toBe(overtakersByEveryPair(entries, ordering));
    }),
    { numRuns: 2000 },
  );
});

test('gives a witness of a few entries that shows the anomaly by itself', () => {
  fc.assert(
    fc.property(histories, (entries) => {
      for (const violation of judge(entries, { maxDeliveries: 1 }).violations) {
        const part = storyOf(entries, [violation]).map((position) => entries[position]);
        expect(part.length).toBeLessThanOrEqual(7);
        expect(judge(part, { maxDeliveries: 1 }).violations.map(({ kind }) => kind)).toContain(
          violation.kind,
        );
      }
    }),
    { numRuns: 1000 },
  );
});
