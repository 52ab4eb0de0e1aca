import type { KafkaContainer } from '@testcontainers/kafka';
import { startContainer } from '../../services/containers';
import { kafkaEnvironment, startLocalKafka, throwawaySettings } from '../../services/local-kafka';
import type { ServiceDefinition } from '../../services/service';
import { whenReady } from '../server';
import { allowConsumerProtocol, viewOf } from './cluster/admin-requests';

export const KAFKA_IMAGE = 'confluentinc/cp-kafka:8.1.0';

export const kafka: ServiceDefinition = {
  name: 'kafka',
  probe,
  container: {
    image: KAFKA_IMAGE,
    async start(image) {
      const container = (await kafkaContainer(image)).withEnvironment(kafkaEnvironment(throwawaySettings));
      return startContainer(container, async (started) => {
        const url = `kafka://${started.getHost()}:${started.getMappedPort(9093)}`;
        return { ...(await whenReady(url, probe)), version: image };
      });
    },
  },
  local: { needs: 'Java 17 or later and Maven', start: () => startLocalKafka(probeAndPrepare) },
};

/** The module reads the tag as a release, and throws on a digest or on `latest`. Those are taken to be recent. */
export async function kafkaContainer(image: string): Promise<KafkaContainer> {
  const { KafkaContainer: Container } = await import('@testcontainers/kafka');
  const { ImageName } = await import('testcontainers');
  const imageName = ImageName.fromString(image);
  const container = new Container(/^\d+\.\d+\.\d+$/.test(imageName.tag) ? image : KAFKA_IMAGE).withKraft();
  container['imageName'] = imageName;
  container['createOpts'].Image = imageName.string;
  return container;
}

/** The bootstrap address of `kafka://host:port`. */
export function kafkaAddress(url: string): { host: string; port: number } {
  const parsed = URL.parse(url);
  if (parsed?.protocol !== 'kafka:' || !parsed.hostname) {
    throw new Error('the URL must have the form kafka://host:port');
  }
  if (parsed.password) throw new Error('the URL must name a PLAINTEXT listener, with no login');
  return { host: parsed.hostname, port: Number(parsed.port || 9092) };
}

async function probeAndPrepare(url: string): Promise<void> {
  await probe(url);
  await allowConsumerProtocol(kafkaAddress(url));
}

async function probe(url: string): Promise<string> {
  const { brokers } = await viewOf(kafkaAddress(url), false);
  if (brokers.length === 0) throw new Error('the cluster has no live broker');
  // The protocol has no request for a broker's release.
  return 'unknown';
}
