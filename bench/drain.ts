import { setTimeout as sleep } from 'node:timers/promises';
import { kafka } from '../conformance/brokers/kafka/kafka-service';
import { postgres } from '../conformance/services/postgres';
import { ServicePool } from '../conformance/services/service-pool';
import { appendEvents, createKafkaBroker, openOutbox } from '../reference-impl';
import { createKafkaJsSender } from '../reference-impl/brokers/kafkajs-sender';
import type { Benchmark, Measurement } from './benchmark';
import type { Contender } from './relay/contender';
import { onCourse, PARTITIONS, TooSlow, type Deliver, type Servers } from './relay/course';
import { debezium } from './relay/debezium-contender';
import { median } from './relay/median';

/** The peer sorts all its open messages at each acknowledgement, so a larger backlog would flatter the reference. */
const EVENTS = 5000;
const AGGREGATES = 1000;
const ROUNDS = 3;
/** Enough to warm a relay up, and to tell the peer's modes apart. */
const TRIAL_EVENTS = 2000;
/** The polling mode can trip over its own locks, and then takes minutes. Such a mode counts by how far it got. */
const TRIAL_TIMEOUT_MS = 15_000;
const HOT_EVENTS = 1000;
const LONE_EVENTS = 15;
/** The longest poll interval of any contender, across which the lone events are spread evenly. */
const LONGEST_PAUSE_MS = 500;

/** With no settings, as it is deployed. */
const reference: Contender = {
  name: 'the reference',
  append: appendEvents,
  async start({ url, kafka: address, topic }) {
    const broker = createKafkaBroker(createKafkaJsSender({ brokers: [address] }));
    const outbox = await openOutbox({
      databaseUrl: url,
      selectedBroker: 'kafka',
      broker,
      topicFor: () => topic,
    });
    outbox.startPolling();
    return () => outbox.close().finally(() => broker.close());
  },
};

const rate = async (deliver: Deliver, ...work: Parameters<Deliver>): Promise<number> =>
  Math.round((1000 * work[0]) / (await deliver(...work)));

interface Figures {
  rate: number;
  hot: number;
  waitMs: number;
  text: string;
}

function measure(servers: Servers, contender: Contender): Promise<Figures> {
  return onCourse(servers, contender, async (deliver) => {
    await deliver(TRIAL_EVENTS, AGGREGATES);
    const rates = [];
    for (let round = 0; round < ROUNDS; round++) rates.push(await rate(deliver, EVENTS, AGGREGATES));
    const hots = [];
    for (let round = 0; round < ROUNDS; round++) hots.push(await rate(deliver, HOT_EVENTS, 1));
    const waits = [];
    for (let event = 1; event <= LONE_EVENTS; event++) {
      await sleep((event * LONGEST_PAUSE_MS) / LONE_EVENTS);
      waits.push(await deliver(1, 1));
    }
    return {
      rate: median(rates),
      hot: median(hots),
      waitMs: median(waits),
      text:
        `${contender.name}: ${median(rates)} events/s (${rates.join(', ')}); one hot aggregate ${median(hots)} events/s; ` +
        `when idle, ${median(waits).toFixed(1)} ms from commit to delivery, at most ${Math.max(...waits).toFixed(1)}`,
    };
  });
}

async function compare(servers: Servers): Promise<Measurement[]> {
  const { PEER_MODES } = await import('./relay/peer-contenders');
  const trials = [];
  for (const mode of PEER_MODES) {
    const trial = await onCourse(servers, mode, async (deliver) => {
      await deliver(TRIAL_EVENTS / 4, AGGREGATES, TRIAL_TIMEOUT_MS);
      return rate(deliver, TRIAL_EVENTS, AGGREGATES, TRIAL_TIMEOUT_MS);
    }).catch((error: unknown) => {
      if (error instanceof TooSlow) return error.rate;
      throw error;
    });
    trials.push({ mode, trial });
  }
  const { mode } = trials.reduce((best, one) => (one.trial > best.trial ? one : best));
  const peer = await measure(servers, { ...mode, name: `pg-transactional-outbox (${mode.name})` });
  const own = await measure(servers, reference);
  const capture = await measure(servers, debezium);
  const modes = `the peer's modes on ${TRIAL_EVENTS} events: ${trials.map((one) => `${one.mode.name}: ${one.trial}`).join('; ')}`;
  const bestWaitMs = Math.min(peer.waitMs, capture.waitMs);
  return [
    {
      name: `${EVENTS} events of ${AGGREGATES} aggregates into ${PARTITIONS} Kafka partitions, default settings against pg-transactional-outbox's fastest mode`,
      figures: [own.text, peer.text, capture.text, modes].join('\n         '),
      ratio: own.rate / peer.rate,
      target: { atLeast: 5 },
    },
    {
      name: `${HOT_EVENTS} events of one aggregate, against the same`,
      figures: `${own.hot} and ${peer.hot} events/s`,
      ratio: own.hot / peer.hot,
      target: { atLeast: 3 },
    },
    {
      name: 'from commit to delivery when idle, against the best peer',
      figures: `${own.waitMs.toFixed(1)} ms and ${bestWaitMs.toFixed(1)} ms, medians of ${LONE_EVENTS}`,
      ratio: own.waitMs / bestWaitMs,
      target: { atMost: 1.5 },
    },
  ];
}

export const drain: Benchmark = {
  id: 'drain',
  async run() {
    const services = new ServicePool();
    try {
      const [database, broker] = await Promise.all([services.get(postgres), services.get(kafka)]);
      return await compare({ postgres: database.url, kafka: broker.url });
    } finally {
      await services.stop();
    }
  },
};
