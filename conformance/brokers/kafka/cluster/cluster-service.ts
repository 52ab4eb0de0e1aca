import { KAFKA_VERSION } from '../../../services/local-kafka';
import type { RunningService, Service, ServiceDefinition, Services } from '../../../services/service';
import { CleanUps, type Defer } from '../../../support/clean-ups';
import { KAFKA_IMAGE, kafkaAddress } from '../kafka-service';
import { allowConsumerProtocol } from './admin-requests';
import { containerNodes } from './container-nodes';
import { KafkaCluster } from './kafka-cluster';
import { localNodes } from './local-nodes';
import type { NodeHost } from './nodes';

async function start(version: string, nodes: (defer: Defer) => Promise<NodeHost[]>): Promise<RunningService> {
  const cleanUps = new CleanUps();
  try {
    const cluster = await KafkaCluster.start(await nodes(cleanUps.defer), cleanUps.defer);
    await allowConsumerProtocol(kafkaAddress(cluster.url));
    return { url: cluster.url, version, controls: cluster, stop: () => cleanUps.run() };
  } catch (error) {
    await cleanUps.run();
    throw error;
  }
}

export const kafkaCluster: ServiceDefinition = {
  name: 'kafka-cluster',
  controlled: true,
  probe: () =>
    Promise.reject(new Error('the suite kills nodes, so it uses only a cluster that it has started')),
  container: {
    image: KAFKA_IMAGE,
    imageOf: 'kafka',
    start: (image) => start(image, (defer) => containerNodes(image, defer)),
  },
  local: { needs: 'Java 17 or later and Maven', start: () => start(KAFKA_VERSION, localNodes) },
};

/** The run's one cluster, which the caller has to itself until `defer` runs. */
export async function borrowCluster(
  services: Services,
  defer: Defer,
): Promise<{ service: Service; cluster: KafkaCluster }> {
  const service = await services.get(kafkaCluster);
  const cluster = service.controls as KafkaCluster;
  await cluster.borrow(defer);
  return { service, cluster };
}
