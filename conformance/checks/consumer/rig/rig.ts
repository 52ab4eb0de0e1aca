import type { Finding } from '../../../../reports/model';
import type { GroupClient, OutgoingRecord } from '../../../brokers/kafka/group-client';
import type { CommitFault } from '../../../faults/kafka/group-proxy';
import type { Interceptor } from '../../../faults/postgres/round-trip';
import type { Recoverable } from '../../../harness/aftermath';
import { LeftOut, Mismatch, NotRun, SetupError, type Observation } from '../../../harness/check';
import type { TestDatabase } from '../../../harness/database/test-database';
import type { ArmedFault } from '../../../harness/fault-ledger';
import { TryAgain, type Scope } from '../../../harness/scope';
import type { RunContext } from '../../../harness/suite';
import { nameOf } from '../../../history/anomaly';
import type { Service } from '../../../services/service';
import { runningMs } from '../../../support/running-time';
import { times } from '../../../support/times';
import { eventually } from '../../../support/waiting';
import type { Settings } from '../settings';
import type { Effects } from './effects';
import { mentions, PARTITIONS, type ConsumerEvent, type Events, type Expected } from './events';
import { GLANCE_MS, type Member } from './member';

/** What has been seen of this consumer, in any check. */
export interface Habits {
  hasApplied: boolean;
  /** Its slowest start. */
  startMs: number;
  /** Whether it commits its last offsets to Kafka with no more to read. Unset until a check has waited for that. */
  commitsWhenIdle?: boolean;
}

export interface ConsumerPlan {
  readonly settings: Settings;
  readonly run: RunContext;
  readonly scope: Scope;
  /** Shared by the checks of one run. */
  readonly habits?: Habits;
  readonly service: Service;
  /** A topic that somebody else has made, and publishes to. */
  readonly topic?: string;
}

interface Parts extends Required<ConsumerPlan> {
  readonly database: TestDatabase;
  readonly effects: Effects;
  readonly events: Events;
  readonly groups: GroupClient;
  createMember(number: number): Promise<Member>;
  /** One more rig for the same check. */
  another(): Promise<ConsumerRig>;
}

const PROBE_INTERVAL_MS = 2_000;

/** What a scenario works with. In its log, an event's first copy on the topic is a commit, and an effect a delivery. */
export class ConsumerRig {
  readonly members: Member[] = [];
  /** Each ends a fault that a scenario may have left behind. */
  readonly cures: (() => void)[] = [];
  /** Is asked about each offset commit, after `committedPast` has come to count it. */
  onCommit?: (member: Member, struck: () => boolean) => Promise<CommitFault | undefined>;
  /** With a partition, and an offset that its first copy does not lie before. */
  private readonly published = new Map<string, Expected & { partition: number; offset: number }>();
  /** For each partition: the end of the log, and the furthest offset that the consumer has asked to commit. */
  private readonly ends = new Map<number, number>();
  private readonly committed = new Map<number, number>();
  private copies = 0;

  constructor(readonly parts: Parts) {
    parts.scope.subject = this.recovery();
    parts.scope.annotate = (found) => ({ ...found, observed: found.observed + this.causeOfLoss(found) });
  }

  /** The consumer may be restarting, which is no part of what it promises. */
  get patienceMs(): number {
    const { settings, habits } = this.parts;
    return Math.round(settings.promises.recoveryMs + 2 * habits.startMs);
  }

  /** How long a consumer that commits on a timer may take over it. */
  get commitWindowMs(): number {
    return Math.round(1.5 * this.parts.settings.commitIntervalMs + 1_000);
  }

  /** Starts one more instance, and returns it once it is at work. */
  async launch(): Promise<Member> {
    const member = await this.parts.createMember(this.members.length + 1);
    this.members.push(member);
    member.parts.kafka.onCommit = async ({ offsets }, struck) => {
      for (const { topic, partition, offset } of offsets)
        if (topic === this.parts.topic && offset > (this.committed.get(partition) ?? 0))
          this.committed.set(partition, offset);
      return this.onCommit?.(member, struck);
    };
    await this.bringUp(member);
    member.supervised = true;
    if (this.members.length === 1) await this.parts.effects.setAsideSeeds(this.published);
    return member;
  }

  /** Starts an instance that is not running, and waits until it is at work. */
  async bringUp(member: Member): Promise<void> {
    const { settings, habits } = this.parts;
    const startedAt = runningMs();
    member.start();
    const ended = (): boolean => !member.running && !member.supervised;
    await eventually(() => member.atWork || ended(), settings.startTimeoutMs);
    if (!member.atWork) {
      const [problem] = member.parts.kafka.problems;
      const silent = `did not read from {{kafkaBrokers}} within ${settings.startTimeoutMs} ms`;
      const what = ended() ? String(member.crashes.at(-1)) : `${silent}${problem ? ` (${problem})` : ''}`;
      throw await this.didNotWork(member, what);
    }
    habits.startMs = Math.max(habits.startMs, runningMs() - startedAt);
  }

  /**
   * Starts the first instance, and returns it once it has applied an event of every partition. These are not owed,
   * since a consumer may begin at the end of a partition.
   */
  async start(): Promise<Member> {
    const { effects, events, habits } = this.parts;
    const member = await this.launch();
    const probes: ConsumerEvent[] = [];
    const untouched = (): number[] =>
      times(PARTITIONS, Number).filter(
        (one) => !probes.some((probe) => probe.partition === one && effects.has(probe)),
      );
    const deadline = runningMs() + this.patienceMs;
    while (untouched().length > 0) {
      if (runningMs() > deadline)
        throw await this.didNotWork(
          member,
          `started, and consumer.effects listed no event of partition ${untouched().join(', ')} within ${this.patienceMs} ms${this.exits()}. ` +
            'See that consumer.message gives what it can read, and that event_id is what {{eventId}} was',
        );
      const more = untouched().map((partition) => events.create('probe', { partition, optional: true }));
      probes.push(...more);
      await this.publish(more);
      await eventually(async () => (await effects.read(), untouched().length === 0), PROBE_INTERVAL_MS);
    }
    habits.hasApplied = true;
    await this.awaitOffsets();
    return member;
  }

  /** For a step that must read the consumer's statements. */
  demandReadableWire(): void {
    if (this.members.some(({ parts }) => parts.database.opaque))
      throw new LeftOut(
        'the consumer speaks TLS to PostgreSQL itself, so the suite cannot read its statements',
      );
  }

  /** Decides what becomes of each statement that names the event, until the returned function is called. */
  onStatement(member: Member, event: Expected, decide: () => ReturnType<Required<Interceptor>['before']>) {
    const stop = member.parts.database.intercept({
      before: ({ bytes }) => (mentions(bytes, event) ? decide() : undefined),
    });
    this.cures.push(stop);
    return stop;
  }

  /** Publishes a copy of each. Those of one partition are one batch. */
  async publish(events: readonly ConsumerEvent[]): Promise<void> {
    for (const partition of new Set(events.map((event) => event.partition))) {
      const batch = events.filter((event) => event.partition === partition);
      const records = await Promise.all(batch.map((event) => this.parts.events.recordOf(event)));
      await this.publishRecords(partition, records, batch);
    }
  }

  /** `events` are those that the records hold. */
  async publishRecords(partition: number, records: readonly OutgoingRecord[], events: readonly Expected[]) {
    const { groups, topic } = this.parts;
    const stored = this.announce(events, partition);
    stored((await groups.publish(topic, partition, records)) + records.length);
  }

  /** Logs copies that are on their way to the topic. Once they are stored, give the returned function the partition's new end. */
  announce(events: readonly Expected[], partition: number, copies = events.length): (end?: number) => void {
    const { scope } = this.parts;
    const offset = this.ends.get(partition) ?? 0;
    const [firsts, repeats]: [Expected[], Expected[]] = [[], []];
    for (const [index, event] of events.entries()) {
      const known = this.published.get(event.id);
      (known ? repeats : firsts).push(event);
      this.published.set(event.id, known ?? { ...event, partition, offset: offset + index });
    }
    this.copies += copies;
    const tx = firsts.length > 0 && scope.log.begin(firsts.map((event) => ({ ...event, payload: event.id })));
    if (tx) scope.log.commit(tx);
    if (repeats.length > 0) scope.record('topic', 'send', `repeat ${repeats.map(nameOf).join(', ')}`);
    return (end = offset + copies) => {
      if (tx) scope.log.end(tx, 'committed');
      this.ends.set(partition, Math.max(end, this.ends.get(partition) ?? 0));
    };
  }

  /** Whether the consumer has asked to commit an offset beyond the event's first copy. */
  committedPast({ id }: Expected): boolean {
    const { partition = 0, offset = Infinity } = this.published.get(id) ?? {};
    return (this.committed.get(partition) ?? 0) > offset;
  }

  /** How many events are still owed an effect. */
  async backlog(): Promise<number> {
    const effects = await this.parts.effects.read();
    return [...this.parts.scope.log.outstanding].filter((id) => !effects.has({ id })).length;
  }

  /** Waits for all but `spare` of the effects that are owed, and ends the scenario where they do not come. */
  async drain(spare = 0): Promise<void> {
    if (await this.catchesUp(spare)) return;
    await this.logEffects();
    this.parts.scope.log.deadline(this.patienceMs);
    this.parts.scope.judge();
  }

  /** Publishes, and waits for the effects. */
  async apply(events: readonly ConsumerEvent[]): Promise<void> {
    await this.publish(events);
    await this.drain();
  }

  async awaitFault(fault: ArmedFault): Promise<void> {
    await eventually(() => fault.struck, this.patienceMs);
    fault.confirm();
  }

  /** Returns once each instance has had its turn, and is through with what it began in the database. */
  async awaitQuiet(): Promise<void> {
    await this.parts.scope.watch('late effects', GLANCE_MS);
    if (await eventually(() => !this.members.some(({ busy }) => busy), 10 * GLANCE_MS)) return;
    // One that goes on fetching keeps a transaction open by design. Any other is only slow.
    const tests = this.members.map((member) => {
      const { seen } = member.parts.kafka;
      const { fetches } = seen;
      return () => !member.busy || seen.fetches > fetches + 1;
    });
    if (!(await eventually(() => tests.every((isThrough) => isThrough()), this.patienceMs)))
      throw new TryAgain(`The consumer neither ended its transaction nor fetched in ${this.patienceMs} ms.`);
  }

  /** A commit of the last offset is the consumer's own word that it is done. One that keeps offsets elsewhere gives none. */
  async awaitOffsets(partitions = times(PARTITIONS, Number)): Promise<void> {
    const { habits, scope } = this.parts;
    const done = (): boolean =>
      partitions.every((one) => (this.committed.get(one) ?? 0) >= (this.ends.get(one) ?? 0));
    if (habits.commitsWhenIdle) await eventually(done, this.commitWindowMs + this.patienceMs);
    else if (habits.commitsWhenIdle === undefined)
      await scope.watch('a commit of the last offsets', 2 * this.commitWindowMs, done);
    // One such commit, in any check, outweighs every window without one.
    habits.commitsWhenIdle ||= this.committed.size > 0 && done();
  }

  /** Ends a scenario. A repeat leaves no trace, so a last event on each partition shows that it has been read. */
  async conclude(note?: string, partitions = times(PARTITIONS, Number)): Promise<Observation> {
    await this.drain();
    await this.publish(partitions.map((partition) => this.parts.events.create('last', { partition })));
    return this.finish(note, partitions);
  }

  /** Waits until the consumer is through with the topic, and tells what it did. */
  async finish(note?: string, partitions = [...this.ends.keys()]): Promise<Observation> {
    await this.drain();
    await this.awaitOffsets(partitions);
    await this.awaitQuiet();
    const { copies, published, members } = this;
    const { length } = (await this.parts.effects.read()).list;
    const crashes = members.flatMap((member) => member.crashes).length;
    const allowed = published.size > length ? `, where ${published.size - length} may have none` : '';
    const counts = `${copies} messages of ${published.size} events had ${length} effects${allowed}`;
    const restarts = crashes > 0 && `restarted after ${crashes} exits of its own`;
    return { summary: [note, counts, restarts].filter(Boolean).join('; ') };
  }

  /** Gives the judge all that the effects query lists now. */
  async logEffects(): Promise<void> {
    const { effects, scope } = this.parts;
    const { list } = await effects.read();
    scope.log.holds(list.map((id) => ({ event: this.published.get(id)?.id, payload: id })));
    const refusal = this.members.find(({ evictionError }) => evictionError)?.evictionError;
    if (refusal && scope.log.outstanding.size > 0)
      throw new NotRun(
        `The broker would not end a dead member's session, so its group may still wait: ${refusal}`,
      );
  }

  /** The deadline counts from the last effect, so that it does not measure throughput. */
  private async catchesUp(spare = 0): Promise<boolean> {
    for (let left; (left = await this.backlog()) > spare;)
      if (!(await eventually(async () => (await this.backlog()) < left, this.patienceMs))) return false;
    return true;
  }

  /** It needs no probe, since each scenario concludes with new events. */
  private recovery(): Recoverable {
    const { members } = this;
    return {
      heal: () => {
        for (const cure of this.cures.splice(0)) cure();
        for (const member of members) {
          member.parts.database.restore();
          member.parts.kafka.restore();
          member.resume?.();
          member.start();
        }
      },
      drain: async () => {
        await this.catchesUp();
        await this.logEffects();
        return this.patienceMs;
      },
      restart: async () => {
        await Promise.all(members.map((member) => member.dispose()));
        await Promise.all(members.map((member) => this.bringUp(member)));
      },
    };
  }

  private causeOfLoss({ key, harm, observed }: Finding): string {
    const event =
      key === 'lost' && [...this.published.values()].find((one) => observed.startsWith(nameOf(one)));
    if (!event) return '';
    if (this.parts.effects.has(event)) return '; it came once all was healed and the consumer restarted';
    if (harm !== 'lost' || !this.committedPast(event)) return this.exits();
    return `; the consumer committed an offset past ${nameOf(event)}`;
  }

  private exits(): string {
    const crashes = this.members.flatMap((member) => member.crashes);
    if (crashes.length === 0) return '';
    return `; the consumer ended ${crashes.length} times, and last ${String(crashes.at(-1))}`;
  }

  /** Before the consumer has ever worked, that is a fault of the set-up, and no verdict. */
  private async didNotWork(member: Member, what: string): Promise<Error> {
    const { habits, settings } = this.parts;
    const expected = 'the consumer to get to work, as it did before';
    if (habits.hasApplied)
      return new Mismatch({ harm: 'stalled', expected, observed: `${member.lane} ${what}` });
    const log = member.running ? member.output.text : await member.output.final();
    return new SetupError(
      `${settings.name} did not get to work: it ${what}. Its log ends:\n${log || '(no output)'}`,
    );
  }
}
