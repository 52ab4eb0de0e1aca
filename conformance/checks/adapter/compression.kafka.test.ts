import { randomBytes, randomUUID } from 'node:crypto';
import { certify, fixture } from '../../../test-support/adapter-runs';
import { startKafkaProxy } from '../../../test-support/kafka-proxy';
import { needsPrograms } from '../../../test-support/needs';
import { scratchProject } from '../../../test-support/scratch-project';
import { kafkaBroker } from '../../brokers/kafka/kafka-broker';
import { findProgram, runProgram } from '../../services/local';
import { kafkaClasspath } from '../../services/local-kafka';

const url = process.env.OUTBOX_KAFKA_URL;
const CODECS = ['gzip', 'snappy', 'lz4', 'zstd'];

const PRODUCER = `
import java.nio.file.*;
import java.util.*;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.serialization.StringSerializer;

class Compress {
  public static void main(String[] args) throws Exception {
    try (var admin = Admin.create(Map.<String, Object>of("bootstrap.servers", args[0]))) {
      admin.createTopics(List.of(new NewTopic(args[1], 1, (short) 1))).all().get();
    }
    for (String codec : args[2].split(",")) {
      Map<String, Object> settings = Map.of("bootstrap.servers", args[0], "compression.type", codec);
      try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
        for (String value : Files.readAllLines(Path.of("values.txt")))
          producer.send(new ProducerRecord<>(args[1], codec, value)).get();
      }
    }
  }
}`;

test('an adapter that compresses, onto a topic that it creates, gets a verdict', async () => {
  const adapter = { broker: 'kafka', module: fixture('correct/creates-topics') };
  const { checks } = await certify(adapter, { only: ['adapter/unroutable-rejects'], profile: 'strict' });
  expect(checks).toMatchObject([{ status: 'passed', summary: 'the destination was created, and stored it' }]);
});

needsPrograms('java', 'mvn')('a topic that the suite did not create', () => {
  test("is read in each of the Java client's codecs, as are the requests that fill it", async () => {
    const values = ['short', 'repeats '.repeat(40_000), randomBytes(200_000).toString('base64')];
    const cwd = scratchProject({ 'Compress.java': PRODUCER, 'values.txt': values.join('\n') });
    const client = await kafkaBroker.connect(url);
    const destination = await client.createDestination(`outbox-test-${randomUUID()}`, 'unroutable');
    const proxy = await startKafkaProxy();
    const requests = [];
    proxy.wrapTap = (tap) => ({
      ...tap,
      requests: (chunk) => tap.requests(chunk).filter((frame) => requests.push(frame)),
    });
    try {
      const java = [findProgram('java'), '-XX:TieredStopAtLevel=1', '-cp', await kafkaClasspath()];
      const args = [`${proxy.host}:${proxy.port}`, destination.topic, CODECS.join()];
      await runProgram([...java, 'Compress.java', ...args], { cwd, timeoutMs: 100_000 });
      const stored = await destination.read();
      const read = stored.map(({ key, value }) => `${key} ${values.indexOf(String(value))}`);
      expect(read).toEqual(CODECS.flatMap((codec) => values.map((_, index) => `${codec} ${index}`)));
      const publishes = await Promise.all(requests.map(kafkaBroker.unpackPublish));
      const sent = publishes
        .filter(Boolean)
        .map(([records]) => values.findIndex((value) => records.includes(value)));
      expect(sent).toEqual(CODECS.flatMap(() => [...values.keys()]));
    } finally {
      await proxy.close();
      await destination.remove();
      await client.close();
    }
  });
});
