import { adapterSuite } from '../conformance/checks/adapter/suite';
import { runConformance } from '../conformance/runner/run-conformance';
import { kafka } from '../conformance/brokers/kafka/kafka-service';
import { kafkaClasspath } from '../conformance/services/local-kafka';
import { packageFile } from '../conformance/support/package-file';
import type { Benchmark, Measurement } from './benchmark';
import { onlyWaitingMs, type TimedCheck } from './deliberate-waits';
import { median } from './relay/median';
import { releasedChecks } from './timed-run';

const REFERENCE = packageFile('dist', 'fixtures', 'adapters', 'reference', 'kafka.js');
/** The broker's start-up alone varies by a third. */
const ROUNDS = 5;

const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;

async function certify(url: string): Promise<TimedCheck[]> {
  const started = new Map<string, number>();
  const report = await runConformance(
    { adapters: [{ broker: 'kafka', module: REFERENCE, credentials: true }], services: { kafka: { url } } },
    {
      directory: packageFile(),
      suites: [adapterSuite],
      only: releasedChecks('adapter/'),
      listener: { checkStarted: (id) => started.set(id, performance.now()) },
    },
  );
  if (report.checks.some(({ status }) => status !== 'passed'))
    throw new Error('The reference adapter did not pass.');
  return report.checks.map((check) => ({ ...check, startedAt: started.get(check.id) ?? NaN }));
}

async function measure(): Promise<Measurement> {
  if (!kafka.local) throw new Error('Kafka cannot start as a local process.');
  const launchedAt = performance.now();
  const broker = await kafka.local.start();
  const readyAt = performance.now();
  try {
    const checks = await certify(broker.url);
    const totalMs = performance.now() - readyAt;
    const waitingMs = onlyWaitingMs(checks);
    const startUpMs = readyAt - launchedAt;
    return {
      name: "the first release's checks of one Kafka adapter, without deliberate waits, against the broker's start-up",
      figures:
        `${checks.length} checks in ${seconds(totalMs)}, of which ${seconds(waitingMs)} with every ` +
        `running check waiting on a fault; start-up ${seconds(startUpMs)}`,
      ratio: (totalMs - waitingMs) / startUpMs,
      target: { atMost: 3 },
    };
  } finally {
    await broker.stop();
  }
}

export const adapter: Benchmark = {
  id: 'adapter',
  async run() {
    // A download is no part of the start-up.
    await kafkaClasspath();
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) rounds.push(await measure());
    const ratios = rounds.map(({ ratio }) => ratio);
    const middle = rounds.filter(({ ratio }) => ratio === median(ratios)).slice(0, 1);
    const all = ratios.map((ratio) => ratio.toFixed(2)).join(', ');
    return middle.map((round) => ({ ...round, figures: `${round.figures}; the median of ${all}` }));
  },
};
