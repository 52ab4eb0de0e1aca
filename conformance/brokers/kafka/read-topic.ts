import type { Broker, Cluster } from 'kafkajs';
import type { StoredMessage } from '../broker';

const READ_COMMITTED = 1;
const FETCH_BYTES = 8 * 1024 * 1024;

interface FetchedRecord {
  offset: string;
  key: Buffer | null;
  value: Buffer | null;
  headers: Record<string, Buffer | null | (Buffer | null)[]>;
  isControlRecord: boolean;
  batchContext: { producerId: string };
}

interface FetchedPartition {
  lastStableOffset: string;
  abortedTransactions: { producerId: string; firstOffset: string }[];
  messages: FetchedRecord[];
}

/** What a `read_committed` consumer would get from the start of the topic, partition by partition. */
export async function readTopic(cluster: Cluster, topic: string): Promise<StoredMessage[]> {
  await cluster.refreshMetadataIfNecessary();
  const node = (id: number | undefined): Promise<Broker> => cluster.findBroker({ nodeId: String(id) });
  const { topicMetadata } = await (await node(cluster.getNodeIds()[0])).metadata([topic]);
  const partitions = topicMetadata.flatMap((entry) => entry.partitionMetadata);
  const stored: StoredMessage[][] = [];
  for (const { partitionId, leader } of partitions)
    stored.push(await readPartition(await node(leader), topic, partitionId));
  return stored.flat();
}

async function readPartition(leader: Broker, topic: string, partition: number): Promise<StoredMessage[]> {
  const stored: StoredMessage[] = [];
  for (let next = 0; ;) {
    const reply = (await leader.fetch({
      isolationLevel: READ_COMMITTED,
      maxWaitTime: 0,
      topics: [{ topic, partitions: [{ partition, fetchOffset: String(next), maxBytes: FETCH_BYTES }] }],
    })) as { responses: [{ partitions: [FetchedPartition] }] };
    const [fetched] = reply.responses[0].partitions;
    for (const { key, value, headers } of committedRecords(fetched))
      stored.push({ key, value, headers: lastValues(headers), partition });
    const last = fetched.messages.at(-1);
    if (!last || (next = Number(last.offset) + 1) >= Number(fetched.lastStableOffset)) return stored;
  }
}

/** An aborted transaction runs from its first offset to its producer's next control record. */
function committedRecords({ messages, abortedTransactions }: FetchedPartition): FetchedRecord[] {
  const aborting = new Set<string>();
  return messages.filter(({ offset, isControlRecord, batchContext: { producerId } }) => {
    if (abortedTransactions.some(({ firstOffset }) => firstOffset === offset)) aborting.add(producerId);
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
