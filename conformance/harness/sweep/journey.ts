import type { PostgresProxy } from '../../faults/postgres/postgres-proxy';
import type { RoundTrip, Transaction } from '../../faults/postgres/round-trip';
import { excerpt } from '../../support/excerpt';
import type { Point, SweepFault } from './points';

/** One round trip or send of a subject. */
export interface JourneyStep {
  /** Who made it, such as `relay` or `writer`. */
  readonly actor: string;
  /** The same for the same step of another event. */
  readonly key: string;
  /** The subject's own SQL. Absent for a send. */
  readonly sql?: string;
  readonly transaction?: Transaction;
  /** It names the event, or met rows in a way that an idle subject does not. Replays find their place by these. */
  readonly landmark: boolean;
}

export interface Ambush {
  readonly point: Point;
  readonly fault: SweepFault;
  /** Called once, at the point, and the step waits for it. It kills or pauses `who`, the process that made the step. */
  spring(who?: number): Promise<void>;
}

/** Clients that send no parameters write each event's values into the statement. */
const shapeOf = (sql: string): string =>
  sql
    .replace(/'(?:[^']|'')*'|\d+/g, '?')
    .replace(/\s+/g, ' ')
    .trim();

/** Follows one event through a subject: to record its steps, or to strike at one of them. */
export class Journey {
  readonly steps: JourneyStep[] = [];
  /** Whether the ambush has been sprung. */
  sprung = false;
  private readonly unfollow: (() => void)[] = [];

  constructor(
    /** What only this event's traffic holds. */
    private readonly names: readonly (string | Buffer)[],
    /** The keys of steps that meet rows when there is nothing to do, such as a heartbeat. */
    private readonly idle: ReadonlySet<string> = new Set(),
    private readonly ambush?: Ambush,
  ) {}

  /** An error or a cut comes before the server has the request. The others come between its work and its reply. */
  follow(actor: string, proxy: PostgresProxy, who?: number): void {
    const keyOf = ({ sql }: RoundTrip): string => `${actor}: ${shapeOf(sql)}`;
    const fault = this.ambush?.fault;
    const isEarly = fault === 'error' || fault === 'cut';
    this.unfollow.push(
      proxy.intercept({
        before: async (trip) =>
          isEarly && (await this.springAt(who, keyOf(trip), trip.transaction)) ? fault : undefined,
        after: async (trip, reply) => {
          const key = keyOf(trip);
          const named = this.names.some((name) => trip.bytes.includes(name) || reply.bytes.includes(name));
          const landmark = !reply.failed && (named || (reply.rows > 0 && !this.idle.has(key)));
          const sprung = !isEarly && this.springAt(who, key, trip.transaction, landmark);
          const sql = excerpt(trip.sql.replace(/\s+/g, ' ').trim(), 400);
          this.steps.push({ actor, key, sql, transaction: trip.transaction, landmark });
          return (await sprung) && fault === 'lost-reply' ? 'cut' : undefined;
        },
      }),
    );
  }

  /** Tells of a send of the event. Resolves with the fault, once sprung, when this send is the point. */
  async send(actor: string, who?: number): Promise<SweepFault | undefined> {
    const key = `${actor} sends`;
    const sprung = this.springAt(who, key);
    this.steps.push({ actor, key, landmark: true });
    return (await sprung) ? this.ambush?.fault : undefined;
  }

  end(): void {
    for (const unfollow of this.unfollow.splice(0)) unfollow();
  }

  private async springAt(
    who: number | undefined,
    key: string,
    transaction?: Transaction,
    landmark = true,
  ): Promise<boolean> {
    if (!this.ambush || this.sprung) return false;
    const { point } = this.ambush;
    if (key !== point.key || (point.landmark && !landmark)) return false;
    const { after } = point;
    if (after) {
      // A rival instance may have passed the same landmark since.
      const passed = this.steps
        .filter((step) => step.landmark && step.key === after.key)
        .slice(after.count - 1);
      if (!passed.some((step) => !after.sameTransaction || step.transaction === transaction)) return false;
    }
    this.sprung = true;
    await this.ambush.spring(who);
    return true;
  }
}
