import { CONSUMER_GROUP_HEARTBEAT, HEARTBEAT, JOIN_GROUP, OFFSET_COMMIT, SYNC_GROUP } from './apis';
import type { KafkaRequest } from './requests';
import type { WireReader } from './wire';

/** A request that a member makes of its group, in the classic protocol or in that of KIP-848. */
export interface GroupRequest {
  readonly group: string;
  /** Empty before the coordinator has named it, and for a consumer that assigns partitions to itself. */
  readonly member: string;
  /** It asks for its share of the partitions. */
  readonly joins: boolean;
  readonly commit?: OffsetCommit;
}

export interface OffsetCommit {
  /** Each is the offset of the next record to read. */
  readonly offsets: readonly { topic: string; partition: number; offset: number }[];
  /** The same request from a generation that never was, which the broker refuses. */
  stale(): Buffer;
}

const NO_SUCH_GENERATION = 0x7fff0000;

export function readGroupRequest(request: KafkaRequest & { body: WireReader }): GroupRequest | undefined {
  const { apiKey, version, body: reader } = request;
  if (![OFFSET_COMMIT, JOIN_GROUP, HEARTBEAT, SYNC_GROUP, CONSUMER_GROUP_HEARTBEAT].includes(apiKey))
    return undefined;
  // The first version commits to ZooKeeper.
  if (apiKey === OFFSET_COMMIT && version === 0) return undefined;
  const group = reader.string();
  if (apiKey === CONSUMER_GROUP_HEARTBEAT)
    return { group, member: reader.string(), joins: reader.int32() === 0 };
  // A generation, or where it joins its time-outs.
  const generationAt = reader.offset;
  reader.take(apiKey === JOIN_GROUP && version >= 1 ? 8 : 4);
  const named = { group, member: reader.string(), joins: apiKey === SYNC_GROUP };
  if (apiKey !== OFFSET_COMMIT) return named;
  const stale = (): Buffer => {
    const copy = Buffer.from(reader.bytes);
    copy.writeInt32BE(NO_SUCH_GENERATION, generationAt);
    return copy;
  };
  return { ...named, commit: { offsets: readOffsets(reader, version), stale } };
}

function readOffsets(reader: WireReader, version: number): OffsetCommit['offsets'] {
  if (version >= 7) reader.string(); // The id of a static member.
  if (version >= 2 && version <= 4) reader.take(8); // The retention time.
  return reader.eachPartition(false, (topic, partition) => {
    const offset = Number(reader.take(8).readBigInt64BE());
    if (version >= 6) reader.take(4); // The leader's epoch.
    if (version === 1) reader.take(8); // A timestamp.
    reader.string(); // The consumer's own note.
    return { topic, partition, offset };
  });
}
