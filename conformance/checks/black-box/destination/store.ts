import { randomBytes } from 'node:crypto';
import type { Broker, StoredMessage } from '../../../brokers/broker';
import type { Namespace } from '../../../brokers/namespace';
import { fill } from '../../../driver/placeholders';
import type { Tap } from '../../../faults/fault-proxy';
import { LeftOut } from '../../../harness/check';
import { follow, freshDestination, type BrokerAccess } from '../../../harness/destinations';
import type { Defer } from '../../../support/clean-ups';
import type { Settings } from '../config/settings';
import { POISON_BYTES } from '../rig/event-source';
import type { Gate } from './gate';
import type { SendFinder } from './gateway';
import type { Intake } from './intake';
import type { Receiver } from './receiver';
import { ByMention, wholeRequests, type Diversion } from './send-finders';

/** Where a check's messages end up on a broker. */
export interface Store extends Pick<Receiver, 'refuse' | 'refusesBySize'> {
  /** The broker's name for the destination, or for the one that was last sent to. */
  topic(): string;
  readNew(): Promise<(StoredMessage & { readonly destination?: string })[]>;
  /** For each connection. */
  tap(inner: Tap): Tap;
  finder(): SendFinder;
}

export type Shared = Record<'topic' | 'runId', string>;

export interface StoreParts extends BrokerAccess {
  readonly broker: Broker;
  readonly settings: Settings;
  readonly gate: Gate;
  readonly intake: Intake;
  readonly defer: Defer;
}

/** One destination, which the suite makes and names to the subject. */
export async function oneDestination(parts: StoreParts, name: string): Promise<Store> {
  const { broker, settings, intake, defer } = parts;
  const isUnique = !settings.destination.topic;
  const destination = await freshDestination(parts, 'open', settings.destination.partitions, {
    name,
    isUnique,
  });
  defer(() => destination.remove());
  const { topic } = destination;
  const limitSize = destination.limitSize?.bind(destination);
  const { unpackPublish } = broker;
  let diversion: Diversion | undefined;
  return {
    topic: () => topic,
    readNew: follow(destination),
    tap: (inner) => inner,
    finder: () =>
      unpackPublish
        ? wholeRequests(async (request) => {
            const contents = await unpackPublish(request);
            return contents && { contents: contents.map((bytes) => ({ destination: '', bytes })) };
          }, intake)
        : new ByMention(intake, () => diversion),
    // Either way it is the broker itself that refuses. Poison is padded where a size limit is to do it.
    refusesBySize: limitSize !== undefined,
    async refuse(events) {
      if (limitSize) {
        await limitSize(POISON_BYTES / 2);
        return () => limitSize(POISON_BYTES * 4);
      }
      const alias = `x${randomBytes(name.length).toString('hex')}`.slice(0, Buffer.byteLength(name));
      const refusing = await freshDestination(parts, 'refusing', 1, { name: alias, isUnique });
      defer(() => refusing.remove());
      if (unpackPublish || Buffer.byteLength(refusing.topic) !== Buffer.byteLength(topic))
        throw new LeftOut('this broker cannot be made to refuse chosen messages');
      diversion = { events, from: topic, to: refusing.topic };
      return () => Promise.resolve((diversion = undefined));
    },
  };
}

async function openNamespace(parts: StoreParts, shared: Shared): Promise<Namespace> {
  const { application, relay, destination } = parts.settings;
  const { kind, partitions, topics } = destination;
  if (kind === 'rabbitmq') {
    const { openRabbitmqNamespace } = await import('../../../brokers/rabbitmq/rabbitmq-namespace');
    return openRabbitmqNamespace(parts.service.url, shared.runId);
  }
  const { openKafkaNamespace } = await import('../../../brokers/kafka/kafka-namespace');
  const create = (name: string) => freshDestination(parts, 'open', partitions, { name, isUnique: true });
  const likely = [
    ...Object.entries({ ...application?.env, ...relay.env }),
    ...(relay.command ?? []).map((word) => word.split('=')),
  ]
    .filter((setting) => /topic/i.test(setting.join()))
    .flatMap((setting) => fill(setting.at(-1) ?? '', shared).split(','))
    .filter((name) => /^\w[\w.-]*$/.test(name));
  return openKafkaNamespace(parts.client, create, { expected: topics, likely });
}

/** Whatever topics or exchanges an application uses. `runId` may be a part of their names. */
export async function ownDestinations(parts: StoreParts, shared: Shared): Promise<Store> {
  const { gate, intake, settings, defer } = parts;
  const namespace = await openNamespace(parts, shared);
  defer(() => namespace.close());
  const inAnyRig = <T extends { destination: string }>(sent: T): T => ({
    ...sent,
    destination: sent.destination.replaceAll(shared.runId.replace(/^.*_/, ''), '*'),
  });
  let latest = '';
  return {
    topic: () => namespace.realName(latest),
    async readNew() {
      const stored = await namespace.readNew();
      latest = stored.at(-1)?.destination ?? latest;
      return stored.map(inAnyRig);
    },
    tap: (inner) => namespace.tap(inner),
    finder: () =>
      wholeRequests(async (request) => {
        const publish = await namespace.publishIn(request);
        return publish && { ...publish, contents: publish.contents.map(inAnyRig) };
      }, intake),
    refusesBySize: settings.destination.kind === 'kafka',
    refuse: (events) => Promise.resolve(gate.poison(events)),
  };
}
