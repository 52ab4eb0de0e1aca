import type { Address } from '../../../faults/fault-proxy';
import type { Defer } from '../../../support/clean-ups';
import { oneAtATime } from '../../../support/one-at-a-time';
import { deferred, waitUntil, withTimeout } from '../../../support/waiting';
import { viewOf, type ClusterView } from './admin-requests';
import { Door } from './door';
import { BROKER_IDS, type NodeHost, type NodeProcess } from './nodes';

const SETTLE_TIMEOUT_MS = 240_000;
/** A node may find that its port has been taken. */
const LAUNCHES = 3;

/** Three brokers and their controller, which a check may stop and cut off. */
export class KafkaCluster {
  /** Leads to some broker that is in service, as a load balancer would. So one address is enough to bootstrap from. */
  url = '';
  private readonly processes = new Map<number, NodeProcess>();
  private readonly cutOffNodes = new Set<number>();
  private readonly inService = new Set<number>();
  private readonly inTurn = oneAtATime();
  private calls = 0;
  private closed = false;

  static async start(hosts: readonly NodeHost[], defer: Defer): Promise<KafkaCluster> {
    const cluster = new KafkaCluster(hosts);
    const door = await Door.open(() => cluster.anyNode());
    defer(() => ((cluster.closed = true), door.close()));
    cluster.url = `kafka://${door.host}:${door.port}`;
    await cluster.heal();
    return cluster;
  }

  private constructor(private readonly hosts: readonly NodeHost[]) {}

  /** Returns once the caller has the cluster to itself and every node is well. `defer` gives it back. */
  async borrow(defer: Defer): Promise<void> {
    const [lent, returned] = [deferred(), deferred()];
    void this.inTurn(() => (lent.resolve(), returned.promise));
    defer(returned.resolve);
    await lent.promise;
    await this.heal();
  }

  /** A broker that is in service, each in turn. */
  anyNode(): Address {
    const ids = this.inService.size > 0 ? [...this.inService] : BROKER_IDS;
    return this.host(ids[this.calls++ % ids.length]).address;
  }

  /** What each broker in service believes, or nothing while one does not answer. */
  views(ids: Iterable<number> = this.inService): Promise<ClusterView[] | undefined> {
    if (this.closed) throw new Error('The cluster has been stopped.');
    return Promise.all(Array.from(ids, (id) => viewOf(this.host(id).address))).catch(() => undefined);
  }

  async end(id: number, signal: 'SIGKILL' | 'SIGTERM'): Promise<void> {
    this.inService.delete(id);
    const ending = Promise.resolve(this.processes.get(id)?.end(signal));
    await withTimeout(`node ${id} to end`, SETTLE_TIMEOUT_MS, ending);
  }

  async cutOff(id: number): Promise<void> {
    this.inService.delete(id);
    await this.host(id).setCutOff(true);
    this.cutOffNodes.add(id);
  }

  /** Brings every node back, and returns once all agree that every replica is in sync. */
  async heal(): Promise<void> {
    for (const id of this.cutOffNodes) await this.host(id).setCutOff(false);
    this.cutOffNodes.clear();
    const launches = new Map<NodeHost, number>();
    const keepRunning = async (host: NodeHost): Promise<void> => {
      const last = this.processes.get(host.id);
      if (this.closed || last?.hasEnded() === false) return;
      const count = launches.get(host) ?? 0;
      if (count === LAUNCHES)
        throw new Error(`Node ${host.id} keeps ending. Its log ends:\n${last?.log() ?? ''}`);
      launches.set(host, count + 1);
      this.processes.set(host.id, await host.launch());
    };
    const isWell = async (): Promise<boolean> => {
      await Promise.all(this.hosts.map(keepRunning));
      return (await this.views(BROKER_IDS))?.every(isWhole) ?? false;
    };
    await waitUntil('every node to be in sync', isWell, { timeoutMs: SETTLE_TIMEOUT_MS, intervalMs: 200 });
    for (const id of BROKER_IDS) this.inService.add(id);
  }

  private host(id: number | undefined): NodeHost {
    const host = this.hosts.find((each) => each.id === id);
    if (!host) throw new Error(`The cluster has no node ${String(id)}.`);
    return host;
  }
}

function isWhole({ brokers, partitions }: ClusterView): boolean {
  return (
    brokers.length === BROKER_IDS.length &&
    partitions.every(({ leader, replicas, inSync }) => leader >= 0 && inSync.length === replicas.length)
  );
}
