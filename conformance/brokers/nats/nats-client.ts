import {
  DiscardPolicy,
  jetstreamManager,
  type JetStreamManager,
  type StoredMsg,
  type StreamConfig,
} from '@nats-io/jetstream';
import { connect, type NatsConnection } from '@nats-io/transport-node';
import {
  credentialsOf,
  SIZE_LIMIT_BYTES,
  type BrokerClient,
  type Destination,
  type DestinationKind,
  type StoredMessage,
} from '../broker';
import { times } from '../../support/times';

const TIMEOUT_MS = 30_000;

const STREAM_SETTINGS: Partial<Record<DestinationKind, Partial<StreamConfig>>> = {
  'size-limited': { max_msg_size: SIZE_LIMIT_BYTES },
  refusing: { max_bytes: 1, discard: DiscardPolicy.New },
};

/** A destination is a stream on the subject that is the topic, and on the subjects beneath it. */
export class NatsClient implements BrokerClient {
  static async connect(url: string): Promise<NatsClient> {
    const login = credentialsOf(url);
    const connection = await connect({
      servers: new URL(url).host,
      user: login?.username,
      pass: login?.password,
      reconnect: false,
      timeout: TIMEOUT_MS,
    });
    try {
      return new NatsClient(connection, await jetstreamManager(connection, { timeout: TIMEOUT_MS }));
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  private constructor(
    private readonly connection: NatsConnection,
    private readonly manager: JetStreamManager,
  ) {}

  version(): string {
    return this.connection.info?.version ?? 'unknown';
  }

  async createDestination(topic: string, kind: DestinationKind): Promise<Destination> {
    const { streams } = this.manager;
    // A subject may hold dots, and the name of a stream may not.
    const name = topic.replaceAll('.', '-');
    if (kind !== 'unroutable')
      await streams.add({ name, subjects: [topic, `${topic}.>`], ...STREAM_SETTINGS[kind] });
    // An adapter may have made its own stream for a subject that had none.
    const streamOf = async (): Promise<string | undefined> =>
      kind === 'unroutable' ? (await streams.names(topic).next())[0] : name;
    const readAfter = async (last: number): Promise<StoredMsg[]> => {
      const stream = await streamOf();
      if (!stream) return [];
      const { state } = await streams.info(stream);
      const first = Math.max(state.first_seq, last + 1);
      const entries = await Promise.all(
        times(state.messages && state.last_seq + 1 - first, (index) =>
          streams.getMessage(stream, { seq: first + index }),
        ),
      );
      return entries.flatMap((entry) => entry ?? []);
    };
    let lastRead = 0;
    return {
      topic,
      oversizeBytes: kind === 'size-limited' ? 4 * SIZE_LIMIT_BYTES : undefined,
      read: async () => (await readAfter(0)).map((entry) => messageOf(entry, topic)),
      async readNew() {
        const entries = await readAfter(lastRead);
        lastRead = entries.at(-1)?.seq ?? lastRead;
        return entries.map((entry) => messageOf(entry, topic));
      },
      async remove() {
        // A stream with another name may be someone else's, on a wildcard.
        const stream = await streamOf();
        if (stream === name || stream?.toLowerCase().replaceAll('_', '-').includes(topic))
          await streams.delete(stream);
      },
    };
  }

  async exists(topic: string): Promise<boolean> {
    return (await this.manager.streams.names(topic).next()).length > 0;
  }

  close(): Promise<void> {
    return this.connection.close();
  }
}

function messageOf({ subject, header, data }: StoredMsg, topic: string): StoredMessage {
  const headers = header.keys().map((name) => [name, Buffer.from(header.last(name))] as const);
  if (subject !== topic) headers.push(['(subject)', Buffer.from(subject.slice(topic.length + 1))]);
  return { key: null, value: data, headers: Object.fromEntries(headers) };
}
