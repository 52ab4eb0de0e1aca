import { randomInt } from 'node:crypto';
import { METADATA } from '../../faults/kafka/apis';
import { namedIn, type Named } from '../../faults/kafka/named-in';
import { isProduce, readProduce } from '../../faults/kafka/requests';
import { oneAtATime } from '../../support/one-at-a-time';
import { times } from '../../support/times';
import type { BrokerClient, Destination } from '../broker';
import type { Namespace } from '../namespace';
import { unpackRecords } from './produced-records';

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const [API_KEY_AT, CLIENT_ID_AT, REPLY_BODY_AT] = [4, 12, 8];
/** The aliases of every check in this process, some of which name no topic yet. */
const taken = new Set<string>();

/** Replaces each name that stands behind its length, in either of the protocol's encodings. */
function swap(bytes: Buffer, pairs: readonly (readonly [string, string])[]): void {
  const found = pairs
    .toSorted(([a], [b]) => b.length - a.length)
    .flatMap(([from, to]) => {
      const [length, places] = [Buffer.byteLength(from), [] as number[]];
      for (let at = 0; (at = bytes.indexOf(from, at + 1)) > 0;)
        if ([length, length + 1].includes(bytes[at - 1] ?? 0) || length > 126) places.push(at);
      return places.map((at) => ({ at, to }));
    });
  // The longest last, where one name begins another.
  for (const { at, to } of found.reverse()) bytes.write(to, at);
}

/**
 * Gives each topic, group and transactional id an alias of the same length, so that no request need be understood
 * beyond those that first name one. A topic is created as a production cluster would have it: before it is needed.
 */
export async function openKafkaNamespace(
  client: BrokerClient,
  create: (topic: string) => Promise<Destination>,
  { expected, likely }: Record<'expected' | 'likely', readonly string[]>,
): Promise<Namespace> {
  const aliases = new Map<string, string>();
  const topics = new Map<string, Destination>();
  const asked = new Set<string>();
  const inTurn = oneAtATime();
  let failure: Error | undefined;

  const learn = async (name: string, intent?: Named['intent']): Promise<void> => {
    while (!aliases.has(name)) {
      const alias = times(Buffer.byteLength(name), () => LETTERS[randomInt(LETTERS.length)]).join('');
      if (taken.has(alias)) continue;
      taken.add(alias);
      if (!(await client.exists?.(alias))) aliases.set(name, alias);
    }
    // One that only asks may be about to create it, with settings of its own.
    const isDue = intent === 'uses' || (intent === 'asks' && asked.has(name));
    if (intent === 'asks') asked.add(name);
    if (isDue && !topics.has(name)) topics.set(name, await create(aliases.get(name) ?? ''));
  };
  const prepare = async ({ names, intent }: Named): Promise<void> => {
    for (const name of names.filter((one) => one && !one.startsWith('__') && !topics.has(one)))
      await inTurn(() => learn(name, intent)).catch((error: unknown) => {
        throw (failure = error as Error);
      });
  };
  await prepare({ names: expected, intent: 'uses' });

  const outward = (frame: Buffer): Buffer => {
    const copy = Buffer.from(frame);
    let at = CLIENT_ID_AT + 2 + Math.max(0, copy.readInt16BE(CLIENT_ID_AT));
    // Records have a checksum, and may quote a name.
    for (const { records } of isProduce(copy) ? readProduce(copy) : []) {
      const start = records.byteOffset - copy.byteOffset;
      swap(copy.subarray(at, start), [...aliases]);
      at = start + records.length;
    }
    swap(copy.subarray(at), [...aliases]);
    return copy;
  };
  const ownNames = () => Array.from(aliases, ([name, alias]) => [alias, name] as const);
  /** From version 13 a Produce request has only a topic's id. */
  const ownName = (alias: string): string => new Map(ownNames()).get(alias) ?? '';

  return {
    realName: (name) => aliases.get(name) ?? name,
    tap(inner) {
      const unanswered = new Map<number, Named & { apiKey: number }>();
      const request = async (frame: Buffer): Promise<Buffer> => {
        const named = { ...namedIn(frame), apiKey: frame.readInt16BE(API_KEY_AT) };
        if (named.intent === 'creates' || named.apiKey === METADATA)
          unanswered.set(frame.readInt32BE(8), named);
        // Some clients look for their topic in that list, and never name one that it lacks.
        await prepare(named.intent === 'lists' ? { names: likely, intent: 'uses' } : named);
        return outward(frame);
      };
      const reply = async (frame: Buffer): Promise<Buffer> => {
        const correlationId = frame.length >= REPLY_BODY_AT ? frame.readInt32BE(4) : NaN;
        const named = unanswered.get(correlationId);
        unanswered.delete(correlationId);
        if (named?.intent === 'creates') await prepare({ ...named, intent: 'uses' });
        // A list of all topics may hold the user's real one of that name.
        swap(frame.subarray(REPLY_BODY_AT), [...ownNames(), ...(named?.apiKey === METADATA ? aliases : [])]);
        return frame;
      };
      return {
        requests: async (chunk) => Promise.all((await inner.requests(chunk)).map(request)),
        replies: async (chunk) => Promise.all((await inner.replies(chunk)).map(reply)),
      };
    },
    publishIn(request) {
      if (!isProduce(request)) return undefined;
      const unpacked = readProduce(request).map(async ({ topic, records }) =>
        (await unpackRecords(records)).map((bytes) => ({ destination: ownName(topic), bytes })),
      );
      return Promise.all(unpacked).then((contents) => ({ contents: contents.flat() }));
    },
    async readNew() {
      if (failure) throw failure;
      const stored = [];
      for (const [destination, topic] of [...topics])
        stored.push(...((await topic.readNew?.()) ?? []).map((message) => ({ ...message, destination })));
      return stored;
    },
    close: () =>
      inTurn(async () => {
        for (const topic of topics.values()) await topic.remove();
        for (const alias of aliases.values()) taken.delete(alias);
      }),
  };
}
