import { randomBytes } from 'node:crypto';
import type { Destination, DestinationKind } from '../../../brokers/broker';
import { loadBroker } from '../../../brokers/find-broker';
import { undoOnExit } from '../../../services/undo-on-exit';
import type { Stage } from './stage';

/** A destination that nobody else uses. On a user's own broker it is removed even after Ctrl-C. */
export async function freshDestination(
  stage: Pick<Stage, 'service' | 'brokerLocation' | 'client'>,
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
