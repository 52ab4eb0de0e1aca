import { Partitioners, type Admin, type Cluster, type Producer } from 'kafkajs';
import { oneAtATime } from '../../support/one-at-a-time';
import { waitUntil } from '../../support/waiting';
import { clusterOf, kafkaAt } from './kafka-client';

export interface OutgoingRecord {
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  readonly headers: Readonly<Record<string, string | Buffer>>;
}

/** kafkajs leaves this out of its types. */
interface Coordinator {
  leaveGroup(member: { groupId: string; memberId: string }): Promise<unknown>;
}

const EVICTION_MS = 20_000;
/** The member has left already, or its whole group has. */
const GONE = /UNKNOWN_MEMBER_ID|GROUP_ID_NOT_FOUND/;

/** What the suite does to a consumer from outside: it publishes, and it ends sessions. */
export class GroupClient {
  /** Two first requests at once make kafkajs open two sockets, and forget one. */
  private readonly inTurn = oneAtATime();
  private readonly sendInTurn = oneAtATime();

  static async connect(url: string): Promise<GroupClient> {
    const kafka = kafkaAt(url);
    const producer = kafka.producer({
      allowAutoTopicCreation: false,
      createPartitioner: Partitioners.DefaultPartitioner,
    });
    const client = new GroupClient(producer, kafka.admin(), clusterOf(kafka));
    await Promise.all([producer.connect(), client.admin.connect(), client.cluster.connect()]);
    return client;
  }

  private constructor(
    private readonly producer: Producer,
    private readonly admin: Admin,
    private readonly cluster: Cluster,
  ) {}

  /** Stores the records as one batch, and returns the offset of the first. */
  async publish(topic: string, partition: number, records: readonly OutgoingRecord[]): Promise<number> {
    const messages = records.map((record) => ({ ...record, partition }));
    const [stored] = await this.sendInTurn(() => this.producer.send({ topic, messages }));
    return Number(stored?.baseOffset);
  }

  /** Removes a member from its group, as the coordinator would once its session had timed out. */
  async evict(groupId: string, memberId: string): Promise<void> {
    let failure: unknown;
    const attempt = (): Promise<boolean> =>
      this.inTurn(async () => {
        // The coordinator may have moved.
        if (failure) await this.cluster.refreshMetadata();
        const coordinator = (await this.cluster.findGroupCoordinator({ groupId })) as unknown as Coordinator;
        await coordinator.leaveGroup({ groupId, memberId });
        return true;
      }).catch((error: unknown) => {
        failure = error;
        const { type: code = '' } = error as { type?: string };
        if (code.includes('AUTHORIZATION')) throw error;
        return GONE.test(code);
      });
    await waitUntil('a member to go', attempt, { timeoutMs: EVICTION_MS, intervalMs: 200 }).catch(() => {
      throw failure;
    });
  }

  /** A group that never formed, or that will not go, does no harm: the broker forgets it in time. */
  async removeGroup(groupId: string): Promise<void> {
    await this.inTurn(() => this.admin.deleteGroups([groupId])).catch(() => undefined);
  }

  async close(): Promise<void> {
    await Promise.all([this.producer.disconnect(), this.admin.disconnect(), this.cluster.disconnect()]);
  }
}
