import type { GroupClient, OutgoingRecord } from '../../../brokers/kafka/group-client';
import type { CommitFault } from '../../../faults/kafka/group-proxy';
import { demandNone, LeftOut, Mismatch, NotRun, SetupError, type Observation } from '../../../harness/check';
import type { TestDatabase } from '../../../harness/database/test-database';
import type { ArmedFault } from '../../../harness/fault-ledger';
import type { Scope } from '../../../harness/scope';
import type { RunContext } from '../../../harness/suite';
import { times } from '../../../support/times';
import { eventually } from '../../../support/waiting';
import type { Settings } from '../settings';
import type { Effects } from './effects';
import { PARTITIONS, type ConsumerEvent, type Events } from './events';
import { judgeEffects, type Expected } from './judge-effects';
import type { Member } from './member';

/** What has been seen of this consumer, in any check. */
export interface Habits {
  hasApplied: boolean;
  /** Its slowest start. */
  startMs: number;
  /** Whether it commits offsets to Kafka without being given more to read. Unset until a check has waited for that. */
  commitsWhenIdle?: boolean;
}

export interface RigParts {
  readonly settings: Settings;
  readonly run: RunContext;
  readonly scope: Scope;
  readonly habits: Habits;
  readonly topic: string;
  readonly database: TestDatabase;
  readonly effects: Effects;
  readonly events: Events;
  readonly groups: GroupClient;
  createMember(number: number): Promise<Member>;
  /** One more rig for the same check. */
  another(): Promise<Rig>;
}

/** Long enough for a consumer that has a message to do something with it. */
export const GLANCE_MS = 300;
const PROBE_INTERVAL_MS = 2_000;
const NAMED_IN_TIMELINE = 6;

/** What a scenario works with. Scenarios act, and `judgeEffects` judges. */
export class Rig {
  readonly members: Member[] = [];
  /** In the order of their first copies. */
  readonly published = new Map<string, Expected>();
  /** Is asked about each offset commit, after `committedPast` has come to count it. */
  onCommit?: (member: Member) => Promise<CommitFault | undefined>;
  private readonly offsets = new Map<string, number>();
  /** For each partition: the end of the log, and the furthest offset that the consumer has asked to commit. */
  private readonly ends = new Map<number, number>();
  private readonly committed = new Map<number, number>();
  private copies = 0;

  constructor(readonly parts: RigParts) {}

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
    member.parts.kafka.onCommit = async ({ offsets }) => {
      for (const { topic, partition, offset } of offsets)
        if (topic === this.parts.topic && offset > (this.committed.get(partition) ?? 0))
          this.committed.set(partition, offset);
      return this.onCommit?.(member);
    };
    await this.bringUp(member);
    member.supervised = true;
    if (this.members.length === 1) await this.parts.effects.setAsideSeeds(this.published);
    return member;
  }

  /** Starts an instance that is not running, and waits until it is at work. */
  async bringUp(member: Member): Promise<void> {
    const { settings, habits } = this.parts;
    const startedAt = performance.now();
    member.start();
    const ended = (): boolean => !member.running && !member.supervised;
    await eventually(() => member.atWork || ended(), settings.startTimeoutMs);
    if (!member.atWork) {
      const [problem] = member.parts.kafka.problems;
      const silent = `did not read from {{kafkaBrokers}} within ${settings.startTimeoutMs} ms`;
      throw await this.didNotWork(
        member,
        ended() ? String(member.crashes.at(-1)) : `${silent}${problem ? ` (${problem})` : ''}`,
      );
    }
    habits.startMs = Math.max(habits.startMs, performance.now() - startedAt);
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
    const deadline = performance.now() + this.patienceMs;
    while (untouched().length > 0) {
      if (performance.now() > deadline)
        throw await this.didNotWork(
          member,
          `started, and consumer.effects listed no event of partition ${untouched().join(', ')} within ${this.patienceMs} ms${this.exits()}. ` +
            'See that consumer.message gives what it can read, and that event_id is what {{eventId}} was',
        );
      const more = untouched().map((partition) => events.create('probe', { partition, optional: true }));
      probes.push(...more);
      await this.publish(more, { quietly: true });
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

  /** Publishes a copy of each. Those of one partition are one batch. */
  async publish(events: readonly ConsumerEvent[], { quietly = false } = {}): Promise<void> {
    if (!quietly) {
      const named =
        events.length > NAMED_IN_TIMELINE
          ? `${events.length} messages`
          : events.map(({ label }) => label).join(', ');
      this.parts.scope.record('topic', 'send', `publish ${named}`);
    }
    for (const partition of new Set(events.map((event) => event.partition))) {
      const batch = events.filter((event) => event.partition === partition);
      const records = await Promise.all(batch.map((event) => this.parts.events.recordOf(event)));
      // An event lies no earlier than this, which must be known before the consumer can commit past it.
      const end = this.ends.get(partition) ?? 0;
      for (const [index, event] of batch.entries()) {
        this.expect(event);
        if (!this.offsets.has(event.id)) this.offsets.set(event.id, end + index);
      }
      await this.publishRecords(partition, records);
    }
  }

  async publishRecords(partition: number, records: readonly OutgoingRecord[]): Promise<void> {
    const { groups, topic } = this.parts;
    const end = (await groups.publish(topic, partition, records)) + records.length;
    this.ends.set(partition, Math.max(end, this.ends.get(partition) ?? 0));
  }

  /** Notes that a copy of the event is on the topic. Where another has published it, `partition` says where. */
  expect(event: Expected, partition?: number): void {
    if (partition !== undefined) this.ends.set(partition, (this.ends.get(partition) ?? 0) + 1);
    this.copies += 1;
    if (!this.published.has(event.id)) this.published.set(event.id, event);
  }

  /** Whether the consumer has asked to commit an offset beyond the event's first copy. */
  committedPast({ id, partition }: ConsumerEvent): boolean {
    return (this.committed.get(partition) ?? 0) > (this.offsets.get(id) ?? Infinity);
  }

  /** How many events are still owed an effect. */
  async backlog(): Promise<number> {
    const effects = await this.parts.effects.read();
    return [...this.published.values()].filter((event) => !event.optional && !effects.has(event)).length;
  }

  /** Waits for every effect that is owed. The deadline counts from the last one, so that it does not measure throughput. */
  async drain(): Promise<void> {
    for (let left; (left = await this.backlog()) > 0;)
      if (!(await eventually(async () => (await this.backlog()) < left, this.patienceMs))) await this.judge();
  }

  /** Publishes, and waits for the effects. */
  async apply(events: readonly ConsumerEvent[]): Promise<void> {
    await this.publish(events);
    await this.drain();
  }

  /** Waits for a fault to strike. A lost or repeated effect outranks a miss. */
  async awaitFault(fault: ArmedFault): Promise<void> {
    if (!(await eventually(() => fault.struck, this.patienceMs))) await this.judge();
    fault.confirm();
  }

  /** Returns once no instance is in the middle of a transaction, and none has begun one for a moment. */
  async awaitQuiet(): Promise<void> {
    const idle = (): boolean => !this.members.some(({ busy }) => busy);
    await this.parts.scope.watch('late effects', GLANCE_MS);
    await eventually(idle, 10 * GLANCE_MS);
  }

  /** Ends a scenario. A repeat leaves no trace, so a last event on each partition shows that it has been read. */
  async conclude(note?: string, partitions = times(PARTITIONS, Number)): Promise<Observation> {
    await this.drain();
    await this.publish(partitions.map((partition) => this.parts.events.create('last', { partition })));
    return this.settle(note, partitions);
  }

  /** Waits until the consumer is through with the topic, and judges. */
  async settle(note?: string, partitions = [...this.ends.keys()]): Promise<Observation> {
    await this.drain();
    await this.awaitOffsets(partitions);
    await this.awaitQuiet();
    return { summary: [note, await this.judge()].filter(Boolean).join('; ') };
  }

  /** Holds all effects to the same rules, whatever the scenario is about. */
  async judge(): Promise<string> {
    const { list } = await this.parts.effects.read();
    const findings = judgeEffects([...this.published.values()], list, this.parts.settings.promises.ordering);
    const refusal = this.members.find(({ evictionError }) => evictionError)?.evictionError;
    if (refusal && findings.length > 0 && findings.every(({ key }) => key === 'lost'))
      throw new NotRun(
        `The broker would not end a dead member's session, so its group may still wait: ${refusal}`,
      );
    demandNone(
      findings.map((finding) =>
        finding.key === 'lost'
          ? { ...finding, observed: `${finding.observed}${this.causeOfLoss()}` }
          : finding,
      ),
    );
    const crashes = this.members.flatMap((member) => member.crashes).length;
    const restarts = crashes > 0 ? `; restarted after ${crashes} exits of its own` : '';
    const spared = this.published.size - list.length;
    const allowed = spared > 0 ? `, where ${spared} may have none` : '';
    return `${this.copies} messages of ${this.published.size} events had ${list.length} effects${allowed}${restarts}`;
  }

  /** A commit of the last offset is the consumer's own word that it is done. One that keeps offsets elsewhere gives none. */
  private async awaitOffsets(partitions = times(PARTITIONS, Number)): Promise<void> {
    const { habits } = this.parts;
    if (habits.commitsWhenIdle === false) return;
    const done = (): boolean =>
      partitions.every((one) => (this.committed.get(one) ?? 0) >= (this.ends.get(one) ?? 0));
    await eventually(done, 2 * this.commitWindowMs);
    habits.commitsWhenIdle ??= this.committed.size > 0;
  }

  private causeOfLoss(): string {
    const lost = [...this.published.values()].find(
      (event) => !event.optional && !this.parts.effects.has(event),
    );
    if (lost && 'partition' in lost && this.committedPast(lost as ConsumerEvent))
      return `; the consumer committed an offset past ${lost.label}`;
    return ` after ${this.patienceMs} ms${this.exits()}`;
  }

  private exits(): string {
    const crashes = this.members.flatMap((member) => member.crashes);
    if (crashes.length === 0) return '';
    return `; the consumer ended ${crashes.length} times, and last ${String(crashes.at(-1))}`;
  }

  /** Before the consumer has ever worked, that is a fault of the set-up, and no verdict. */
  private async didNotWork(member: Member, what: string): Promise<Error> {
    const { habits, settings } = this.parts;
    if (habits.hasApplied)
      return new Mismatch({
        expected: 'the consumer to get to work, as it did before',
        observed: `${member.lane} ${what}`,
      });
    const log = member.running ? member.output.text : await member.output.final();
    return new SetupError(
      `${settings.name} did not get to work: it ${what}. Its log ends:\n${log || '(no output)'}`,
    );
  }
}
