import type { Broker, Cluster } from 'kafkajs';
import type { StoredMessage } from '../broker';

const READ_COMMITTED = 1;
const FETCH_BYTES = 1024 * 1024;

interface FetchedRecord {
  offset: string;
  key: Buffer | null;
  value: Buffer | null;
  headers: Record<string, Buffer | null | (Buffer | null)[]>;
  isControlRecord: boolean;
  batchContext: { producerId: string };
}

interface FetchedPartition {
  partition: number;
  lastStableOffset: string;
  abortedTransactions: { producerId: string; firstOffset: string }[];
  messages: FetchedRecord[];
}

/** Gives what a `read_committed` consumer would get from the start of a topic, a stretch at a time. */
export class TopicReader {
  private positions = new Map<number, number>();
  /** Each leader's partitions. A lone broker's are kept between reads, so that a poll is one request. */
  private leaders?: Map<number, number[]>;
  private lookUps = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly topic: string,
  ) {}

  /** Partition by partition. A read that fails moves no position, so that it can be tried again. */
  async readNew(): Promise<StoredMessage[]> {
    const leaders = this.leaders ?? (await this.findLeaders());
    this.leaders = undefined;
    const positions = new Map(this.positions);
    const stored: StoredMessage[][] = [];
    for (const [leader, partitions] of leaders)
      stored.push(await this.readToEnd(await this.node(leader), partitions, positions));
    this.positions = positions;
    if (this.cluster.getNodeIds().length === 1) this.leaders = leaders;
    return stored.flat().sort((a, b) => Number(a.partition) - Number(b.partition));
  }

  private node(id: number | undefined): Promise<Broker> {
    return this.cluster.findBroker({ nodeId: String(id) });
  }

  private async findLeaders(): Promise<Map<number, number[]>> {
    await this.cluster.refreshMetadataIfNecessary();
    const ids = this.cluster.getNodeIds();
    // Each in turn, since any one may be down or behind.
    const node = await this.node(ids[this.lookUps++ % ids.length]);
    const { topicMetadata } = await node.metadata([this.topic]);
    const leaders = new Map<number, number[]>();
    for (const { partitionId, leader } of topicMetadata.flatMap((entry) => entry.partitionMetadata))
      leaders.set(leader, [...(leaders.get(leader) ?? []), partitionId]);
    return leaders;
  }

  /** The end is where the first reply puts it, so that a busy producer cannot keep the read going. */
  private async readToEnd(
    leader: Broker,
    partitions: number[],
    positions: Map<number, number>,
  ): Promise<StoredMessage[]> {
    const stored: StoredMessage[] = [];
    const ends = new Map<number, number>();
    const at = (partition: number): number => positions.get(partition) ?? 0;
    for (let behind = partitions; behind.length > 0;) {
      const wanted = behind.map((partition) => ({
        partition,
        fetchOffset: String(at(partition)),
        maxBytes: FETCH_BYTES,
      }));
      const reply = (await leader.fetch({
        isolationLevel: READ_COMMITTED,
        maxWaitTime: 0,
        topics: [{ topic: this.topic, partitions: wanted }],
      })) as { responses: { partitions: FetchedPartition[] }[] };
      const replies = reply.responses.flatMap((response) => response.partitions);
      if (replies.every(({ messages }) => messages.length === 0)) break;
      for (const fetched of replies) {
        const { partition, messages, lastStableOffset } = fetched;
        for (const { key, value, headers } of committedRecords(fetched))
          stored.push({ key, value, headers: lastValues(headers), partition });
        if (!ends.has(partition)) ends.set(partition, Number(lastStableOffset));
        const last = messages.at(-1);
        if (last) positions.set(partition, Number(last.offset) + 1);
      }
      behind = behind.filter((partition) => at(partition) < (ends.get(partition) ?? 0));
    }
    return stored;
  }
}

/** An aborted transaction runs to its producer's next control record. It may have begun before this fetch. */
function committedRecords({ messages, abortedTransactions }: FetchedPartition): FetchedRecord[] {
  const ahead = abortedTransactions.toSorted((a, b) => Number(b.firstOffset) - Number(a.firstOffset));
  const aborting = new Set<string | undefined>();
  return messages.filter(({ offset, isControlRecord, batchContext: { producerId } }) => {
    while (Number(ahead.at(-1)?.firstOffset) <= Number(offset)) aborting.add(ahead.pop()?.producerId);
    if (isControlRecord) aborting.delete(producerId);
    return !isControlRecord && !aborting.has(producerId);
  });
}

/** A name may be repeated, and clients read the last. A null value is no header. */
function lastValues(headers: FetchedRecord['headers']): StoredMessage['headers'] {
  return Object.fromEntries(
    Object.entries(headers).flatMap(([name, values]) => {
      const last = Array.isArray(values) ? values.at(-1) : values;
      return last ? [[name, last]] : [];
    }),
  );
}
