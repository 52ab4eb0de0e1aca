import { demand, type Observation } from '../../../harness/check';
import type { OwnServer } from '../../../harness/database/own-server';
import type { TestDatabase } from '../../../harness/database/test-database';
import type { ArmedFault, FaultOptions } from '../../../harness/fault-ledger';
import type { Scope } from '../../../harness/scope';
import type { RunContext } from '../../../harness/suite';
import { describeTotals } from '../../../history/describe';
import { eventually } from '../../../support/waiting';
import type { Settings } from '../config/settings';
import { carrying, type Gate, type Hold, type Offer } from '../destination/gate';
import type { Intake } from '../destination/intake';
import type { Receiver } from '../destination/receiver';
import type { Requests } from '../application/requests';
import type { Writing } from '../writers/writer';
import type { EventOptions, EventSource, TestEvent } from './event-source';
import type { Pace } from './pace';
import type { EvidenceLog } from '../../../history/evidence-log';
import type { RelayInstance } from './relay-instance';
import { awaitJoining, awaitMigration, warmUp } from './warm-up';
import { runningMs } from '../../../support/running-time';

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
  readonly gate: Gate;
  readonly intake: Intake;
  readonly events: EventSource;
  readonly log: EvidenceLog;
  readonly database: TestDatabase;
  readonly receiver: Receiver;
  readonly writers: Writing;
  /** The same, where they are requests to an application. */
  readonly requests?: Requests;
  /** Where the proxies of instances and writers that start from now on lead. */
  readonly routes: { relays: string; writers: string };
  createInstance(number: number): Promise<RelayInstance>;
  /** The config's `replay` command, not yet started, with these placeholders beside the usual ones. */
  createOperator(values: Record<string, string>): Promise<RelayInstance>;
  /** One more rig for the same check. */
  another(): Promise<Rig>;
}

export type HeldSends = Hold & { readonly fault: ArmedFault };

/** What a black-box scenario works with. Scenarios act and record, and the judge reads the log. */
export class Rig {
  /** What ends the faults that no proxy, gate or trigger holds. */
  readonly cures: (() => Promise<unknown>)[] = [];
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

  /** Whether the relay must run for an append to succeed: it is the application, or a driver calls it. */
  get appendsThroughRelay(): boolean {
    const { settings, writers } = this.parts;
    return settings.relayServes || writers.goesAround === true;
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
    await awaitMigration(this);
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

  /** Ends the relay, with what `commit` commits still unsent. One that also serves the requests must run until then. */
  async stopWithUnsent(relay: RelayInstance, commit: () => Promise<unknown>): Promise<void> {
    const hold = this.appendsThroughRelay ? this.parts.gate.hold(() => true) : undefined;
    if (!hold) await relay.stop(this.recoveryMs);
    await commit();
    if (hold) await relay.kill();
    hold?.release('reject');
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
        lane: 'destination',
        hint,
        ...options,
      }),
      release(verdict = 'accept') {
        const evidence = (): number => sends.filter((offer) => offer.verdict === verdict).length;
        if (verdict !== 'accept')
          scope.faults.arm('fail-send', 'the failure of a send', {
            evidence,
            lane: 'destination',
            ...options,
          });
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

    return { ...hold, event };
  }

  /** By default for as long as the relay has promised to take, and for a start, which is no part of that promise. */
  async until(condition: () => boolean | Promise<boolean>, timeoutMs?: number): Promise<boolean> {
    const { startMs } = this.parts.pace;
    const since = runningMs() - startMs;
    if (await eventually(condition, timeoutMs ?? this.recoveryMs)) return true;
    const hasHadItsTime = (): boolean =>
      this.instances.every(
        ({ startedAt, pollsSince }) =>
          startedAt <= since || (pollsSince >= startedAt && runningMs() > pollsSince + this.recoveryMs),
      );
    let isMet = false;
    if (timeoutMs === undefined)
      await eventually(async () => hasHadItsTime() || (isMet = await condition()), 2 * startMs);
    return isMet;
  }

  /** Gives the relay its chance to do something wrong. */
  watchFor(
    what: string,
    durationMs = this.glanceMs,
    sooner?: () => boolean | Promise<boolean>,
  ): Promise<boolean> {
    return this.parts.scope.watch(what, durationMs, sooner);
  }

  /** While a send is unanswered, every other instance gets to look at the same rows. */
  async letOthersLook(): Promise<void> {
    await this.watchFor('a second sender', 1.5 * this.parts.settings.relay.pollIntervalMs + 100);
  }

  async watchForStragglers(): Promise<void> {
    await this.watchFor('late sends', Math.max(200, 2 * this.parts.settings.relay.pollIntervalMs));
    await this.parts.receiver.catchUp();
  }

  /** Waits for a fault to strike, and does `meanwhile` as it waits. */
  async awaitFault(fault: ArmedFault, meanwhile?: () => unknown): Promise<void> {
    await this.until(async () => (await meanwhile?.(), fault.struck));
    fault.confirm();
  }

  /** Whether all that is owed arrives, or `sooner` holds. The deadline counts from the last arrival, so it measures no throughput. */
  async settles(sooner = (): boolean => false): Promise<boolean> {
    const { log } = this.parts;
    const isOver = (): boolean => log.outstanding.size === 0 || log.flooded || sooner();
    for (let seen = log.progressedAt; !isOver(); seen = log.progressedAt)
      if (!(await this.until(() => isOver() || log.progressedAt > seen))) return false;
    return true;
  }

  /** The same, and ends the scenario at the deadline. */
  async drain(sooner?: () => boolean): Promise<void> {
    if (!(await this.settles(sooner))) await this.judge();
  }

  /** Ends a scenario: drains, watches for stragglers, and has the whole log judged. */
  async conclude(note?: string): Promise<Observation> {
    await this.drain();
    await this.watchForStragglers();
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

  /** For when all that is owed has had its time. */
  async judge(): Promise<string> {
    const { log, receiver, scope } = this.parts;
    await receiver.catchUp();
    log.deadline(this.recoveryMs);
    return describeTotals(scope.judge());
  }
}
