import { FAULT_KINDS, planRounds } from './plan';

const SIZE = { events: 500, faults: 12, writers: 4, aggregates: 25, longestFaultMs: 1000 };

test('repeats for a seed, and differs between seeds', () => {
  expect(planRounds(7, SIZE, 2)).toEqual(planRounds(7, SIZE, 2));
  expect(planRounds(7, SIZE, 2)).not.toEqual(planRounds(8, SIZE, 2));
});

test.each([0, 1, 2, 2 ** 31 - 1])(
  'has every fault, the events asked for, rollbacks and late commits (seed %d)',
  (seed) => {
    const rounds = planRounds(seed, SIZE, 2);
    const transactions = rounds.flatMap((round) => round.transactions);
    const commits = transactions.filter(({ end }) => end === 'commit');
    expect(rounds.flatMap(({ faults }) => faults.map(({ kind }) => kind)).sort()).toEqual(
      [...FAULT_KINDS, ...FAULT_KINDS].sort(),
    );
    expect(commits.flatMap(({ aggregates }) => aggregates)).toHaveLength(SIZE.events);
    expect(commits.length).toBeLessThan(transactions.length);
    expect(commits.some(({ openMs }) => openMs > 100)).toBe(true);
  },
);
