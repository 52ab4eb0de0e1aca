import { contain } from './contain';
import { deliver, type DeliveryParts, type Outcome } from './deliver';
import { groupBy } from './group-by';
import type { Claim, ClaimRequest, Run } from './ports';

export interface RelayParts extends DeliveryParts {
  readonly batchSize: number;
  readonly inFlightTimeoutMs: number;
  /** How many events of a batch are worked on at once. Those of one aggregate are only as a run. */
  readonly concurrency: number;
}

export interface EventOutcome {
  readonly eventId: string;
  readonly outcome: Outcome;
}

export interface PassOptions extends Pick<ClaimRequest, 'glance'> {
  /** Once aborted, open sends finish and the rest of the batch is released. */
  readonly signal?: AbortSignal;
  /** Hears of each outcome as it commits, so also in a pass that goes on to throw. */
  readonly onOutcome?: (outcome: EventOutcome) => unknown;
  /** Moves an aggregate by many events a pass, where the publisher can store them in order. R0 moves it by one. */
  readonly inRuns?: boolean;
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

async function runPass(parts: RelayParts, options: PassOptions): Promise<RelayPass> {
  const { signal, onOutcome, inRuns, glance } = options;
  const { store, publisher, clock, batchSize, inFlightTimeoutMs, concurrency } = parts;
  const expiryFrom = (time: Date): Date => new Date(time.getTime() + inFlightTimeoutMs);
  const runsUpTo = inRuns && publisher.publish.inOrder ? Math.min(batchSize, concurrency) : undefined;
  const now = clock.now();
  const claims = await store.claim({ limit: batchSize, now, expiresAt: expiryFrom(now), runsUpTo, glance });
  const claimedJustNow = clock.now().getTime() - now.getTime() < inFlightTimeoutMs * FRESH_SHARE;
  const outcomes: EventOutcome[] = [];
  const storeErrors: unknown[] = [];

  // Without runs, a batch holds several events of one aggregate only where their timestamps tie, under `timestamp` ordering.
  const queues = [...groupBy(claims, aggregateOf).values()];
  const untaken = queues.values();

  function takeRun(queue: Claim[]): Run<Claim> | undefined {
    if (signal?.aborted || storeErrors.length > 0) return undefined;
    const [first, ...rest] = queue.splice(0, runsUpTo ?? 1);
    return first && [first, ...rest];
  }

  /** A claim that waited behind other sends may have been taken over, and only the store knows. */
  async function isStillHeld(run: Run<Claim>): Promise<boolean> {
    const expiresAt = expiryFrom(clock.now());
    return (await Promise.all(run.map((claim) => store.renew(claim, expiresAt)))).every(Boolean);
  }

  async function work(): Promise<void> {
    let fresh = claimedJustNow;
    for (const queue of untaken) {
      for (let run = takeRun(queue); run; run = takeRun(queue)) {
        const results = fresh || (await isStillHeld(run)) ? await deliver(run, parts) : [null];
        fresh = false;
        queue.unshift(...run.slice(results.length));
        for (const [index, { event }] of run.entries()) {
          const outcome = results[index];
          if (!outcome) continue;
          const result = { eventId: event.eventId, outcome };
          outcomes.push(result);
          void contain(() => onOutcome?.(result));
        }
        // The rest of a run has not passed the gate, and must not overtake an event that is still open.
        if (runsUpTo && results.some((outcome) => outcome !== 'PUBLISHED')) break;
      }
    }
  }

  const lanes = { length: Math.min(concurrency, queues.length) };
  await Promise.all(Array.from(lanes, () => work().catch((error: unknown) => storeErrors.push(error))));
  // With the store failing, more sends would only become duplicates, so the rest of the batch goes back.
  const unsent = queues.flat();
  if (unsent.length > 0) await store.release(unsent).catch((error: unknown) => storeErrors.push(error));
  if (storeErrors.length > 0) throw storeErrors[0];
  return { outcomes };
}
