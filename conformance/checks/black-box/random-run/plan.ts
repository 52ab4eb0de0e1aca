import { unsafeUniformIntDistribution, xoroshiro128plus } from 'pure-rand';
import type { TransactionEnd } from '../../../driver/relay-protocol';
import { times } from '../../../support/times';
import type { RandomRunSize } from '../config/black-box-config';

export const FAULT_KINDS = ['kill', 'pause', 'restart', 'cut-database', 'reject', 'lose-ack'] as const;
export const CLUSTER_FAULT_KINDS = [...FAULT_KINDS, 'kill-leader'] as const;

export interface PlannedFault {
  kind: (typeof CLUSTER_FAULT_KINDS)[number];
  /** From zero. */
  instance: number;
  /** From the start of its round. */
  delayMs: number;
  durationMs: number;
  /** How many sends it fails, where it fails sends. */
  sends: number;
}

export interface PlannedTransaction {
  aggregates: string[];
  end: TransactionEnd;
  /** From the start of its round. */
  delayMs: number;
  /** How long it stays open after appending. */
  openMs: number;
}

/** Transactions, and the one or two faults that strike while they run. */
export interface Round {
  faults: PlannedFault[];
  transactions: PlannedTransaction[];
}

/** The whole workload and fault schedule, from the seed alone. No kind comes again before all have come, and all do. */
export function planRounds(
  seed: number,
  size: RandomRunSize,
  instances: number,
  kinds: readonly PlannedFault['kind'][] = FAULT_KINDS,
): Round[] {
  const generator = xoroshiro128plus(seed);
  generator.unsafeJump?.(); // The first outputs of neighbouring seeds are alike.
  const between = (low: number, high: number): number =>
    unsafeUniformIntDistribution(low, Math.floor(high), generator);
  const oneIn = (odds: number): boolean => between(1, odds) === 1;
  const { longestFaultMs } = size;

  const rounds: Round[] = [];
  const deck: PlannedFault['kind'][] = [];
  for (let index = 0; index < Math.max(size.faults, kinds.length); index++) {
    if (deck.length === 0) deck.push(...kinds);
    const [kind = 'kill'] = deck.splice(between(0, deck.length - 1), 1);
    const fault = {
      kind,
      instance: between(0, instances - 1),
      delayMs: between(0, longestFaultMs / 4),
      durationMs: between(1, longestFaultMs),
      sends: between(1, 5),
    };
    const last = rounds.at(-1);
    const [other, full] = last?.faults ?? [];
    if (other && !full && oneIn(3) && failsSends(other) !== failsSends(fault)) last?.faults.push(fault);
    else rounds.push({ faults: [fault], transactions: [] });
  }

  let planned = 0;
  for (const [index, { faults, transactions }] of rounds.entries()) {
    const spanMs = Math.max(...faults.map((fault) => fault.delayMs + fault.durationMs));
    const quota = Math.ceil((size.events * (index + 1)) / rounds.length);
    while (planned < quota) {
      const count = Math.min(oneIn(4) ? between(2, 5) : 1, quota - planned);
      const aggregates = times(count, () => `order-${between(1, size.aggregates)}`);
      const end = oneIn(8) ? 'rollback' : 'commit';
      if (end === 'commit') planned += count;
      // A fixed number of long ones, or they would take all of a large run's time.
      const openMs = transactions.length < 2 ? between(1, longestFaultMs) : oneIn(10) ? between(1, 10) : 0;
      transactions.push({ aggregates, end, delayMs: between(0, spanMs), openMs });
    }
    transactions.sort((a, b) => a.delayMs - b.delayMs);
  }
  return rounds;
}

export function failsSends({ kind }: PlannedFault): boolean {
  return kind === 'reject' || kind === 'lose-ack';
}
