import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { TemporaryDirectory } from '../conformance/services/local';
import { createDatabase } from '../conformance/services/postgres';
import { packageFile } from '../conformance/support/package-file';
import { SpringProject } from '../fixtures/spring/project';
import type { Benchmark } from './benchmark';
import { median } from './relay/median';
import { withPostgres } from './relay/with-postgres';

const COLD_STARTS = 5;
// A run with one driver archives no classes, so its arguments are those of a cold start. One with two does.
const BUILD = `gradle check -Doutbox.only=relay/own-payload
cp .outbox/java.args cold.args
gradle check '-Doutbox.only=relay/{own-payload,batch-size}'`;

interface Cost {
  elapsed: number;
  CPU: number;
}

/** The seconds that a command and all its descendants take. An exit code other than 0 rejects. */
async function costOf(command: string[], cwd: string): Promise<Cost> {
  const timed = ['-c', 'TIMEFORMAT="%R %U %S"; time "$@" >/dev/null 2>&1', 'bash', ...command];
  const { stderr } = await promisify(execFile)('bash', timed, {
    cwd,
    env: { ...process.env, LC_NUMERIC: 'C' },
  });
  const [elapsed = NaN, user = NaN, system = NaN] = stderr.split(' ').map(Number);
  return { elapsed, CPU: user + system };
}

/** The application's own main, with the drivers' compiler and collector, on an empty database, until it is ready. */
async function coldStart(directory: string, serverUrl: string): Promise<Cost> {
  const database = await createDatabase(serverUrl);
  const { host, pathname, username, password } = new URL(database.url);
  const java = ['java', '@cold.args', '-Dspring.context.exit=onRefresh'];
  const settings = [
    '--spring.profiles.active=prod',
    `--DATABASE_URL=jdbc:postgresql://${host}${pathname}?user=${username}&password=${password}`,
    '--KAFKA_BROKERS=127.0.0.1:1',
  ];
  try {
    return await costOf([...java, 'com.example.shop.bootstrap.ShopApplication', ...settings], directory);
  } finally {
    await database.drop();
  }
}

export const spring: Benchmark = {
  id: 'spring',
  async run() {
    const folder = new TemporaryDirectory('spring');
    try {
      const project = new SpringProject(folder.path);
      await project.create();
      await project.mustRun(BUILD).finally(() => project.close());
      const starts = await withPostgres(async (serverUrl) => {
        const costs = [];
        while (costs.length < COLD_STARTS) costs.push(await coldStart(folder.path, serverUrl));
        return costs;
      });
      const main = packageFile('dist', 'conformance', 'cli', 'main.js');
      const run = [process.execPath, main, 'run', '--profile', 'strict', '--only', '{relay,r0}/**'];
      const gate = await costOf(run, folder.path);
      // Each gate makes the class archive anew.
      const archiving = await costOf(['java', '@.outbox/archive.args'], folder.path);
      return (['elapsed', 'CPU'] as const).map((measure) => {
        const start = median(starts.map((cost) => cost[measure]));
        const total = gate[measure] + archiving[measure];
        return {
          name: `the Spring example's relay gate against one cold start, in ${measure} time`,
          figures: `${total.toFixed(1)} s and ${start.toFixed(1)} s, the median of ${COLD_STARTS} starts`,
          ratio: total / start,
          target: { atMost: 15 },
        };
      });
    } finally {
      folder.remove();
    }
  },
};
