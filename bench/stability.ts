// Repeats `run` with every core kept busy, and exits 0 only if each run passes with the same results.
// Usage: npm run stability -- RUNS [flags of run]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import { packageFile } from '../conformance/support/package-file';
import type { RunReport } from '../reports/model';

const MAIN = packageFile('dist', 'conformance', 'cli', 'main.js');

/** Returns each check's status and trait, as text to compare. */
function runOnce(round: number, flags: string[]): string | undefined {
  const out = mkdtempSync(path.join(tmpdir(), 'outbox-stability-'));
  const started = performance.now();
  const { status } = spawnSync(process.execPath, [MAIN, 'run', ...flags, '--out', out], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const seconds = Math.round((performance.now() - started) / 1000);
  console.log(`run ${round}: exit ${String(status)} in ${seconds} s${status === 0 ? '' : `, see ${out}`}`);
  if (status !== 0) return undefined;
  const { checks } = JSON.parse(readFileSync(path.join(out, 'report.json'), 'utf8')) as RunReport;
  rmSync(out, { recursive: true });
  return checks.map((check) => `${check.id} ${check.status} ${check.trait?.observed ?? ''}`).join('\n');
}

const [count, ...flags] = process.argv.slice(2);
const runs = Number(count);
if (!Number.isInteger(runs) || runs < 1) {
  console.error('Usage: npm run stability -- RUNS [flags of run]');
  process.exit(2);
}
for (let core = 0; core < availableParallelism(); core++) new Worker('for (;;);', { eval: true });
const results = Array.from({ length: runs }, (_, index) => runOnce(index + 1, flags));
const first = results.find((result) => result !== undefined);
const same = results.filter((result) => result !== undefined && result === first).length;
console.log(`${same} of ${runs} runs passed with the same ${first?.split('\n').length ?? 0} results`);
process.exit(same === runs ? 0 : 1);
