import { checkHistory } from './check-history';

const terms = {
  ordering: 'none',
  orderWithinTransaction: false,
  poison: 'blocks-all',
  duplicateBudget: true,
};
const commit = (tx, id) => [
  { type: 'begin', tx, events: [{ id, aggregate: id, payload: '' }] },
  { type: 'commit', tx },
  { type: 'end', tx, result: 'committed' },
];
const stored = (event) => ({ type: 'delivery', event, payload: '' });
const fault = (more) => ({ type: 'fault', lane: 'relay 1', text: 'is killed', repeats: 1, ...more });
const [a, b] = [stored('a'), stored('b')];

test.each([
  ['no fault', [commit(1, 'a'), a, a], 1],
  ['a fault between two copies', [commit(1, 'a'), a, fault(), a], 0],
  ['one fault and three copies', [commit(1, 'a'), a, fault(), a, a], 1],
  ['a fault after both copies', [commit(1, 'a'), a, a, fault()], 1],
  ['a fault that lasted through them', [commit(1, 'a'), a, a, fault({ since: 3 })], 0],
  ['a fault that nothing had come through yet', [fault(), commit(1, 'a'), a, a], 0],
  ['a failed send before the event', [fault({ ofOneSend: true }), commit(1, 'a'), a, a], 1],
  ['a failed send between two copies', [commit(1, 'a'), a, fault({ ofOneSend: true }), a], 0],
  ['a fault that was over before the event', [commit(1, 'b'), fault(), b, commit(2, 'a'), a, a], 1],
])('the duplicate budget, with %s', (_, steps, unexplained) => {
  const { violations } = checkHistory(
    steps.flat().map((step) => ({ at: 0, ...step })),
    terms,
  );
  expect(violations.map(({ kind }) => kind)).toEqual(Array(unexplained).fill('unexplained-duplicate'));
});
