import { addressOf, type Destination } from '../../../brokers/broker';
import { loadBroker } from '../../../brokers/find-broker';
import { NotRun } from '../../../harness/check';
import { freshDestination } from '../../../harness/destinations';
import type { Services } from '../../../services/service';
import type { Defer } from '../../../support/clean-ups';
import { errorMessage } from '../../../support/error-message';
import { oneAtATime } from '../../../support/one-at-a-time';
import { eventually } from '../../../support/waiting';
import { POISON_BYTES } from '../rig/event-source';
import type { Gate } from './gate';
import type { Intake } from './intake';
import { KafkaGateway } from './kafka-gateway';
import type { Entrance, Receiver } from './receiver';

/** A topic made for one check. Only what a consumer of committed records reads from it counts as delivered. */
export async function openBrokerReceiver(
  services: Services,
  { topic, partitions }: { topic: string; partitions: number },
  gate: Gate,
  intake: Intake,
  defer: Defer,
): Promise<Receiver> {
  const brokerLocation = 'kafka';
  const broker = await loadBroker(brokerLocation);
  const service = await services.get(broker.service);
  const client = await broker.connect(service.url);
  defer(() => client.close());
  const destination = await freshDestination({ brokerLocation, service, client }, 'open', partitions, {
    name: topic,
  });
  defer(() => destination.remove());

  const inTurn = oneAtATime();
  const read = (): Promise<void> => inTurn(() => readInto(intake, destination));
  let open = true;
  // A read that fails here is made again by `catchUp`, which reports it.
  const following = eventually(
    () =>
      read().then(
        () => !open,
        () => !open,
      ),
    Infinity,
  );
  defer(() => ((open = false), following));

  return {
    async entrance(from): Promise<Entrance> {
      const proxy = await KafkaGateway.open(addressOf(service.url, broker.defaultPort), (request) =>
        gate.decide({ events: intake.mentionedIn(request), from }),
      );
      defer(() => proxy.close());
      return { proxy, values: { kafkaBrokers: `${proxy.host}:${proxy.port}` } };
    },
    // Poison is padded, so a low size limit has the broker itself refuse it.
    async refuse() {
      await destination.limitSize?.(POISON_BYTES / 2);
      return async () => destination.limitSize?.(POISON_BYTES * 4);
    },
    catchUp: () =>
      read().catch((error: unknown) => {
        throw new NotRun(`The suite could not read ${topic} to its end: ${errorMessage(error)}`);
      }),
  };
}

async function readInto(intake: Intake, destination: Destination): Promise<void> {
  const text = (bytes: Uint8Array | null): string => Buffer.from(bytes ?? []).toString();
  for (const { key, value, headers, partition } of (await destination.readNew?.()) ?? []) {
    if (value === null) continue; // A tombstone is no event.
    const named = Object.entries(headers).map(([name, bytes]) => [name.toLowerCase(), text(bytes)] as const);
    const envelope = { body: Buffer.from(value), key: text(key), headers: Object.fromEntries(named) };
    intake.record('delivery', await intake.open(envelope), { partition });
  }
}
