import { connect } from 'amqplib';
import type { Namespace, Publish } from '../namespace';
import { amqpFrames, gatherPublishes, isDeletion, namesIn, payloadOf, renamed } from './amqp-frames';
import type { Field, Names } from './amqp-frames';
import { messageOf, QUEUE_ARGUMENTS } from './rabbitmq-client';

/** After a SIGKILL, the broker removes the queues this much later. The exchanges go with their last binding. */
const EXPIRES_MS = 24 * 3_600_000;
const PASSING = { durable: false, autoDelete: true };
/** A queue that the server has named belongs to one connection already. */
const isServers = (queue: string): boolean => queue === '' || queue.startsWith('amq.');

/**
 * The suite declares each exchange and queue that the application names, and turns its declarations into questions.
 * Ahead of each exchange stands a fanout that also leads to the suite's own queue, so its type does not matter.
 */
export async function openRabbitmqNamespace(url: string, prefix: string): Promise<Namespace> {
  const model = (await connect(url, { timeout: 30_000, noDelay: true })).on('error', () => undefined);
  const channel = (await model.createChannel()).on('error', () => undefined);
  const vhost = decodeURIComponent(new URL(url).pathname.slice(1)) || '/';
  const realName = (name: string): string => `${prefix}.${name}`;
  const entranceOf = (exchange: string): string => `${prefix}>${exchange}`;
  const ownName = (name: string) => (name.startsWith(prefix) ? name.slice(prefix.length + 1) : undefined);

  const [read, anchor, refusing] = [`${prefix}:read`, `${prefix}:anchor`, `${prefix}:refusing`];
  await channel.assertQueue(read, { exclusive: true });
  await channel.assertQueue(anchor, { exclusive: true, maxLength: 0 });
  await channel.assertQueue(refusing, { exclusive: true, arguments: QUEUE_ARGUMENTS.refusing });
  await channel.assertExchange(refusing, 'fanout', PASSING);
  await channel.bindQueue(refusing, refusing, '');

  // Each is made once, or every reconnection would wait for the broker far longer than in production.
  const exchanges = new Map<string, Promise<unknown>>();
  const queues = new Map<string, Promise<unknown>>();
  const once = (made: typeof queues, name: string, make: () => Promise<unknown>[]): Promise<unknown> => {
    const making = made.get(name) ?? Promise.all(make());
    made.set(name, making);
    return making;
  };
  const exchange = (name: string, declaredType = name): Promise<unknown> => {
    // A plugin's type, or one that something else declares, routes here as a topic exchange.
    const type = name ? (/^(?:amq\.)?(direct|fanout|headers)$/.exec(declaredType)?.[1] ?? 'topic') : 'direct';
    return once(exchanges, name, () => [
      channel.assertExchange(realName(name), type, PASSING),
      channel.assertExchange(entranceOf(name), 'fanout', PASSING),
      channel.bindQueue(anchor, realName(name), anchor),
      channel.bindQueue(read, entranceOf(name), ''),
      channel.bindExchange(realName(name), entranceOf(name), ''),
    ]);
  };
  const queue = (name: string): Promise<unknown> =>
    once(queues, name, () => [
      exchange(''),
      channel.assertQueue(realName(name), { expires: EXPIRES_MS }),
      channel.bindQueue(realName(name), realName(''), name),
    ]);

  const publishes = new WeakMap<Buffer, Publish>();
  const outward = async ([method, ...content]: Buffer[]): Promise<Buffer[]> => {
    if (!method) return [];
    const names: Names = namesIn(method);
    if (names.entrance === '' && names.key?.startsWith('amq.')) return [method, ...content];
    const making: Promise<unknown>[] = [];
    const rename = (field: Field, name: string): string | undefined => {
      if (field === 'vhost') return vhost;
      if (field === 'queue' && !isServers(name)) making.push(queue(name));
      else if (field === 'exchange' || field === 'entrance') making.push(exchange(name, names.type));
      else return undefined;
      return field === 'entrance' ? entranceOf(name) : realName(name);
    };
    const request = Buffer.concat([renamed(method, rename), ...content]);
    if (isDeletion(method)) (names.queue ? queues : exchanges).delete(names.queue ?? names.exchange ?? '');
    if (names.entrance !== undefined) {
      const bytes = Buffer.concat([method, ...content].map(payloadOf));
      const diverted = renamed(method, (field) => (field === 'entrance' ? refusing : undefined));
      publishes.set(request, {
        contents: [{ destination: names.entrance || (names.key ?? ''), bytes }],
        refused: Buffer.concat([diverted, ...content]),
      });
    }
    await Promise.all(making);
    return [request];
  };

  return {
    realName,
    tap(inner) {
      const [requests, replies, gather] = [amqpFrames(), amqpFrames(), gatherPublishes()];
      return {
        async requests(chunk) {
          const frames = (await inner.requests(chunk)).flatMap((part) => requests.push(part));
          return (await Promise.all(frames.map(gather).map(outward))).flat();
        },
        replies: async (chunk) =>
          (await inner.replies(chunk))
            .flatMap((part) => replies.push(part))
            .map((frame) => renamed(frame, (_field, name) => ownName(name))),
      };
    },
    publishIn: (request) =>
      publishes.has(request) ? Promise.resolve(publishes.get(request) as Publish) : undefined,
    async readNew() {
      const stored = [];
      for (let next; (next = await channel.get(read, { noAck: true }));)
        stored.push({
          ...messageOf(next),
          destination: ownName(next.fields.exchange) || next.fields.routingKey,
        });
      return stored;
    },
    close: () =>
      Promise.all([...queues.keys()].map((name) => channel.deleteQueue(realName(name)))).finally(() =>
        model.close(),
      ),
  };
}
