import { setImmediate as nextTurn } from 'node:timers/promises';
import { Partitioners, type ICustomPartitioner, type Message, type PartitionMetadata } from 'kafkajs';
import { chunksOf } from '../core/chunks';

export interface KafkaRecord extends Message {
  readonly key: Buffer | null;
  readonly value: Buffer;
  /** The partition that its request was put together for, and how many the topic had then. */
  placed?: { partition: number; among: number };
}

export type Produce = (topic: string, messages: Message[]) => Promise<unknown>;

interface OpenSend {
  readonly topic: string;
  /** Set once a request that held it with others was refused. */
  readonly alone?: boolean;
  readonly record: KafkaRecord;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

/** Well under a broker's default limit, which holds for a partition's records together. */
const REQUEST_BYTES = 128 * 1024;
const NO_PARTITION = -1;

const partitionOf = Partitioners.DefaultPartitioner();

/** A producer shows a topic's partitions only to its partitioner. This record asks for them, and goes nowhere. */
class LookUp implements Message {
  readonly value = null;
  partitionMetadata: PartitionMetadata[] = [];
}

/** The Java client's partitions. The producer behind `batching` must use it. */
export const partitioner: ICustomPartitioner = () => (question) => {
  const { message, partitionMetadata } = question;
  if (message instanceof LookUp) {
    message.partitionMetadata = partitionMetadata;
    return NO_PARTITION;
  }
  // kafkajs drops a record for a partition that is gone, and calls that a success.
  const { placed } = message as KafkaRecord;
  return placed?.among === partitionMetadata.length ? placed.partition : partitionOf(question);
};

/**
 * Joins the sends of one turn of the event loop into one request for each partition. A broker stores all of
 * such a request or none, so after a refusal each record can be tried alone, and none is stored twice.
 */
export function batching(produce: Produce): (topic: string, record: KafkaRecord) => Promise<void> {
  const waiting: OpenSend[] = [];
  let working = false;

  function enqueue(send: OpenSend): void {
    waiting.push(send);
    if (!working) void work();
  }

  async function work(): Promise<void> {
    working = true;
    await nextTurn();
    while (waiting.length > 0) {
      const planned = [];
      // While kafkajs looks up a missing topic, it fails what starts beside it. So look-ups go first, one by one.
      for (const [topic, sends] of groupBy(waiting.splice(0), (send) => send.topic))
        planned.push({ topic, requests: await plan(topic, sends) });
      for (const { topic, requests } of planned) for (const sends of requests) void request(topic, sends);
      await nextTurn();
    }
    working = false;
  }

  async function plan(topic: string, sends: readonly OpenSend[]): Promise<OpenSend[][]> {
    try {
      const lookUp = new LookUp();
      await produce(topic, [lookUp]);
      const { partitionMetadata } = lookUp;
      for (const { record } of sends) {
        const partition = partitionOf({ topic, partitionMetadata, message: record });
        record.placed = { partition, among: partitionMetadata.length };
      }
      const partitions = groupBy(sends, ({ record }) => record.placed?.partition);
      return [...partitions.values()].flatMap((own) => chunksOf(own, weightOf, REQUEST_BYTES));
    } catch (error) {
      for (const { reject } of sends) reject(error);
      return [];
    }
  }

  async function request(topic: string, sends: readonly OpenSend[]): Promise<void> {
    try {
      await produce(
        topic,
        sends.map(({ record }) => record),
      );
      for (const { resolve } of sends) resolve();
    } catch (error) {
      // kafkajs has already retried a fault of the broker or the link, which no one record is to blame for.
      const refused = (error as Error).name !== 'KafkaJSNumberOfRetriesExceeded';
      if (refused && sends.length > 1) for (const send of sends) enqueue({ ...send, alone: true });
      else for (const { reject } of sends) reject(error);
    }
  }

  return (topic, record) => new Promise((resolve, reject) => enqueue({ topic, record, resolve, reject }));
}

function weightOf({ record, alone }: OpenSend): number {
  return alone ? Infinity : (record.key?.length ?? 0) + record.value.length;
}

/** `Map.groupBy`, which Node 20 lacks. */
function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const own = groups.get(keyOf(item)) ?? [];
    groups.set(keyOf(item), own);
    own.push(item);
  }
  return groups;
}
