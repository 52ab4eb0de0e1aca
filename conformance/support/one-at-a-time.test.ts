import { sharingNextTurn } from './one-at-a-time';
import { deferred } from './waiting';

test('callers share a turn that has not begun, and never one that has', async () => {
  const [begun, held] = [deferred(), deferred()];
  let turns = 0;
  const read = sharingNextTurn(async () => {
    const turn = ++turns;
    begun.resolve();
    await held.promise;
    if (turn === 2) throw new Error('the second');
    return turn;
  });
  const early = [read(), read()];
  await begun.promise;
  const late = Promise.allSettled([read(), read()]);
  held.resolve();

  expect(await Promise.all(early)).toEqual([1, 1]);
  expect((await late).map(({ reason }) => reason.message)).toEqual(['the second', 'the second']);
  expect(await read()).toBe(3);
});
