import type { PostgresProxy } from '../../faults/postgres/postgres-proxy';
import type { Transaction } from '../../faults/postgres/round-trip';
import { mayWrite } from '../../faults/postgres/statements';
import { isFault, type Place, type Schedule, type Step } from './schedule';
import { keyOf } from './statements';

/** One round trip or send of a subject. */
export interface JourneyStep {
  /** Who made it, such as `relay` or `writer`. */
  readonly actor: string;
  /** The same for the same step of another event. */
  readonly key: string;
  /** The subject's own SQL. Absent for a send. */
  readonly sql?: string;
  readonly transaction?: Transaction;
  /** The key of the step before it in its transaction. */
  readonly within?: string;
  /** It names the event, or met rows in a way that an idle subject does not. Replays find their place by these. */
  readonly landmark: boolean;
  readonly named?: boolean;
  /** Absent for a send, and for a statement that failed or has yet to run. */
  readonly rows?: number;
  readonly mayHaveWritten?: boolean;
  /** How many steps ended while it was under way. They need not come before it another time. */
  readonly overlaps?: number;
}

/** A process that takes steps of a journey. */
export interface Actor {
  /** Such as `relay` or `writer`. */
  readonly role: string;
  /** Tells whether it was there to be killed. */
  kill(): Promise<boolean>;
  pause(): (() => void) | undefined;
}

/** A step of the schedule whose turn has come. */
export interface Strike {
  readonly step: Step;
  readonly met?: JourneyStep;
  readonly actor?: Actor;
  /** How many steps the subject had taken by then. */
  readonly position: number;
  /** Whether it has had its effect. */
  struck(): boolean;
}

const ON_THE_WIRE = ['error', 'cut', 'lost-reply'];
const isEarly = (step: Step): boolean =>
  step.do === 'error' || step.do === 'cut' || !!(step.ahead ?? step.across);

/** Follows a subject, records its steps, and takes those of one schedule at their places. */
export class Journey {
  readonly steps: JourneyStep[] = [];
  readonly strikes: Strike[] = [];
  /** Where in `steps` the schedule's latest place lies. */
  from = 0;
  /** What only this event's traffic holds. */
  names: readonly (string | Buffer)[] = [];
  /** Gives the others their chance while that one stands still. */
  whilePaused?: (paused: Actor, strike: Strike) => Promise<unknown>;
  /** Takes any step but a fault on the wire, a kill and a pause. Tells whether it came about. */
  move?: (strike: Strike) => Promise<boolean>;
  /** Gives the subject time for a poll. */
  linger?: () => Promise<unknown>;
  onStrike?: (strike: Strike) => void;
  /** The subject's design does not allow this order, as when a lock makes one writer wait for another. */
  barred = false;
  /** It leaves something behind that would get in the way of another journey. */
  spoils = false;
  /** One more event has followed, once all had arrived. */
  isProbed = false;
  private readonly waiting: Step[];
  private isOpen = false;
  private readonly work: Promise<unknown>[] = [];
  private unfinished = 0;
  private readonly latest = new WeakMap<Transaction, string>();
  private readonly unfollow: (() => void)[] = [];

  constructor(
    readonly schedule: Schedule,
    /** The keys of steps that meet rows when there is nothing to do, such as a heartbeat. */
    private readonly idle: ReadonlySet<string> = new Set(),
    /** It is to see what the subject does up to its rest. */
    readonly isRecording = false,
  ) {
    this.waiting = schedule.steps.filter(({ at }) => at);
  }

  /** A step is still being taken, or a paused actor has yet to go on. */
  get isBusy(): boolean {
    return this.unfinished > 0;
  }

  get isPlayed(): boolean {
    return this.schedule.steps.every((step) => this.strikeOf(step)?.struck());
  }

  /** Those who met a fault. */
  get victims(): Actor[] {
    return this.strikes.flatMap(({ step, actor }) => (isFault(step) && actor) || []);
  }

  strikeOf(step: Step): Strike | undefined {
    return this.strikes.find((strike) => strike.step === step);
  }

  /** Takes the steps that open the schedule. Places count from here, or from the start of an `outset` that comes before those steps. */
  async open(actor?: Actor, outset?: () => Promise<unknown>): Promise<void> {
    const countFromHere = (): void => {
      this.isOpen = true;
      this.from = this.steps.length;
    };
    if (outset) {
      countFromHere();
      await outset();
    }
    for (const step of this.schedule.steps) {
      if (step.at) break;
      await this.take(step, actor);
    }
    if (!outset) countFromHere();
  }

  /** Sees the other steps through in turn. `wait` returns once the step has struck, or plainly never will. */
  async proceed(
    wait: (hasStruck: () => boolean, step: Step) => Promise<unknown>,
    actor?: Actor,
  ): Promise<void> {
    for (const step of this.schedule.steps) {
      const hasStruck = (): boolean => this.strikeOf(step)?.struck() ?? false;
      if (!step.at && !this.strikeOf(step)) await this.take(step, actor);
      if (!hasStruck()) await wait(hasStruck, step);
      if (!hasStruck()) break;
    }
    this.isOpen = false;
  }

  /** For what a step leaves running. */
  meanwhile(work: Promise<unknown>): void {
    this.unfinished += 1;
    const counted = work.finally(() => (this.unfinished -= 1));
    counted.catch(() => undefined); // Reported by `finished`.
    this.work.push(counted);
  }

  async finished(): Promise<void> {
    for (const work of this.work) await work;
  }

  /** An error or a cut comes before the server has the request. The others come between its work and its reply. */
  follow(actor: Actor, proxy: PostgresProxy): void {
    const failed = new WeakSet<object>();
    const issuedAt = new WeakMap<object, number>();
    const stepOf = (sql: string, transaction: Transaction): JourneyStep => ({
      actor: actor.role,
      key: keyOf(actor.role, sql),
      sql,
      transaction,
      within: this.latest.get(transaction),
      landmark: true,
    });
    this.unfollow.push(
      proxy.intercept({
        before: async (trip) => {
          issuedAt.set(trip, this.steps.length);
          const [step] = this.waiting;
          if (!step || !isEarly(step)) return undefined;
          const effect = step.do === 'cut' ? trip.isCut : () => failed.has(trip);
          const sprung = await this.springAt(actor, stepOf(trip.sql, trip.transaction), effect);
          return sprung?.do === 'error' || sprung?.do === 'cut' ? sprung.do : undefined;
        },
        after: async (trip, reply) => {
          if (reply.injected) failed.add(trip);
          const bare = stepOf(trip.sql, trip.transaction);
          const named = this.names.some((name) => trip.bytes.includes(name) || reply.bytes.includes(name));
          const met = {
            ...bare,
            named,
            overlaps: this.steps.length - (issuedAt.get(trip) ?? this.steps.length),
            landmark: !reply.failed && (named || (reply.rows > 0 && !this.idle.has(bare.key))),
            rows: reply.failed ? undefined : reply.rows,
            mayHaveWritten: reply.wrote || (reply.rows > 0 && mayWrite(trip.sql)),
          };
          this.latest.set(trip.transaction, met.key);
          const [step] = this.waiting;
          const sprung = await this.record(
            met,
            step && !isEarly(step) && this.springAt(actor, met, trip.isCut),
          );
          return sprung?.do === 'lost-reply' ? 'cut' : undefined;
        },
      }),
    );
  }

  /**
   * Tells of a send of the event, or another act outside the database. Where that is a place, resolves with its step.
   * The caller carries out an error, a cut or a lost reply, and `effect` tells whether that has come about.
   */
  act(actor: Actor, effect: () => boolean, verb = 'sends'): Promise<Step | undefined> {
    const met = { actor: actor.role, key: `${actor.role} ${verb}`, landmark: true, named: true };
    return this.record(met, this.springAt(actor, met, effect));
  }

  end(): void {
    for (const unfollow of this.unfollow.splice(0)) unfollow();
  }

  /** Whatever a step meets is the last of the stretch before it. */
  private async record(met: JourneyStep, sprung?: false | Promise<Step | undefined>) {
    this.steps.push(met);
    if (this.strikes.at(-1)?.met === met) this.from = this.steps.length;
    return (await sprung) || undefined;
  }

  private isAt({ key, landmark, empty, within, after }: Place, met: JourneyStep): boolean {
    if (
      met.key !== key ||
      (landmark && !met.landmark) ||
      (empty && met.rows) ||
      (within && within !== met.within)
    )
      return false;
    if (!after) return true;
    // A rival instance may have passed the same landmark since.
    return this.steps
      .slice(this.from)
      .filter((step) => step.landmark && step.key === after.key)
      .slice(after.count - 1)
      .some((step) => !after.sameTransaction || step.transaction === met.transaction);
  }

  private async springAt(actor: Actor, met: JourneyStep, effect: () => boolean): Promise<Step | undefined> {
    const [step] = this.waiting;
    if (!this.isOpen || !step?.at || !this.isAt(step.at, met)) return undefined;
    this.waiting.shift();
    this.from = this.steps.length;
    const taken = this.take(step, actor, met, effect);
    this.meanwhile(taken);
    await taken.catch(() => undefined);
    return step;
  }

  private async take(step: Step, actor?: Actor, met?: JourneyStep, effect?: () => boolean): Promise<void> {
    let struck = (): boolean => false;
    const strike = { step, met, actor, position: this.steps.length, struck: () => struck() };
    this.strikes.push(strike);
    this.onStrike?.(strike);
    if (step.late && isFault(step)) await this.linger?.();
    if (effect && ON_THE_WIRE.includes(step.do)) return void (struck = effect);
    const resume = step.do === 'pause' ? actor?.pause() : undefined;
    if (resume && actor) this.meanwhile(Promise.resolve(this.whilePaused?.(actor, strike)).finally(resume));
    const done =
      step.do === 'pause' ? resume : await (step.do === 'kill' ? actor?.kill() : this.move?.(strike));
    struck = () => Boolean(done);
  }
}
