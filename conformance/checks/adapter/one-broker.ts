import { randomBytes } from 'node:crypto';
import { KafkaProxy } from '../../faults/kafka/kafka-proxy';
import { demand, NotRun } from '../../harness/check';
import { times } from '../../support/times';
import { describeBytes } from './trial/messages';
import type { AdapterSend } from './trial/sender';
import { demandStored, warmUp, type AdapterCheck } from './trial/steps';
import { onBroker } from './needs';

const ALL_REPLICAS = -1;
const HASHED_KEYS = 100;
/** A prime: with a power of two, a wrong sign would give the same partition. */
const PARTITIONS = 7;

export const oneBrokerChecks: AdapterCheck[] = [
  {
    id: 'adapter/acks-all',
    seconds: 3,
    needs: [onBroker('kafka')],
    level: 'required',
    rule: 'On Kafka, every Produce request asks for `acks=all`, retries too.',
    remedy: 'Set `acks` to `all` (-1). With 1, a record is lost when its leader fails.',
    async run(trial) {
      const route = await warmUp(trial, 'brisk');
      await route.send('A, with no key', { key: null, headers: {} });
      await route.send('B, of 100 KB', { filling: randomBytes(100_000) });
      // An adapter may ask for less under load, or after each kind of failure.
      await Promise.all(times(20, (n) => route.begin(`burst ${n + 1}`).ended));
      await route.send('a refused message', await trial.refused());
      await route.regain('the send after a refusal');
      await trial.wire.refusingForNow(() => [route.begin('a message with too few replicas')]);
      await route.regain('the send after a lack of replicas');
      trial.wire.impose('hold-replies');
      await route.begin('a message that times out').ended;
      trial.wire.restore();
      await route.sendAgain('the send after it');
      const [retried] = await route.beginUnder('black-hole', 'C');
      trial.wire.restore();
      await retried.ended;
      await route.sendAgain('D');

      const seen = trial.proxy instanceof KafkaProxy ? trial.proxy.produceAcks : [];
      if (seen.length === 0) throw new NotRun('No Produce request crossed the proxy.');
      const weak = seen.filter((acks) => acks !== ALL_REPLICAS);
      const observed = `acks=${[...new Set(weak)].join(' and ')} in ${weak.length} of ${seen.length}`;
      demand(weak.length === 0, 'acks=all in every Produce request', observed);
      return { summary: `${seen.length} Produce requests read on the wire` };
    },
  },
  {
    id: 'adapter/key-hashing',
    needs: [onBroker('kafka')],
    level: 'hardening',
    rule: "On Kafka, a key goes to the partition that the Java client's default partitioner gives it.",
    remedy:
      "Hash the key with murmur2. That is the Java client's default, kafkajs's `DefaultPartitioner` and librdkafka's `murmur2_random`.",
    async run(trial) {
      const route = await warmUp(trial, 'patient');
      const { topic } = await trial.destination('open', PARTITIONS);
      const keys = times(HASHED_KEYS, (n) => Buffer.from(`${'é-ký'.slice(n % 5)}${n * 7919}`));
      const sends: AdapterSend[] = [];
      for (const key of keys) sends.push(await route.send(`key ${describeBytes(key)}`, { topic, key }));
      await demandStored(trial, sends);
      const { javaPartition } = await import('../../brokers/kafka/kafka-client');
      const strays = sends.flatMap(({ message, copies }) => {
        const expected = javaPartition(message.key ?? Buffer.alloc(0), PARTITIONS);
        const { partition } = copies[0] ?? {};
        return partition === expected ? [] : [`${message.label} is on ${String(partition)}, not ${expected}`];
      });
      const observed = `${strays.length} of ${HASHED_KEYS} keys elsewhere; ${strays[0] ?? ''}`;
      demand(strays.length === 0, "each key on the Java client's partition", observed);
      return { summary: `${HASHED_KEYS} keys over ${PARTITIONS} partitions` };
    },
  },
  {
    id: 'adapter/delivery-mode',
    needs: [onBroker('rabbitmq')],
    level: 'trait',
    rule: 'On RabbitMQ, messages are `persistent`, or `transient` and so lost when the broker restarts.',
    remedy: 'Publish with delivery mode 2, which clients call persistent.',
    async run(trial) {
      const { stored } = await warmUp(trial, 'patient');
      return { trait: stored?.persistent ? 'persistent' : 'transient' };
    },
  },
];
