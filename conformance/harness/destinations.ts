import { randomBytes } from 'node:crypto';
import type { BrokerClient, Destination, DestinationKind } from '../brokers/broker';
import { loadBroker } from '../brokers/find-broker';
import type { Service } from '../services/service';
import { undoOnExit } from '../services/undo-on-exit';

/** A running broker, and the suite's own client of it. */
export interface BrokerAccess {
  /** As `loadBroker` takes it. */
  readonly brokerLocation: string;
  readonly service: Service;
  readonly client: BrokerClient;
}

/** A destination that nobody else uses. On a user's own broker it is removed even after Ctrl-C. */
export async function freshDestination(
  stage: BrokerAccess,
  kind: DestinationKind,
  partitions?: number,
  nameEnding = '',
): Promise<Destination> {
  const { service, brokerLocation, client } = stage;
  const name = `outbox-conformance-${randomBytes(8).toString('hex')}${nameEnding}`;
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
    remove: () => destination.remove().then(forget),
  };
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
