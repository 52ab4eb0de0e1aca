import { judgeIndex } from '../conformance/history/check-history';
import type { Entry, Terms } from '../conformance/history/history';
import { HistoryIndex } from '../conformance/history/history-index';
import type { Benchmark } from './benchmark';

const SIZES = [100_000, 1_000_000] as const;
const ROUNDS = 5;
const TERMS: Terms = {
  ordering: 'aggregate',
  orderWithinTransaction: true,
  poison: 'dead-letter',
  maxDeliveries: 1,
};

/** Two events a transaction, half of them on one hot aggregate. Every hundredth pair is swapped and repeated. */
function historyOf(deliveries: number): Entry[] {
  const entries: Entry[] = [];
  for (let tx = 0, delivered = 0; delivered < deliveries; tx++) {
    const aggregate = tx % 2 === 0 ? 'hot' : `order-${tx}`;
    const events = [0, 1].map((index) => ({ id: `event-${tx}-${index}`, aggregate, payload: `{"n":${tx}}` }));
    const arrivals = tx % 100 === 0 ? [...events.toReversed(), ...events] : events;
    entries.push(
      { at: tx, type: 'begin', tx, events },
      { at: tx, type: 'commit', tx },
      { at: tx, type: 'end', tx, result: 'committed' },
      ...arrivals.map(({ id, payload }): Entry => ({ at: tx, type: 'delivery', event: id, payload })),
    );
    delivered += arrivals.length;
  }
  entries.push({ at: 0, type: 'deadline', waitedMs: 0 });
  return entries;
}

function liveHeap(): number {
  if (!gc) throw new Error('Node needs --expose-gc');
  gc();
  return process.memoryUsage().heapUsed;
}

/** The median CPU time of a whole judgement, and the heap that its index of the history holds. */
function measure(deliveries: number): { ms: number; megabytes: number } {
  const entries = historyOf(deliveries);
  const round = (): { ms: number; megabytes: number } => {
    const heapBefore = liveHeap();
    const before = process.cpuUsage();
    const index = new HistoryIndex(entries);
    const { violations } = judgeIndex(index, TERMS);
    const { user, system } = process.cpuUsage(before);
    const megabytes = (liveHeap() - heapBefore) / 1e6;
    if (violations.length !== 2 || index.events.size === 0)
      throw new Error('the planted anomalies were not found');
    return { ms: (user + system) / 1000, megabytes };
  };
  const [median = round()] = Array.from({ length: ROUNDS }, round)
    .sort((a, b) => a.ms - b.ms)
    .slice(ROUNDS >> 1);
  return median;
}

export const history: Benchmark = {
  id: 'history',
  run() {
    const [small, large] = [measure(SIZES[0]), measure(SIZES[1])];
    // Linear cost gives 1 and quadratic cost gives 10. Time has room for a heap that outgrows the CPU's caches.
    const growth = (figure: 'ms' | 'megabytes', name: string, unit: string, atMost: number) => ({
      name: `${name} for each delivery, 1,000,000 against 100,000`,
      figures: `${large[figure].toFixed(0)} ${unit} against ${small[figure].toFixed(0)} ${unit}`,
      ratio: large[figure] / SIZES[1] / (small[figure] / SIZES[0]),
      target: { atMost },
    });
    return Promise.resolve([
      growth('ms', 'checker CPU time', 'ms', 2),
      growth('megabytes', 'checker heap', 'MB', 1.25),
    ]);
  },
};
