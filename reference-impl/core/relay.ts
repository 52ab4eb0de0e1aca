import { contain } from './contain';
import { deliver, type DeliveryParts, type Outcome } from './deliver';
import type { Claim } from './ports';

export interface RelayParts extends DeliveryParts {
  readonly batchSize: number;
  readonly inFlightTimeoutMs: number;
  /** How many events of a batch are worked on at once. Those of one aggregate never are. */
  readonly concurrency: number;
}

export interface EventOutcome {
  readonly eventId: string;
  readonly outcome: Outcome;
}

export interface PassOptions {
  /** Once aborted, open sends finish and the rest of the batch is released. */
  readonly signal?: AbortSignal;
  /** Hears of each outcome as it commits, so also in a pass that goes on to throw. */
  readonly onOutcome?: (outcome: EventOutcome) => unknown;
}

export interface RelayPass {
  /** An event whose claim was taken over has no outcome here: it belongs to the other worker. */
  readonly outcomes: readonly EventOutcome[];
}

export interface OutboxRelay {
  /** Claims a batch and publishes it. A store error is thrown once every open send has settled. */
  runOnce(options?: PassOptions): Promise<RelayPass>;
}

/** A claim that has used more of its time than this is renewed even before the first send. */
const FRESH_SHARE = 0.1;

const aggregateOf = ({ event }: Claim): string => `${event.aggregateType}\0${event.aggregateId}`;

export function createRelay(parts: RelayParts): OutboxRelay {
  return { runOnce: (options = {}) => runPass(parts, options) };
}

async function runPass(parts: RelayParts, { signal, onOutcome }: PassOptions): Promise<RelayPass> {
  const { store, clock, batchSize, inFlightTimeoutMs, concurrency } = parts;
  const expiryFrom = (time: Date): Date => new Date(time.getTime() + inFlightTimeoutMs);
  const now = clock.now();
  const waiting = [...(await store.claim({ limit: batchSize, now, expiresAt: expiryFrom(now) }))];
  const claimedJustNow = clock.now().getTime() - now.getTime() < inFlightTimeoutMs * FRESH_SHARE;
  const outcomes: EventOutcome[] = [];
  const storeErrors: unknown[] = [];

  // A batch holds several events of one aggregate only where their timestamps tie, under `timestamp` ordering.
  const busy = new Set<string>();

  function next(): Claim | undefined {
    if (signal?.aborted || storeErrors.length > 0) return undefined;
    const index = waiting.findIndex((claim) => !busy.has(aggregateOf(claim)));
    return index < 0 ? undefined : waiting.splice(index, 1)[0];
  }

  async function work(): Promise<void> {
    for (let claim = next(), fresh = claimedJustNow; claim; claim = next(), fresh = false) {
      busy.add(aggregateOf(claim));
      // A claim that waited behind other sends may have been taken over, and only the store knows.
      const held = fresh || (await store.renew(claim, expiryFrom(clock.now())));
      const outcome = held && (await deliver(claim, parts));
      busy.delete(aggregateOf(claim));
      if (!outcome) continue;
      const result = { eventId: claim.event.eventId, outcome };
      outcomes.push(result);
      void contain(() => onOutcome?.(result));
    }
  }

  const lanes = { length: Math.min(concurrency, new Set(waiting.map(aggregateOf)).size) };
  await Promise.all(Array.from(lanes, () => work().catch((error: unknown) => storeErrors.push(error))));
  // With the store failing, more sends would only become duplicates, so the rest of the batch goes back.
  if (waiting.length > 0) await store.release(waiting).catch((error: unknown) => storeErrors.push(error));
  if (storeErrors.length > 0) throw storeErrors[0];
  return { outcomes };
}
