import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { createDatabase } from '../conformance/services/postgres';
import { packageFile } from '../conformance/support/package-file';
import type { Benchmark } from './benchmark';
import { median } from './relay/median';
import { withPostgres } from './relay/with-postgres';

const ROUNDS = 3;
const FLOOR_DATABASES = 60;

function floorSeconds(): Promise<number> {
  const started = performance.now();
  return withPostgres(async (serverUrl) => {
    const databases = [];
    while (databases.length < FLOOR_DATABASES) databases.push(await createDatabase(serverUrl));
    const seconds = (performance.now() - started) / 1000;
    for (const database of databases) await database.drop();
    return seconds;
  });
}

/** The command from start to exit, with its own PostgreSQL. Any verdict but a pass rejects. */
async function suiteSeconds(): Promise<number> {
  const out = await mkdtemp(path.join(tmpdir(), 'outbox-bench-'));
  const main = packageFile('dist', 'conformance', 'cli', 'main.js');
  const args = [main, 'run', '--profile', 'strict', '--only', '{relay,r0}/*', '--out', out];
  try {
    const started = performance.now();
    await promisify(execFile)(process.execPath, args, { cwd: packageFile() });
    return (performance.now() - started) / 1000;
  } finally {
    await rm(out, { recursive: true });
  }
}

export const relaySuite: Benchmark = {
  id: 'relay-suite',
  async run() {
    const floors = [];
    const suites = [];
    for (let round = 0; round < ROUNDS; round++) {
      floors.push(await floorSeconds());
      suites.push(await suiteSeconds());
    }
    const [floor, suite] = [median(floors), median(suites)];
    return [
      {
        name: `the relay suite against starting PostgreSQL and creating ${FLOOR_DATABASES} databases`,
        figures: `${suite.toFixed(1)} s and ${floor.toFixed(1)} s, medians of ${ROUNDS}`,
        ratio: suite / floor,
        target: { atMost: 5 },
      },
    ];
  },
};
