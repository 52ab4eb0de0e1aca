import { randomBytes } from 'node:crypto';
import type { BrokerClient, Destination, DestinationKind, StoredMessage } from '../brokers/broker';
import { loadBroker } from '../brokers/find-broker';
import type { Service } from '../services/service';
import { undoOnExit } from '../services/undo-on-exit';
import { SetupError } from '../support/errors';

/** A running broker, and the suite's own client of it. */
export interface BrokerAccess {
  /** As `loadBroker` takes it. */
  readonly brokerLocation: string;
  readonly service: Service;
  readonly client: BrokerClient;
}

interface Naming {
  /** In place of a random one. */
  readonly name?: string;
  /** False for a name that the user chose, which may be in use. */
  readonly isUnique?: boolean;
  readonly nameEnding?: string;
}

/** A destination that nobody else uses. On a user's own broker it is removed even after Ctrl-C. */
export async function freshDestination(
  access: BrokerAccess,
  kind: DestinationKind,
  partitions?: number,
  { name: fixedName, isUnique = false, nameEnding = '' }: Naming = {},
): Promise<Destination> {
  const { service, brokerLocation, client } = access;
  if (fixedName !== undefined && !isUnique) await demandUnused(client, fixedName);
  const name = fixedName ?? `outbox-conformance-${randomBytes(8).toString('hex')}${nameEnding}`;
  const forget =
    service.source === 'url'
      ? undoOnExit(__filename, discard, brokerLocation, service.url, name, kind)
      : undefined;
  const destination = await client.createDestination(name, kind, partitions).catch((error: unknown) => {
    forget?.();
    throw error;
  });
  return {
    topic: destination.topic,
    oversizeBytes: destination.oversizeBytes,
    read: () => destination.read(),
    readNew: destination.readNew?.bind(destination),
    limitSize: destination.limitSize?.bind(destination),
    remove: () => destination.remove().then(forget),
  };
}

/** Gives what has been stored since its last call, also on a broker that can only read everything. */
export function follow(destination: Destination): () => Promise<StoredMessage[]> {
  if (destination.readNew) return destination.readNew.bind(destination);
  let known = new Map<number | undefined, number>();
  return async () => {
    const counts: typeof known = new Map();
    const fresh = (await destination.read()).filter(({ partition }) => {
      const place = counts.get(partition) ?? 0;
      counts.set(partition, place + 1);
      return place >= (known.get(partition) ?? 0);
    });
    known = counts;
    return fresh;
  };
}

async function demandUnused(client: BrokerClient, name: string): Promise<void> {
  if (!client.exists)
    throw new SetupError(
      `This broker cannot tell whether ${name} exists, so the suite must choose the name.`,
    );
  if (await client.exists(name))
    throw new SetupError(
      `The topic ${name} exists already, and the suite touches only topics that it creates.`,
    );
}

export async function discard(
  location: string,
  url: string,
  name: string,
  kind: DestinationKind,
): Promise<void> {
  const client = await (await loadBroker(location)).connect(url);
  await (await client.createDestination(name, kind)).remove();
  await client.close();
}
