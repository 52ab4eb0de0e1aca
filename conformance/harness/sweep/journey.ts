import type { PostgresProxy } from '../../faults/postgres/postgres-proxy';
import type { RoundTrip, Transaction } from '../../faults/postgres/round-trip';
import { excerpt } from '../../support/excerpt';
import type { JourneyName, Point, SweepFault } from './points';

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

/** A process that takes steps of a journey. */
export interface Actor {
  /** Such as `relay` or `writer`. */
  readonly role: string;
  /** Tells whether it was there to be killed. */
  kill(): Promise<boolean>;
  pause(): (() => void) | undefined;
}

/** Clients that send no parameters write each event's values into the statement. */
export const shapeOf = (sql: string): string =>
  sql
    .replace(/'(?:[^']|'')*'|\d+/g, '?')
    .replace(/\s+/g, ' ')
    .trim();

/** Follows one event through a subject: to record its steps, or to strike at one of them. */
export class Journey {
  readonly steps: JourneyStep[] = [];
  /** What only this event's traffic holds. */
  names: readonly (string | Buffer)[] = [];
  /** Gives the others their chance while that one stands still. */
  whilePaused?: (paused: Actor) => Promise<unknown>;
  /** Commits another event, and returns once it has, or is seen to wait for the step. */
  commit?: () => Promise<unknown>;
  /** Who met the fault, once it has been sprung. */
  victim?: Actor;
  /** Whether the fault has had its effect. */
  struck = (): boolean => false;
  /** Settles when a paused actor goes on. */
  resumed: Promise<unknown> = Promise.resolve();
  private readonly unfollow: (() => void)[] = [];

  constructor(
    readonly name: JourneyName = 'first',
    /** The keys of steps that meet rows when there is nothing to do, such as a heartbeat. */
    private readonly idle: ReadonlySet<string> = new Set(),
    readonly cell?: { readonly point: Point; readonly fault: SweepFault },
  ) {}

  /** An error, a cut or a commit comes before the server has the request. The others come between its work and its reply. */
  follow(actor: Actor, proxy: PostgresProxy): void {
    const keyOf = ({ sql }: RoundTrip): string => `${actor.role}: ${shapeOf(sql)}`;
    const fault = this.cell?.fault;
    const isEarly = fault === 'error' || fault === 'cut' || fault === 'commit';
    let injected = false;
    this.unfollow.push(
      proxy.intercept({
        before: async (trip) => {
          const effect = fault === 'cut' ? trip.isCut : () => injected;
          const sprung = isEarly && (await this.springAt(actor, keyOf(trip), effect, trip.transaction));
          return sprung && fault !== 'commit' ? fault : undefined;
        },
        after: async (trip, reply) => {
          injected ||= reply.injected;
          const key = keyOf(trip);
          const named = this.names.some((name) => trip.bytes.includes(name) || reply.bytes.includes(name));
          const landmark = !reply.failed && (named || (reply.rows > 0 && !this.idle.has(key)));
          const sprung = !isEarly && this.springAt(actor, key, trip.isCut, trip.transaction, landmark);
          const sql = excerpt(trip.sql.replace(/\s+/g, ' ').trim(), 400);
          this.steps.push({ actor: actor.role, key, sql, transaction: trip.transaction, landmark });
          return (await sprung) && fault === 'lost-reply' ? 'cut' : undefined;
        },
      }),
    );
  }

  /**
   * Tells of a send of the event, or another act outside the database. Where that is the point, resolves with the
   * fault. The caller carries out an error, a cut or a lost reply, and `effect` tells whether that has come about.
   */
  async act(actor: Actor, effect: () => boolean, verb = 'sends'): Promise<SweepFault | undefined> {
    const key = `${actor.role} ${verb}`;
    const sprung = this.springAt(actor, key, effect);
    this.steps.push({ actor: actor.role, key, landmark: true });
    return (await sprung) ? this.cell?.fault : undefined;
  }

  end(): void {
    for (const unfollow of this.unfollow.splice(0)) unfollow();
  }

  private async springAt(
    actor: Actor,
    key: string,
    effect: () => boolean,
    transaction?: Transaction,
    landmark = true,
  ): Promise<boolean> {
    if (!this.cell || this.victim) return false;
    const { point, fault } = this.cell;
    if (key !== point.key || (point.landmark && !landmark)) return false;
    const { after } = point;
    if (after) {
      // A rival instance may have passed the same landmark since.
      const passed = this.steps
        .filter((step) => step.landmark && step.key === after.key)
        .slice(after.count - 1);
      if (!passed.some((step) => !after.sameTransaction || step.transaction === transaction)) return false;
    }
    this.victim = actor;
    const resume = fault === 'pause' ? actor.pause() : undefined;
    if (resume)
      (this.resumed = Promise.resolve(this.whilePaused?.(actor)).finally(resume)).catch(() => undefined);
    const done =
      fault === 'kill' ? await actor.kill() : fault === 'commit' ? Boolean(await this.commit?.()) : !!resume;
    this.struck = ['kill', 'commit', 'pause'].includes(fault) ? () => done : effect;
    return true;
  }
}
