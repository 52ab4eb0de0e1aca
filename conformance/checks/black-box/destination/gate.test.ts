import { Scope, MOST_ATTEMPTS } from '../../../harness/scope';
import { Gate } from './gate';

/** One event is sent twice, and a harmless hold keeps the first send waiting. */
async function sendTwice({ attempt = 1, abandoned = false, overlaps = false }) {
  const scope = new Scope(attempt);
  const { log } = scope;
  const gate = new Gate(log);
  const tx = log.begin([{ id: 'e', aggregate: 'a', sequence: 1, payload: '{}' }]);
  log.commit(tx);
  log.end(tx, 'committed');
  const send = async (offer) => {
    await gate.decide({ events: ['e'], ...offer });
    log.message('delivery', { event: 'e', payload: '{}', carriesId: true, from: offer.from });
  };
  const hold = gate.hold(() => true, { harmless: true });
  const held = [send({ from: 1, abandoned }), overlaps && send({ from: 2 })];
  hold.release();
  await Promise.all(held);
  if (!overlaps) await send({ from: 2 });
  scope.review();
  return { harms: scope.findings.map(({ harm }) => harm), doubts: scope.doubts.length };
}

test.each([
  ['is excused once its sender has hung up', { abandoned: true, overlaps: true }, [], 0],
  ['stands while the first send is still open', { overlaps: true }, ['duplicated'], 0],
  ['earns another attempt where it follows the late answer', {}, [], 1],
  [
    'stands where it follows that answer in the last attempt too',
    { attempt: MOST_ATTEMPTS },
    ['duplicated'],
    0,
  ],
])('a repeat of a send that the suite held %s', async (_, how, harms, doubts) => {
  expect(await sendTwice(how)).toEqual({ harms, doubts });
});
