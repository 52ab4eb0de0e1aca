import { setImmediate as nextTurn } from 'node:timers/promises';
import { Partitioners, type ICustomPartitioner, type Message, type PartitionMetadata } from 'kafkajs';
import { chunksOf } from '../core/chunks';
import { groupBy } from '../core/group-by';

export interface KafkaRecord extends Message {
  readonly key: Buffer | null;
  readonly value: Buffer;
  /** The partition that its request was put together for, and how many the topic had then. */
  placed?: { partition: number; among: number };
}

export type Produce = (topic: string, messages: Message[]) => Promise<unknown>;

/** Records of one key, which stay together and in order. */
export interface Parcel {
  readonly topic: string;
  /** Cut down to those that were stored. */
  readonly records: KafkaRecord[];
}

interface OpenSend extends Parcel {
  /** Set once a request that held it with others was refused. */
  readonly alone?: boolean;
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
 * such a request or none, so after a refusal each parcel can be tried alone and then halved, and none is stored twice.
 */
export function batching(produce: Produce): (parcel: Parcel) => Promise<void> {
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
      for (const { records } of sends) {
        const [message] = records;
        const partition = message ? partitionOf({ topic, partitionMetadata, message }) : NO_PARTITION;
        for (const record of records) record.placed = { partition, among: partitionMetadata.length };
      }
      const partitions = groupBy(sends, ({ records }) => records[0]?.placed?.partition);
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
        sends.flatMap(({ records }) => records),
      );
      for (const { resolve } of sends) resolve();
    } catch (error) {
      // kafkajs has already retried a fault of the broker or the link, which no one record is to blame for.
      const refused = (error as Error).name !== 'KafkaJSNumberOfRetriesExceeded';
      for (const send of sends) {
        const { records } = send;
        if (refused && sends.length > 1) enqueue({ ...send, alone: true });
        else if (refused && records.splice(Math.ceil(records.length / 2)).length > 0) enqueue(send);
        else send.reject(error);
      }
    }
  }

  return (parcel) =>
    new Promise((resolve, reject) => {
      parcel.records.splice(chunksOf(parcel.records, bytesOf, REQUEST_BYTES)[0]?.length ?? 0);
      enqueue({ ...parcel, resolve, reject });
    });
}

const bytesOf = ({ key, value }: KafkaRecord): number => (key?.length ?? 0) + value.length;

function weightOf({ records, alone }: OpenSend): number {
  return alone ? Infinity : records.reduce((sum, record) => sum + bytesOf(record), 0);
}
