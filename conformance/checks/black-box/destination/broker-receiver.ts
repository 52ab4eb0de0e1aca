import { setTimeout as sleep } from 'node:timers/promises';
import { addressOf, credentialsOf, type Broker, type StoredMessage } from '../../../brokers/broker';
import { loadBroker } from '../../../brokers/find-broker';
import { borrowCluster } from '../../../brokers/kafka/cluster/cluster-service';
import type { Values } from '../../../driver/placeholders';
import { FaultProxy, type Address } from '../../../faults/fault-proxy';
import { KafkaProxy } from '../../../faults/kafka/kafka-proxy';
import { NOT_ENOUGH_REPLICAS } from '../../../faults/kafka/refuse-produce';
import { isSealed } from '../../../fence/fence';
import { NotRun } from '../../../harness/check';
import { NodeFaults } from '../../../harness/node-faults';
import { MARKERS } from '../../../harness/payloads';
import type { Scope } from '../../../harness/scope';
import type { Services } from '../../../services/service';
import type { Defer } from '../../../support/clean-ups';
import { errorMessage } from '../../../support/error-message';
import { oneAtATime } from '../../../support/one-at-a-time';
import type { Settings } from '../config/settings';
import type { EvidenceLog } from '../../../history/evidence-log';
import type { Gate } from './gate';
import { gateway, type Piece } from './gateway';
import type { Envelope, Intake } from './intake';
import type { Entrance, Receiver } from './receiver';
import { withoutForeign } from './send-finders';
import { oneDestination, ownDestinations, type Shared } from './store';

const POLL_MS = 10;
/** A read of the cluster is a request to each node. */
const CLUSTER_POLL_MS = 50;
/** Reads are this rare, from a while after the last send. */
const [IDLE_POLL_MS, IDLE_AFTER_MS] = [200, 500];

export interface ReceiverParts {
  readonly settings: Settings;
  readonly run: { readonly services: Services };
  readonly scope: Scope;
  /** Whether the topic is on three Kafka nodes. */
  readonly onCluster?: boolean;
  readonly gate: Gate;
  readonly intake: Intake;
  readonly log: EvidenceLog;
}

/** A destination made for one check. Only what the suite's own client reads from it counts as delivered. */
export async function openBrokerReceiver(
  parts: ReceiverParts,
  shared: Shared,
  defer: Defer,
): Promise<Receiver> {
  const { settings, run, scope, gate, intake, log } = parts;
  const { brokerLocation = 'kafka', isRenamed } = settings.destination;
  const broker = await loadBroker(brokerLocation);
  const { service, cluster } = parts.onCluster
    ? await borrowCluster(run.services, defer)
    : { service: await run.services.get(broker.service), cluster: undefined };
  const client = await broker.connect(service.url);
  defer(() => client.close());
  const all = { ...parts, brokerLocation, service, client, broker, defer };
  const store = await (isRenamed ? ownDestinations(all, shared) : oneDestination(all, shared.topic));

  const inTurn = oneAtATime();
  const read = (): Promise<void> =>
    inTurn(async () => {
      for (const message of await store.readNew()) {
        const envelope = envelopeOf(message);
        if (envelope)
          intake.record('delivery', await intake.open(envelope), { partition: message.partition });
      }
    });
  const polling = new AbortController();
  let sentAt = 0;
  const following = (async (): Promise<void> => {
    for (let readAt = 0; !polling.signal.aborted;) {
      const now = performance.now();
      const isDue = now - sentAt < IDLE_AFTER_MS || now - readAt > IDLE_POLL_MS;
      if (isDue) readAt = now;
      // A read that fails here is made again by `catchUp`, which reports it.
      await Promise.all([isDue && read().catch(() => undefined), sleep(cluster ? CLUSTER_POLL_MS : POLL_MS)]);
    }
  })();
  defer(() => (polling.abort(), following));

  const nodes =
    cluster &&
    new NodeFaults(
      cluster,
      scope,
      () => store.topic(),
      (news) => log.fault('cluster', news),
    );
  if (cluster) defer(() => cluster.heal());

  const clusterProxies: KafkaProxy[] = [];
  const sealed = isSealed();
  let wasRefused = false;
  const sideEntrance = async (): Promise<Entrance> => {
    const address = addressOf(service.url, broker.defaultPort);
    const proxy = await (broker.startProxy?.(address) ?? FaultProxy.start(address));
    defer(() => proxy.close());
    proxy.wrapTap = (tap) => store.tap(tap);
    return { proxy, values: valuesOf(broker, service.url, proxy) };
  };
  return {
    topic: isRenamed ? shared.topic : store.topic(),
    brokerUrl: service.url,
    nodes,
    metTooFewReplicas: () =>
      wasRefused || clusterProxies.some(({ produceAcks }) => produceAcks.some((acks) => acks >= 0)),
    sideEntrance,
    async entrance(from): Promise<Entrance> {
      const { proxy, values } = await sideEntrance();
      // Behind a sealed fence, a batch for another topic is the relay's own business, such as Kafka Connect's.
      const turnsAway = ({ bytes, events }: Piece): boolean =>
        (!sealed || (!isRenamed && (!events || bytes.includes(store.topic())))) && intake.turnsAway(from);
      proxy.wrapTap = (tap, link) => {
        return gateway(store.tap(tap), link, withoutForeign(store.finder(), turnsAway), async (events) => {
          const verdict = await gate.decide({ events, from });
          sentAt = performance.now();
          if (verdict !== 'accept' && verdict !== 'lose-ack')
            for (const event of events) log.message('refusal', { event, payload: '', from });
          return verdict;
        });
      };
      if (cluster && proxy instanceof KafkaProxy) {
        clusterProxies.push(proxy);
        proxy.onFailedProduce = (code) => {
          wasRefused ||= code === NOT_ENOUGH_REPLICAS;
          log.fault('cluster', 'fails a send');
        };
      }
      return { proxy, values };
    },
    refusesBySize: store.refusesBySize,
    refuse: (events) => store.refuse(events),
    catchUp: () =>
      read().catch((error: unknown) => {
        throw new NotRun(`The suite could not read the destination to its end: ${errorMessage(error)}`);
      }),
  };
}

/** The broker as a relay is to reach it. */
function valuesOf(broker: Broker, serviceUrl: string, { host, port }: Address): Values {
  const { username = '', password = '' } = credentialsOf(serviceUrl) ?? broker.defaultLogin ?? {};
  const login = password && {
    username: encodeURIComponent(username),
    password: encodeURIComponent(password),
  };
  return {
    brokerUrl: Object.assign(new URL(serviceUrl), { host: `${host}:${port}` }, login).href,
    brokerHost: host,
    brokerPort: String(port),
    brokerUser: username,
    brokerPassword: password,
    ...(broker.service.name === 'kafka' && { kafkaBrokers: `${host}:${port}` }),
  };
}

/** A stream entry may have its payload in a field of any name. A tombstone is no event. */
function envelopeOf({
  key,
  value,
  headers,
  destination = 'the topic',
}: StoredMessage & { destination?: string }): Envelope | undefined {
  const text = (bytes: Uint8Array | null): string => Buffer.from(bytes ?? []).toString();
  const body = value ?? Object.values(headers).find((bytes) => text(bytes).search(MARKERS) >= 0);
  const named = Object.entries(headers).map(([name, bytes]) => [name.toLowerCase(), text(bytes)] as const);
  return (
    body && {
      body: Buffer.from(body),
      key: text(key),
      destination,
      headers: Object.fromEntries(named),
    }
  );
}
