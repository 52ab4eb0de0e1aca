import { connectPostgres } from '../conformance/services/postgres';
import type { Benchmark } from './benchmark';
import { median } from './relay/median';
import { withPostgres } from './relay/with-postgres';
import { releasedChecks, timedRun } from './timed-run';

const ROUNDS = 3;
const FLOOR_DATABASES = 60;

function floorSeconds(): Promise<number> {
  const started = performance.now();
  return withPostgres(async (serverUrl) => {
    // The server's own way, so that the floor stays where it is when the suite finds a quicker one.
    for (let count = 0; count < FLOOR_DATABASES; count++) {
      const client = await connectPostgres(serverUrl);
      await client
        .query(`CREATE DATABASE floor_${count} TEMPLATE template0 ENCODING 'UTF8'`)
        .finally(() => client.end());
    }
    return (performance.now() - started) / 1000;
  });
}

export const relaySuite: Benchmark = {
  id: 'relay-suite',
  async run() {
    const only = releasedChecks('relay/', 'r0/').flatMap((id) => ['--only', id]);
    const floors = [];
    const suites = [];
    for (let round = 0; round < ROUNDS; round++) {
      floors.push(await floorSeconds());
      suites.push((await timedRun(...only)).seconds);
    }
    const [floor, suite] = [median(floors), median(suites)];
    const [everyRelayCheck, whole] = [await timedRun('--only', '{relay,r0}/*'), await timedRun()];
    const timeOf = ({ seconds, report }: typeof whole): string =>
      `${report.checks.length} checks in ${seconds.toFixed(1)} s`;
    return [
      {
        name: `the first release's relay checks against starting PostgreSQL and creating ${FLOOR_DATABASES} databases`,
        figures: `${suite.toFixed(1)} s and ${floor.toFixed(1)} s, medians of ${ROUNDS}; today's relay suite, ${timeOf(everyRelayCheck)}; the default run, ${timeOf(whole)}`,
        ratio: suite / floor,
        target: { atMost: 3.5 },
      },
    ];
  },
};
