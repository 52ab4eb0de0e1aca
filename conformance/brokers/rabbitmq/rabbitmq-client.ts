import { connect, type Channel, type ChannelModel, type GetMessage } from 'amqplib';
import { SIZE_LIMIT_BYTES } from '../broker';
import type { BrokerClient, Destination, DestinationKind, StoredMessage } from '../broker';
import { oneAtATime } from '../../support/one-at-a-time';

const NOT_FOUND = 404;
const PERSISTENT = 2;

export const QUEUE_ARGUMENTS: Partial<Record<DestinationKind, object>> = {
  'size-limited': { 'x-max-length-bytes': SIZE_LIMIT_BYTES, 'x-overflow': 'reject-publish' },
  refusing: { 'x-max-length': 0, 'x-overflow': 'reject-publish' },
};

/** A destination is a queue named as the topic, which each usual way of addressing the topic reaches. */
export class RabbitmqClient implements BrokerClient {
  private readonly ownExchanges = new Set<string>();

  static async connect(url: string): Promise<RabbitmqClient> {
    const model = await connect(url, { timeout: 30_000, noDelay: true });
    // The call that an error interrupts rejects with it.
    model.on('error', () => undefined);
    return new RabbitmqClient(model);
  }

  private constructor(private readonly model: ChannelModel) {}

  version(): string {
    return this.model.connection.serverProperties.version;
  }

  async createDestination(topic: string, kind: DestinationKind): Promise<Destination> {
    await this.withChannel(async (channel) => {
      if (kind === 'undeclared') return;
      // An internal exchange answers ACCESS_REFUSED, as a missing permission does, and needs no administrator.
      await channel.assertExchange(topic, 'topic', { internal: kind === 'forbidden' });
      this.ownExchanges.add(topic);
      if (kind === 'unroutable' || kind === 'forbidden') return;
      await channel.assertQueue(topic, { arguments: QUEUE_ARGUMENTS[kind] });
      await channel.bindQueue(topic, topic, '#');
      for (const exchange of ['amq.direct', 'amq.topic']) await channel.bindQueue(topic, exchange, topic);
    });
    // A queue cannot be read without emptying it, so what was taken is remembered.
    const taken: StoredMessage[] = [];
    const inTurn = oneAtATime();
    const drain = async (channel: Channel): Promise<void> => {
      for (let next; (next = await channel.get(topic, { noAck: true }));) taken.push(messageOf(next));
    };
    let polled: Channel | undefined;
    let given = 0;
    return {
      topic,
      oversizeBytes: kind === 'size-limited' ? 4 * SIZE_LIMIT_BYTES : undefined,
      read: () =>
        inTurn(async () => {
          await this.finds(drain);
          return [...taken];
        }),
      readNew: () =>
        inTurn(async () => {
          await drain((polled ??= await this.openChannel()));
          return taken.slice(given, (given = taken.length));
        }),
      remove: () =>
        this.withChannel(async (channel) => {
          await channel.deleteQueue(topic);
          await channel.deleteExchange(topic);
        }),
    };
  }

  async exists(topic: string): Promise<boolean> {
    if (await this.finds((channel) => channel.checkQueue(topic))) return true;
    return !this.ownExchanges.has(topic) && this.finds((channel) => channel.checkExchange(topic));
  }

  close(): Promise<void> {
    return this.model.close();
  }

  /** False where the work meets a queue or an exchange that does not exist. */
  private finds(work: (channel: Channel) => Promise<unknown>): Promise<boolean> {
    return this.withChannel(work).then(
      () => true,
      (error: unknown) => {
        // Early 0.10 releases of amqplib reject with the broker's own frame.
        const { code, fields } = error as { code?: number; fields?: { replyCode?: number } };
        if ((code ?? fields?.replyCode) !== NOT_FOUND) throw error;
        return false;
      },
    );
  }

  /** An error closes its channel, so each piece of work has its own. */
  private async withChannel(work: (channel: Channel) => Promise<unknown>): Promise<void> {
    const channel = await this.openChannel();
    await work(channel);
    await channel.close();
  }

  private async openChannel(): Promise<Channel> {
    return (await this.model.createChannel()).on('error', () => undefined);
  }
}

export function messageOf({ content, fields, properties }: GetMessage): StoredMessage {
  const carriers: Record<string, unknown> = {
    'content-type': properties.contentType as unknown,
    ...properties.headers,
    '(routing key)': fields.routingKey,
    '(message id)': properties.messageId as unknown,
    '(correlation id)': properties.correlationId as unknown,
  };
  const headers = Object.entries(carriers).flatMap(([name, value]) =>
    typeof value === 'string' || Buffer.isBuffer(value) ? [[name, Buffer.from(value)] as const] : [],
  );
  return {
    key: null,
    value: content,
    headers: Object.fromEntries(headers),
    persistent: properties.deliveryMode === PERSISTENT,
  };
}
