import { Partitioners, type Kafka, type Producer } from 'kafkajs';
import { oneAtATime } from '../../support/one-at-a-time';
import { codeOf, kafkaAt, KafkaClient } from './kafka-client';

export interface OutgoingRecord {
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  readonly headers: Readonly<Record<string, string | Buffer>>;
}

/** kafkajs leaves this out of its types. */
interface Coordinator {
  leaveGroup(member: { groupId: string; memberId: string }): Promise<object>;
}

/** The member has left already, or its whole group has. */
const GONE = /UNKNOWN_MEMBER_ID|GROUP_ID_NOT_FOUND/;

/** What the suite does to a consumer from outside: it publishes, and it ends sessions. */
export class GroupClient extends KafkaClient {
  private readonly sendInTurn = oneAtATime();
  private readonly producer: Producer;

  static override async connect(url: string): Promise<GroupClient> {
    const client = await new GroupClient(kafkaAt(url)).open();
    await client.producer.connect();
    // A new broker loads its coordinator when first asked, and some consumers exit on that answer.
    await client.persist(() => client.admin.describeGroups(['outbox-conformance'])).catch(() => undefined);
    return client;
  }

  private constructor(kafka: Kafka) {
    super(kafka);
    const createPartitioner = Partitioners.DefaultPartitioner;
    this.producer = kafka.producer({ allowAutoTopicCreation: false, createPartitioner });
  }

  /** Stores the records as one batch, and returns the offset of the first. */
  async publish(topic: string, partition: number, records: readonly OutgoingRecord[]): Promise<number> {
    const messages = records.map((record) => ({ ...record, partition }));
    const [stored] = await this.sendInTurn(() => this.producer.send({ topic, messages }));
    return Number(stored?.baseOffset);
  }

  /** Removes a member from its group, as the coordinator would once its session had timed out. */
  async evict(groupId: string, memberId: string): Promise<void> {
    await this.persist(async () => {
      const coordinator = (await this.cluster.findGroupCoordinator({ groupId })) as unknown as Coordinator;
      return coordinator.leaveGroup({ groupId, memberId }).catch((error: unknown) => {
        if (!GONE.test(codeOf(error))) throw error;
        return {};
      });
    });
  }

  /** A group that never formed, or that will not go, does no harm: the broker forgets it in time. */
  async removeGroup(groupId: string): Promise<void> {
    await this.inTurn(() => this.admin.deleteGroups([groupId])).catch(() => undefined);
  }

  override async close(): Promise<void> {
    await Promise.all([this.producer.disconnect(), super.close()]);
  }
}
