import { setTimeout as sleep } from 'node:timers/promises';
import type { ArmedFault, FaultKind } from '../../../harness/fault-ledger';
import { resolvesWithin } from '../../../support/waiting';
import { busiestPartition, nodesOf, whileDisturbed } from '../rig/nodes';
import type { RelayInstance } from '../rig/relay-instance';
import type { Rig } from '../rig/rig';
import { CLUSTER_FAULT_KINDS, FAULT_KINDS, type PlannedFault } from './plan';

const LEDGER_KINDS: Record<PlannedFault['kind'], FaultKind> = {
  kill: 'kill',
  pause: 'pause',
  restart: 'stop',
  'cut-database': 'cut',
  reject: 'fail-send',
  'lose-ack': 'fail-send',
  'kill-leader': 'kill',
};

/** Carries out planned faults, and undoes each. */
export class Nemesis {
  /** How many faults of each kind are known to have struck. Each kind must. */
  readonly fired: ReadonlyMap<PlannedFault['kind'], ArmedFault>;
  /** No event has two sends failed, since a relay may rightly give up on one that keeps failing. */
  private readonly failedOnce = new Set<string>();

  constructor(private readonly rig: Rig) {
    const { faults } = rig.parts.scope;
    const kinds = rig.parts.onCluster ? CLUSTER_FAULT_KINDS : FAULT_KINDS;
    this.fired = new Map(
      kinds.map((kind) => [
        kind,
        faults.arm(LEDGER_KINDS[kind], `the random ${kind}`, { lane: 'suite', repeats: 0 }),
      ]),
    );
  }

  async inflict(fault: PlannedFault): Promise<void> {
    await sleep(fault.delayMs);
    const relay = this.rig.instances[fault.instance];
    const [struck] = await Promise.all([relay && this.strike(fault, relay), this.strikeWriter(fault)]);
    if (struck) this.fired.get(fault.kind)?.strike();
  }

  /** An append driver is killed or paused with the relay, as its commit comes back. */
  private async strikeWriter({ kind, durationMs }: PlannedFault): Promise<void> {
    const { events, settings, writers } = this.rig.parts;
    if ('sql' in settings.append || settings.relayServes || (kind !== 'kill' && kind !== 'pause')) return;
    const transaction = await writers.begin([events.create(`writer-${kind}`)]).catch(() => undefined);
    if (!transaction) return;
    const { writer } = transaction;
    const stop = writer.database.intercept({
      after: async ({ transaction: { result } }) => {
        if (result !== 'committed') return undefined;
        stop();
        if (kind === 'kill') return writers.kill(writer).then(() => undefined);
        const resume = writers.pause(writer);
        setTimeout(() => resume?.(), durationMs);
        return undefined;
      },
    });
    await transaction.end('commit').catch(() => undefined);
    stop();
  }

  private async strike(fault: PlannedFault, relay: RelayInstance): Promise<boolean> {
    const { kind, durationMs } = fault;
    if (kind === 'reject' || kind === 'lose-ack') return this.failSends(kind, fault.sends);
    if (kind === 'cut-database') return this.cutDatabase(durationMs);
    if (kind === 'kill-leader') return this.killLeader(durationMs);
    if (!(await this.rig.until(() => relay.running))) return false;
    if (kind === 'pause') {
      const resume = relay.pause();
      await sleep(durationMs);
      resume?.();
    } else if (kind === 'restart') {
      await relay.stop(this.rig.recoveryMs);
      await this.bringBack(relay);
    } else {
      // A kill does most harm in the middle of a send, so it waits a moment for one.
      const hold = this.rig.parts.gate.hold(({ from }) => from === relay.number);
      await this.rig.until(() => hold.sends.length > 0, this.rig.glanceMs);
      await relay.kill();
      for (const { events } of hold.sends) for (const id of events) this.failedOnce.add(id);
      hold.release('reject');
      await sleep(durationMs);
      await this.bringBack(relay);
    }
    return true;
  }

  /** Waits until it is back at work, or a slow starter would only ever be struck while starting. */
  private async bringBack(relay: RelayInstance): Promise<void> {
    const { counts } = relay.proxies.database;
    const before = counts.connections;
    relay.start();
    await this.rig.until(() => counts.connections > before);
    const { outstanding } = this.rig.parts.log;
    const owed = [...outstanding];
    await this.rig.until(() => owed.length === 0 || owed.some((id) => !outstanding.has(id)));
  }

  private async killLeader(durationMs: number): Promise<boolean> {
    await whileDisturbed(this.rig, async () => {
      await nodesOf(this.rig).killLeader(busiestPartition(this.rig));
      await sleep(durationMs);
    });
    return true;
  }

  private async cutDatabase(durationMs: number): Promise<boolean> {
    const { log, settings } = this.rig.parts;
    const relayProxies = this.rig.instances.map(({ proxies }) => proxies.database);
    if ('sql' in settings.append) await this.cutWriters();
    const ending = log.lasting('database', 'is cut off');
    const cuts = relayProxies.map((proxy) => proxy.cut());
    const struck = (): boolean => cuts.some((cut) => cut.connections > 0);
    await Promise.all([sleep(durationMs), this.rig.until(struck)]);
    for (const proxy of relayProxies) proxy.restore();
    ending('is back');
    return struck();
  }

  /** Aims at a commit that has gone through and has had no reply. */
  private async cutWriters(): Promise<void> {
    const { writers } = this.rig.parts;
    const all = [...writers.all];
    const lostReplies = all.map((writer) => {
      writer.doomed = true;
      return writer.database.dropReplies('commit\0');
    });
    await this.rig.until(() => lostReplies.some(({ bytes }) => bytes > 0), 100);
    for (const { database } of all) database.cut();
    await writers.disconnect();
  }

  private async failSends(verdict: 'reject' | 'lose-ack', count: number): Promise<boolean> {
    const { gate, log } = this.rig.parts;
    let left = count;
    const followers: Promise<unknown>[] = [];
    const remove = gate.add(({ events }) => {
      if (left === 0 || events.some((id) => this.failedOnce.has(id))) return undefined;
      for (const id of events) this.failedOnce.add(id);
      left -= 1;
      const follower = this.follow(events[0]);
      followers.push(follower);
      // The append may be waiting for a lock that the relay holds until it has its answer.
      return resolvesWithin(this.rig.glanceMs, follower).then(() => {
        log.fault('destination', verdict === 'reject' ? 'rejects a send' : 'loses an acknowledgement');
        return verdict;
      });
    });
    await this.rig.until(() => left === 0, this.rig.glanceMs);
    // The round's events may all be through, so this gives the relay something to send.
    if (left === count) await this.rig.until(() => this.rig.commit('bait').then(Boolean, () => false));
    await this.rig.until(() => left < count);
    remove();
    await Promise.all(followers);
    return left < count;
  }

  /** Puts an event behind one whose send is about to fail, so that an overtaking is not left to chance. */
  private async follow(eventId = ''): Promise<void> {
    const aggregate = this.rig.parts.events.aggregateOf(eventId);
    // A cut database may fail it, which the history records.
    if (aggregate !== undefined) await this.rig.commit(aggregate).catch(() => undefined);
  }
}
