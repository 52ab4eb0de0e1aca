import { growTopic, handOver, type Partition } from '../brokers/kafka/cluster/admin-requests';
import type { KafkaCluster } from '../brokers/kafka/cluster/kafka-cluster';
import { BROKER_IDS, MIN_IN_SYNC } from '../brokers/kafka/cluster/nodes';
import { errorMessage } from '../support/error-message';
import { TimedOut, waitUntil } from '../support/waiting';
import { NotRun } from './check';
import type { FaultKind } from './fault-ledger';
import type { Scope } from './scope';

const EFFECT_TIMEOUT_MS = 60_000;
const ADDED_PARTITIONS = 2;

type Condition = (partitions: readonly Partition[]) => boolean;

/**
 * What can befall the nodes under one topic. Each fault returns once it has struck, which is when the brokers that are
 * still in service all report its effect. It lasts until `heal`.
 */
export class NodeFaults {
  constructor(
    private readonly cluster: KafkaCluster,
    private readonly scope: Scope,
    private readonly topicNow: () => string,
    private readonly onNews = (text: string): void => scope.record('cluster', 'fault', text),
  ) {}

  private get topic(): string {
    return this.topicNow();
  }

  async killLeader(partition: number): Promise<void> {
    const leader = await this.leaderOf(partition);
    this.onNews(`kills node ${leader}, which leads partition ${partition}`);
    await this.inflict('kill', "the kill of a partition's leader", isWithout(leader), () =>
      this.cluster.end(leader, 'SIGKILL'),
    );
  }

  /** The leader goes on answering its clients, and does not learn that it has been replaced. */
  async cutOffLeader(partition: number): Promise<void> {
    const leader = await this.leaderOf(partition);
    this.onNews(`cuts node ${leader}, which leads partition ${partition}, off from the others`);
    await this.inflict(
      'cut',
      "the cut between a partition's leader and the other nodes",
      isWithout(leader),
      () => this.cluster.cutOff(leader),
    );
  }

  /** `whileDown` runs once for each node. */
  async restartInTurn(whileDown: (node: number) => Promise<unknown>): Promise<void> {
    for (const node of BROKER_IDS) {
      this.onNews(`shuts node ${node} down`);
      await this.inflict('stop', `the shutdown of node ${node}`, isWithout(node), () =>
        this.cluster.end(node, 'SIGTERM'),
      );
      await whileDown(node);
      await this.heal();
    }
  }

  /** Gives each partition to the next node, with no node down and no connection closed. */
  async moveLeadership(): Promise<void> {
    const before = await this.partitions();
    const successor = ({ index }: Partition): number =>
      ((before.find((each) => each.index === index)?.leader ?? 0) % BROKER_IDS.length) + 1;
    this.onNews('moves the leadership of every partition');
    const fault = this.scope.faults.arm('circumstance', 'the move of leadership');
    if (await this.elect(successor)) fault.strike(before.length);
    fault.confirm();
  }

  /** Leaves one node with every partition, and cuts the others off from it. */
  async dropBelowMinimum(): Promise<void> {
    const survivor = await this.leaderOf(0);
    await this.elect(() => survivor);
    const others = BROKER_IDS.filter((node) => node !== survivor);
    this.onNews(`cuts nodes ${others.join(' and ')} off, which leaves one replica in sync`);
    const isBelow: Condition = (all) => all.every(({ inSync }) => inSync.length < MIN_IN_SYNC);
    await this.inflict('cut', 'the fall below the in-sync minimum', isBelow, () =>
      Promise.all(others.map((node) => this.cluster.cutOff(node))),
    );
  }

  async addPartitions(): Promise<void> {
    const { length } = await this.partitions();
    const total = length + ADDED_PARTITIONS;
    this.onNews(`grows the topic from ${length} to ${total} partitions`);
    await this.inflict(
      'circumstance',
      'the addition of partitions',
      (all) => all.length === total,
      () => growTopic(this.cluster.anyNode(), this.topic, total),
    );
  }

  async heal(): Promise<void> {
    await this.cluster.heal().catch((error: unknown) => {
      throw new NotRun(`The Kafka cluster did not recover. ${errorMessage(error)}`);
    });
    this.onNews('has every replica in sync');
  }

  private async inflict(kind: FaultKind, text: string, effect: Condition, act: () => Promise<unknown>) {
    const fault = this.scope.faults.arm(kind, text, { hint: 'The brokers did not report its effect.' });
    await act();
    const partitions = await this.agreed(effect);
    if (partitions) fault.strike();
    fault.confirm();
    const states = partitions?.map(
      ({ index, leader, inSync }) => `${index} led by ${leader} (${inSync.join()})`,
    );
    this.onNews(`reports the partitions, and who is in sync: ${states?.sort().join(', ') ?? ''}`);
  }

  /** An election that comes before the new order of replicas is refused, so it is called until it has its effect. */
  private async elect(leaderFor: (partition: Partition) => number): Promise<boolean> {
    const isLed = (partition: Partition): boolean => partition.leader === leaderFor(partition);
    const call = async (all: readonly Partition[]): Promise<void> => {
      for (const partition of all.filter((each) => !isLed(each)))
        await handOver(this.cluster.anyNode(), partition, leaderFor(partition)).catch(() => undefined);
    };
    return (await this.agreed((all) => all.every(isLed), call)) !== undefined;
  }

  private async leaderOf(partition: number): Promise<number> {
    return (await this.partitions()).find(({ index }) => index === partition)?.leader ?? -1;
  }

  private async partitions(): Promise<readonly Partition[]> {
    const partitions = await this.agreed((all) => all.every(({ leader }) => leader >= 0));
    if (!partitions) throw new NotRun(`The Kafka cluster has no leader for ${this.topic}.`);
    return partitions;
  }

  /** The topic's partitions, once the condition holds on every broker in service. */
  private agreed(condition: Condition, otherwise?: (partitions: readonly Partition[]) => Promise<void>) {
    const look = async (): Promise<readonly Partition[] | undefined> => {
      const views = (await this.cluster.views()) ?? [];
      const beliefs = views.map(({ partitions }) => partitions.filter(({ topic }) => topic === this.topic));
      const dissent = beliefs.find((partitions) => partitions.length === 0 || !condition(partitions));
      if (!dissent) return beliefs[0];
      await otherwise?.(dissent);
      return undefined;
    };
    return waitUntil('the brokers to agree', look, { timeoutMs: EFFECT_TIMEOUT_MS, intervalMs: 100 }).catch(
      (error: unknown) => {
        if (!(error instanceof TimedOut)) throw error;
        return undefined;
      },
    );
  }
}

/** Every partition has another leader, and no longer counts on the node. */
const isWithout =
  (node: number): Condition =>
  (partitions) =>
    partitions.every(({ leader, inSync }) => leader >= 0 && !inSync.includes(node));
