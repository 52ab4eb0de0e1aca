import { exponentialBackoff, noJitter, randomJitter } from './backoff';

const settings = { retryDelayMs: 100, maxRetryDelayMs: 500, jitter: noJitter };

test('doubles up to the cap', () => {
  expect([1, 2, 3, 4, 5000].map(exponentialBackoff(settings))).toEqual([100, 200, 400, 500, 500]);
  expect(exponentialBackoff({ ...settings, retryDelayMs: 0 })(5000)).toBe(0);
});

test('random jitter spreads delays, and never shortens one', () => {
  const backoff = exponentialBackoff({ ...settings, jitter: randomJitter });
  const delays = Array.from({ length: 200 }, () => backoff(9));
  expect(new Set(delays).size).toBeGreaterThan(1);
  expect(delays.filter((delay) => delay < 500 || delay > 600)).toEqual([]);
});
