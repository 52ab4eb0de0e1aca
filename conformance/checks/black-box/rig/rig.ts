import { setTimeout as sleep } from 'node:timers/promises';
import type { FaultProxy } from '../../../faults/fault-proxy';
import { checkHistory, type Violation } from '../../../history/check-history';
import { describeTotals, findingOf } from '../../../history/describe';
import type { Terms } from '../../../history/history';
import { demand, demandNone, NotRun, type Observation } from '../../../harness/check';
import { TimedOut, waitUntil } from '../../../support/waiting';
import type { Settings } from '../config/settings';
import type { Destination, Observers } from '../destination/destination';
import { carrying, type Hold } from '../destination/gate';
import type { Writers } from '../writers/writers';
import type { DatabaseControl } from './database-control';
import type { EventOptions, TestEvent } from './event-source';
import type { RelayInstance } from './relay-instance';
import { awaitJoining, warmUp } from './warm-up';

export interface RigParts extends Observers {
  readonly settings: Settings;
  readonly seed: number;
  readonly terms: Terms;
  readonly database: DatabaseControl;
  readonly destination: Destination;
  readonly writers: Writers;
  readonly writerProxy: FaultProxy;
  createInstance(number: number): Promise<RelayInstance>;
}

/** What a scenario works with. Scenarios act, and the history checker judges. */
export class Rig {
  readonly instances: RelayInstance[] = [];
  violations: readonly Violation[] = [];
  /** Long enough for the relay to have looked for work several times. */
  readonly glanceMs: number;
  readonly recoveryMs: number;

  constructor(readonly parts: RigParts) {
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

  /** Commits one event in a transaction of its own. */
  async commit(aggregate: string, options?: EventOptions): Promise<TestEvent> {
    const event = this.parts.events.create(aggregate, options);
    await this.parts.writers.write([event]);
    return event;
  }

  /** Commits an event, and returns once the relay is waiting for the answer to its send. */
  async commitAndHold(aggregate: string): Promise<Hold & { event: TestEvent }> {
    const event = this.parts.events.create(aggregate);
    const hold = this.parts.gate.hold(carrying(event));
    await this.parts.writers.write([event]);
    await this.awaitSend(hold.sends);
    this.parts.recorder.fault('destination', `holds the send of ${event.id.slice(0, 8)}…`);
    return { ...hold, event };
  }

  async until(condition: () => boolean | Promise<boolean>, timeoutMs = this.recoveryMs): Promise<boolean> {
    try {
      return await waitUntil('a condition', condition, { timeoutMs });
    } catch (error) {
      if (error instanceof TimedOut) return false;
      throw error;
    }
  }

  /** Gives the relay time to do something wrong. No condition marks the moment when it has not. */
  watchFor(durationMs = this.glanceMs): Promise<void> {
    return sleep(durationMs);
  }

  /** A fault that never fires proves nothing, unless the history shows a violation anyway. */
  async awaitFault(fault: string, fired: () => boolean | Promise<boolean>, hint = ''): Promise<void> {
    if (await this.until(fired)) return;
    await this.judge();
    throw new NotRun(`The fault never fired: ${fault}. ${hint}`.trim());
  }

  awaitSend(sends: readonly unknown[]): Promise<void> {
    return this.awaitFault(
      'no send was seen to hold the event',
      () => sends.length > 0,
      'Compressed sends cannot be told apart.',
    );
  }

  /** Waits for every event that is owed, and fails the check at the deadline. */
  async drain(): Promise<void> {
    const { recorder } = this.parts;
    if (!(await this.until(() => recorder.outstanding.size === 0 || recorder.flooded))) await this.judge();
  }

  /** Ends a scenario: drains, watches for stragglers, and judges the whole history. */
  async conclude(note?: string): Promise<Observation> {
    await this.drain();
    await this.watchFor(Math.max(200, 2 * this.parts.settings.relay.pollIntervalMs));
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

  async judge(): Promise<string> {
    const { destination, recorder, terms } = this.parts;
    await destination.catchUp();
    if (!recorder.flooded) recorder.record({ type: 'deadline', waitedMs: this.recoveryMs });
    const { violations, totals } = checkHistory(recorder.entries, terms);
    this.violations = violations;
    demandNone(violations.map(findingOf));
    demand(
      !recorder.flooded,
      'a bounded number of sends',
      `a flood, cut off after ${recorder.entries.length} entries`,
    );
    return describeTotals(totals);
  }

  /** Starts one more instance, and does not wait for it. */
  async launch(): Promise<RelayInstance> {
    const instance = await this.parts.createInstance(this.instances.length + 1);
    this.instances.push(instance);
    instance.supervised = this.instances.length > 1;
    instance.start();
    return instance;
  }
}
