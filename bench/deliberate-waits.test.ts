import { onlyWaitingMs } from './deliberate-waits';

const fault = (atMs, text) => ({ atMs, lane: 'proxy', text });
const restored = {
  startedAt: 0,
  durationMs: 1000,
  timeline: [fault(100, 'cut'), fault(700, 'the fault ends')],
};

test('a wait ends at the restore, and never covers the clean-up', () => {
  const unrestored = { ...restored, timeline: [fault(100, 'cut'), { atMs: 400, kind: 'state' }] };
  expect([onlyWaitingMs([restored]), onlyWaitingMs([unrestored])]).toEqual([600, 300]);
});

test('a wait is not left out while another check works', () => {
  expect(onlyWaitingMs([restored, { startedAt: 200, durationMs: 250, timeline: [] }])).toBe(350);
});
