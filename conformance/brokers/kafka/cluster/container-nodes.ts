import type { StartedTestContainer } from 'testcontainers';
import type { Address } from '../../../faults/fault-proxy';
import { startContainer } from '../../../services/containers';
import { kafkaEnvironment, LIGHT_JVM, newClusterId, type KafkaSettings } from '../../../services/local-kafka';
import { OutputTail } from '../../../services/local/output-tail';
import { createPrivateNetwork } from '../../../services/private-network';
import type { Defer } from '../../../support/clean-ups';
import { deferred, type Deferred } from '../../../support/waiting';
import { CONTROLLER_ID, listenersOf, NODE_IDS, nodeSettings, type NodeHost } from './nodes';

const CLIENT_PORT = 9093;
const PEER_PORT = 9092;
const READY = 'outbox-conformance: ready';
const ENDED = 'outbox-conformance: Kafka has ended';
/** The container outlives each Kafka process in it, and so keeps its data and its published port. */
const SUPERVISOR = `echo '${READY}'
while :; do
  until [ -f /tmp/launch ]; do sleep 0.2; done
  mv /tmp/launch /tmp/launched; sh /tmp/launched; echo '${ENDED}'
done`;

async function startSupervisor(image: string, defer: Defer): Promise<StartedTestContainer> {
  const { GenericContainer, Wait } = await import('testcontainers');
  const container = new GenericContainer(image)
    .withEntrypoint(['sh'])
    .withCommand(['-c', SUPERVISOR])
    .withExposedPorts(CLIENT_PORT)
    .withStartupTimeout(180_000)
    .withWaitStrategy(Wait.forLogMessage(READY));
  const started = deferred<StartedTestContainer>();
  const service = await startContainer(container, (running) => {
    started.resolve(running);
    return Promise.resolve({ url: '', version: image });
  });
  defer(() => service.stop());
  return started.promise;
}

/** The image's own entry script makes a setting of each variable. It refuses a controller that advertises, even nothing. */
function launchScript(environment: Record<string, string>): string {
  const exports = Object.entries(environment).map(([name, value]) => `export ${name}='${value}'`);
  const start = ['echo $$ >/tmp/pid', 'exec /etc/confluent/docker/run'];
  return ['unset KAFKA_ADVERTISED_LISTENERS', ...exports, ...start].join('\n');
}

/** Clients come in by a published port. The nodes meet on a network of their own, from which one can be unplugged. */
export async function containerNodes(image: string, defer: Defer): Promise<NodeHost[]> {
  const network = await createPrivateNetwork(defer);
  const clusterId = newClusterId();
  const peerAddress = (id: number): Address => ({ host: network.address(id), port: PEER_PORT });
  const everywhere = (port: number): Address => ({ host: '0.0.0.0', port });

  const hosts: NodeHost[] = [];
  for (const id of NODE_IDS) {
    const container = await startSupervisor(image, defer);
    await network.connect(container.getId(), id);
    const address = { host: container.getHost(), port: container.getMappedPort(CLIENT_PORT) };
    const listeners: KafkaSettings =
      id === CONTROLLER_ID
        ? { listeners: listenersOf(id, peerAddress(id), address) }
        : {
            listeners: listenersOf(id, everywhere(PEER_PORT), everywhere(CLIENT_PORT)),
            'advertised.listeners': listenersOf(id, peerAddress(id), address),
          };
    const script = launchScript({
      ...kafkaEnvironment({ ...nodeSettings(id, peerAddress(CONTROLLER_ID)), ...listeners }),
      CLUSTER_ID: clusterId,
      KAFKA_HEAP_OPTS: '-Xmx512m',
      KAFKA_JVM_PERFORMANCE_OPTS: LIGHT_JVM.join(' '),
    });

    let ending: Deferred<void> | undefined;
    const logs = await container.logs();
    const output = new OutputTail().follow(logs);
    logs.on('data', () => output.text.endsWith(ENDED) && ending?.resolve());
    const shell = async (command: string, ...words: string[]): Promise<void> => {
      const { exitCode, output: said } = await container.exec(['sh', '-c', command, 'sh', ...words]);
      if (exitCode !== 0) throw new Error(`A command failed in the container of node ${id}: ${said}`);
    };
    hosts.push({
      id,
      address,
      async launch() {
        let hasEnded = false;
        ending = deferred();
        const ended = ending.promise.then(() => (hasEnded = true));
        await shell('printf %s "$1" >/tmp/next && mv /tmp/next /tmp/launch', script);
        return {
          hasEnded: () => hasEnded,
          log: () => output.text,
          end: (signal) => shell('kill -s "$1" "$(cat /tmp/pid)"', signal.slice(3)).then(() => ended),
        };
      },
      setCutOff: (cutOff) =>
        cutOff ? network.disconnect(container.getId()) : network.connect(container.getId(), id),
    });
  }
  return hosts;
}
