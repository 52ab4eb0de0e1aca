// Each goes to one chosen node on a connection of its own. A client library would pick any node, even one that is cut off.
import { connect } from 'node:net';
import type { Address } from '../../../faults/fault-proxy';
import { frameOf, kafkaFrames } from '../../../faults/kafka/frames';
import { int16, int32, string, varint, WireReader } from '../../../faults/kafka/wire';
import { METADATA } from '../../../faults/kafka/apis';

const TIMEOUT_MS = 15_000;
const CREATE_PARTITIONS = 37;
const ELECT_LEADERS = 43;
const ALTER_PARTITION_REASSIGNMENTS = 45;
const UPDATE_FEATURES = 57;
const NULL_ARRAY = int32(-1);
/** Also false, the preferred kind of election, and no tagged fields. */
const ZERO = Buffer.of(0);

export interface Partition {
  readonly topic: string;
  readonly index: number;
  /** -1 while it has none. */
  readonly leader: number;
  readonly replicas: readonly number[];
  readonly inSync: readonly number[];
}

/** What one node believes. */
export interface ClusterView {
  readonly brokers: readonly number[];
  readonly partitions: readonly Partition[];
}

export async function ask(
  { host, port }: Address,
  api: number,
  version: number,
  body: Buffer[],
): Promise<WireReader> {
  const socket = connect({ host, port, signal: AbortSignal.timeout(TIMEOUT_MS) });
  socket.write(frameOf(int16(api), int16(version), int32(1), string('outbox-conformance', false), ...body));
  const replies = kafkaFrames();
  for await (const chunk of socket) {
    const [reply] = replies.push(chunk as Buffer);
    if (reply) return new WireReader(reply, false, 8);
  }
  throw new Error('The node closed the connection.');
}

export async function viewOf(node: Address, withTopics = true): Promise<ClusterView> {
  const reply = await ask(node, METADATA, 1, [withTopics ? NULL_ARRAY : int32(0)]);
  const ids = (): number[] => reply.each(() => reply.int32());
  const brokers = reply.each(() => {
    const [id] = [reply.int32(), reply.string(), reply.int32(), reply.string()] as const;
    return id;
  });
  reply.int32(); // The controller.
  const partitions = reply.each(() => {
    const [, topic] = [reply.int16(), reply.string(), reply.take(1)] as const;
    return reply.each((): Partition => {
      reply.int16(); // An error, which the leader shows too.
      return { topic, index: reply.int32(), leader: reply.int32(), replicas: ids(), inSync: ids() };
    });
  });
  return { brokers, partitions: partitions.flat() };
}

/** The replies to these say nothing that the next view does not show. */
export async function growTopic(node: Address, topic: string, partitions: number): Promise<void> {
  const topics = [int32(1), string(topic, false), int32(partitions), NULL_ARRAY];
  await ask(node, CREATE_PARTITIONS, 1, [...topics, int32(TIMEOUT_MS), ZERO]);
}

/** As an operator does it: puts the node first among the replicas, and calls a preferred election. */
export async function handOver(
  node: Address,
  { topic, index, replicas }: Partition,
  to: number,
): Promise<void> {
  const order = [to, ...replicas.filter((id) => id !== to)];
  const arrayOf = (length: number): Buffer => varint(length + 1);
  const partitions = [arrayOf(1), int32(index), arrayOf(order.length), ...order.map(int32), ZERO];
  const topics = [arrayOf(1), string(topic, true), ...partitions, ZERO];
  await ask(node, ALTER_PARTITION_REASSIGNMENTS, 0, [ZERO, int32(TIMEOUT_MS), ...topics, ZERO]);
  const elected = [int32(1), string(topic, false), int32(1), int32(index)];
  await ask(node, ELECT_LEADERS, 1, [ZERO, ...elected, int32(TIMEOUT_MS)]);
}

/** Allows `group.protocol=consumer`. `kafka-storage format` would have, which a local node does without. */
export async function allowConsumerProtocol(node: Address): Promise<void> {
  const update = [string('group.version', true), int16(1), ZERO, ZERO];
  await ask(node, UPDATE_FEATURES, 0, [ZERO, int32(TIMEOUT_MS), varint(2), ...update, ZERO]);
}
