import { setTimeout as sleep } from 'node:timers/promises';
import { startPollLoop } from './poll-loop';

jest.mock('node:timers/promises', () => ({ setTimeout: jest.fn(async () => undefined) }));

const down = new Error('the store is down');

/** Runs a pass for each list of outcomes and errors, and returns the pause that followed each. */
async function pausesAfter(passes, listener) {
  const pauses = [];
  sleep.mockImplementation(async (ms) => (pauses[pauses.length - 1] = ms));
  let loop;
  await new Promise((finished) => {
    const runOnce = async ({ onOutcome }) => {
      const pass = passes[pauses.length];
      if (!pass) return new Promise((resolve) => setImmediate(() => (finished(), setImmediate(resolve))));
      pauses.push(0);
      for (const outcome of pass) {
        if (outcome === down) throw down;
        onOutcome({ eventId: 'e', outcome });
      }
    };
    loop = startPollLoop({ runOnce }, 10, listener);
  });
  const seen = [...pauses];
  await loop.stop();
  return seen;
}

test('polls again at once only after something was published', async () => {
  expect(await pausesAfter([['PUBLISHED'], [], ['FAILED', 'DEAD'], ['FAILED', 'PUBLISHED']])).toEqual([
    0, 10, 10, 0,
  ]);
});

test('a wake-up brings a glance, and wake-ups without end do not put off the poll', async () => {
  let now = 0;
  const clock = jest.spyOn(performance, 'now').mockImplementation(() => now);
  const glances = [];
  let loop;
  await new Promise((finished) => {
    sleep.mockImplementation(async () => {
      now += 4;
      if (glances.length < 7) loop.wake();
      else finished(loop.stop());
    });
    loop = startPollLoop({ runOnce: async ({ glance }) => void glances.push(glance) }, 10);
  });
  clock.mockRestore();
  expect(glances).toEqual([false, true, true, false, true, true, false]);
});

test('outlives errors, pausing ever longer up to a cap, until a pass succeeds', async () => {
  const passes = [...Array(7).fill(['PUBLISHED', down]), [], [down]];
  expect(await pausesAfter(passes)).toEqual([10, 20, 40, 80, 160, 320, 320, 10, 10]);
});

test('tells the listener the counts of every pass, also of one that threw', async () => {
  const listener = { onPass: jest.fn(), onError: jest.fn() };
  await pausesAfter(
    [
      ['PUBLISHED', 'PUBLISHED', 'DEAD'],
      ['FAILED', down],
    ],
    listener,
  );
  expect(listener.onPass.mock.calls.flat().slice(0, 2)).toEqual([
    { PUBLISHED: 2, FAILED: 0, DEAD: 1 },
    { PUBLISHED: 0, FAILED: 1, DEAD: 0 },
  ]);
  expect(listener.onError.mock.calls).toEqual([[down]]);
});

test.each([
  ['throws', () => JSON.parse('')],
  ['rejects', () => Promise.reject(down)],
  ['hangs', () => new Promise(() => undefined)],
])('goes on when the listener %s', async (_, misbehave) => {
  expect(await pausesAfter([[down], []], { onPass: misbehave, onError: misbehave })).toEqual([10, 10]);
});
