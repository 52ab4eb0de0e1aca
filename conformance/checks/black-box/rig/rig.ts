import type { Finding } from '../../../../reports/model';
import { demand, demandNone, type Observation } from '../../../harness/check';
import type { OwnServer } from '../../../harness/database/own-server';
import type { TestDatabase } from '../../../harness/database/test-database';
import type { ArmedFault, FaultOptions } from '../../../harness/fault-ledger';
import { TryAgain, type Scope } from '../../../harness/scope';
import type { RunContext } from '../../../harness/suite';
import { checkHistory, type Violation } from '../../../history/check-history';
import { describeTotals, findingOf } from '../../../history/describe';
import type { Terms } from '../../../history/history';
import { eventually } from '../../../support/waiting';
import type { Settings } from '../config/settings';
import { carrying, type Gate, type Hold, type Offer } from '../destination/gate';
import type { Intake } from '../destination/intake';
import type { Receiver } from '../destination/receiver';
import type { Writers } from '../writers/writers';
import type { EventOptions, EventSource, TestEvent } from './event-source';
import type { Pace } from './pace';
import type { Recorder } from './recorder';
import type { RelayInstance } from './relay-instance';
import { awaitJoining, warmUp } from './warm-up';

export interface RigParts {
  readonly settings: Settings;
  readonly run: RunContext;
  readonly scope: Scope;
  /** What has been measured of this relay, in any check. */
  readonly pace: Pace;
  /** How many rigs may run at once. */
  readonly width: number;
  /** For a check that asked for one. */
  readonly server?: OwnServer;
  /** Whether the destination is on three Kafka nodes. */
  readonly onCluster?: boolean;
  readonly terms: Terms;
  readonly gate: Gate;
  readonly intake: Intake;
  readonly events: EventSource;
  readonly recorder: Recorder;
  readonly database: TestDatabase;
  readonly receiver: Receiver;
  readonly writers: Writers;
  /** Where the proxies of instances and writers that start from now on lead. */
  readonly routes: { relays: string; writers: string };
  createInstance(number: number): Promise<RelayInstance>;
  /** One more rig for the same check. */
  another(): Promise<Rig>;
  close(): Promise<void>;
}

export type HeldSends = Hold & { readonly fault: ArmedFault };

const HARDENING_FIXES: Partial<Record<Violation['kind'], string>> = {
  missing:
    "Store the event in the caller's transaction. Whatever a writer does after its commit is lost with it.",
  'unexplained-duplicate':
    'Give each event one sender at a time: claim it before a send, by the writer too, and renew or check the claim while it waits.',
};

/** What a scenario works with. Scenarios act, and the history checker judges. */
export class Rig {
  violations: readonly Violation[] = [];
  /** The hardening demands that the latest judgement found broken. */
  objections: Finding[] = [];
  /** Long enough for the relay to have looked for work several times. */
  readonly glanceMs: number;
  readonly recoveryMs: number;

  constructor(
    readonly parts: RigParts,
    readonly instances: RelayInstance[],
  ) {
    const { relay, promises } = parts.settings;
    this.glanceMs = Math.max(3 * relay.pollIntervalMs, 500);
    this.recoveryMs = promises.recoveryMs;
  }

  /** Starts the first instance, and returns it once it has delivered something. */
  async start(): Promise<RelayInstance> {
    const instance = await this.launch();
    await warmUp(this, instance);
    instance.supervised = true;
    return instance;
  }

  /** Starts further instances up to this total, where the promises allow more than one. */
  async scaleTo(total: number): Promise<void> {
    while (this.parts.settings.promises.instances !== 'one' && this.instances.length < total)
      await awaitJoining(this, await this.launch());
  }

  /** Starts one more instance, and does not wait for it. */
  async launch(): Promise<RelayInstance> {
    const instance = await this.parts.createInstance(this.instances.length + 1);
    this.instances.push(instance);
    instance.supervised = this.instances.length > 1;
    instance.start();
    return instance;
  }

  /** Commits one event in a transaction of its own. */
  async commit(aggregate: string, options?: EventOptions): Promise<TestEvent> {
    const event = this.parts.events.create(aggregate, options);
    await this.parts.writers.write([event]);
    return event;
  }

  /** Holds matching sends. The hold is a fault, and so is any failure with which they are released. */
  hold(matches: (offer: Offer) => boolean, options?: FaultOptions): HeldSends {
    const { gate, scope } = this.parts;
    const { sends, release } = gate.hold(matches);
    const hint = "A send to a broker is known by the event's id or payload, as text, base64 or gzip.";
    return {
      sends,
      fault: scope.faults.arm('hold-send', 'the hold of a send', {
        evidence: () => sends.length,
        hint,
        ...options,
      }),
      release(verdict = 'accept') {
        const evidence = (): number => sends.filter((offer) => offer.verdict === verdict).length;
        if (verdict !== 'accept')
          scope.faults.arm('fail-send', 'the failure of a send', { evidence, ...options });
        release(verdict);
      },
    };
  }

  /** Commits an event, and returns once its sender is waiting for the answer. */
  async commitAndHold(aggregate: string, options?: EventOptions): Promise<HeldSends & { event: TestEvent }> {
    const event = this.parts.events.create(aggregate, options);
    const hold = this.hold(carrying(event));
    await this.parts.writers.write([event]);
    await this.awaitFault(hold.fault);
    this.parts.recorder.fault('destination', `holds the send of ${event.id.slice(0, 8)}…`);
    return { ...hold, event };
  }

  until(condition: () => boolean | Promise<boolean>, timeoutMs = this.recoveryMs): Promise<boolean> {
    return eventually(condition, timeoutMs);
  }

  /** Gives the relay time to do something wrong. No condition marks the moment when it has not. */
  watchFor(
    what: string,
    durationMs = this.glanceMs,
    sooner?: () => boolean | Promise<boolean>,
  ): Promise<boolean> {
    return this.parts.scope.watch(what, durationMs, sooner);
  }

  /** Waits for a fault to strike, and does `meanwhile` as it waits. A violation in the history outranks a miss. */
  async awaitFault(fault: ArmedFault, meanwhile?: () => unknown): Promise<void> {
    const struck = async (): Promise<boolean> => (await meanwhile?.(), fault.struck);
    if (!(await this.until(struck))) await this.judge();
    fault.confirm();
  }

  /** Waits for every event that is owed, and fails the check at the deadline. A relay in full flow may finish. */
  async drain(): Promise<void> {
    const { recorder } = this.parts;
    const isOver = (): boolean => recorder.outstanding.size === 0 || recorder.flooded;
    const hasStalled = (): boolean => performance.now() - recorder.progressedAt > 4 * this.glanceMs;
    await this.until(isOver);
    await this.until(() => isOver() || hasStalled(), Infinity);
    if (!isOver()) await this.judge();
  }

  /** The same for a backlog: the deadline counts from the last arrival, so that it does not measure throughput. */
  async drainBacklog(sooner = (): boolean => false): Promise<void> {
    const { outstanding } = this.parts.recorder;
    for (let left; (left = outstanding.size) > 0 && !sooner();)
      if (!(await this.until(() => outstanding.size < left || sooner()))) {
        await this.judge();
        return;
      }
  }

  /** Ends a scenario: drains, watches for stragglers, and judges the whole history. */
  async conclude(note?: string): Promise<Observation> {
    await this.drain();
    await this.watchFor('late sends', Math.max(200, 2 * this.parts.settings.relay.pollIntervalMs));
    const totals = await this.judge();
    const crashes = this.instances.flatMap((instance) => instance.crashes).length;
    const restarts = crashes > 0 && `restarted after ${crashes} exits of its own`;
    return { summary: [note, totals, restarts].filter(Boolean).join('; ') };
  }

  /** The same for a scenario in which the relay has no excuse for exiting. */
  async concludeAlive(cause: string, note?: string): Promise<Observation> {
    const observation = await this.conclude(note);
    const [crash] = this.instances.flatMap(({ crashes }) => crashes);
    demand(crash === undefined, `the relay to outlive ${cause}`, `it ${String(crash)}`);
    return observation;
  }

  /** On a starved machine a sound relay's claim can run out, so its duplicates must show again. The last attempt stands. */
  confirmDuplicates(): void {
    const { recorder, scope } = this.parts;
    const doubtful =
      this.objections.length > 0 && this.objections.every(({ key }) => key === 'unexplained-duplicate');
    if (!doubtful || !recorder.starved || scope.isLastAttempt) return;
    this.objections = [];
    throw new TryAgain('The machine was so busy that it may have caused the duplicates.');
  }

  /** Holds the whole history to the same rules, whatever the scenario is about. */
  async judge(): Promise<string> {
    const { receiver, recorder, terms } = this.parts;
    await receiver.catchUp();
    if (!recorder.flooded) recorder.record({ type: 'deadline', waitedMs: this.recoveryMs });
    // A scenario's own limit on deliveries says the same more plainly.
    const judged = checkHistory(recorder.entries, { ...terms, duplicateBudget: true });
    const limited = judged.violations.some(({ kind }) => kind === 'duplicated');
    this.violations = judged.violations.filter(({ kind }) => !limited || kind !== 'unexplained-duplicate');
    this.objections = this.violations
      .filter(({ example }) => example.hardening)
      .map((violation) => ({ ...findingOf(violation), fix: HARDENING_FIXES[violation.kind] }));
    demandNone(this.violations.filter(({ example }) => !example.hardening).map(findingOf));
    demand(
      !recorder.flooded,
      'a bounded number of sends',
      `a flood, cut off after ${recorder.entries.length} entries`,
    );
    return describeTotals(judged.totals);
  }
}
