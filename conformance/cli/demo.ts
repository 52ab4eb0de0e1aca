import { writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { loadConfig, type LoadedConfig } from '../config/load-config';
import { DEFAULT_OUT } from '../runner/run-options';
import { packageFile } from '../support/package-file';
import { runAndReport } from './run-and-report';

/** The config is saved beside its reports, so that the rerun command of a failure works. */
function check(out: string, driver: string, only: string[]): ReturnType<typeof runAndReport> {
  const load = (): Promise<LoadedConfig> => {
    const file = path.join(out, 'demo.config.json');
    const relay = { module: packageFile('templates/demo', driver) };
    writeFileSync(file, `${JSON.stringify({ relay }, null, 2)}\n`);
    return loadConfig(file);
  };
  return runAndReport(load, { out, only });
}

async function demo(out: string): Promise<number> {
  console.log('1 of 2: the reference relay, which should pass.\n');
  const reference = await check(path.join(out, 'reference'), 'reference.ts', []);
  if (reference.exitCode !== 0) return reference.exitCode;

  console.log('\n2 of 2: a relay that reports a failure before it has recorded it, which should fail.\n');
  const only = ['r0/*', 'relay/report-after-commit'];
  const broken = await check(path.join(out, 'broken'), 'reports-before-commit.ts', only);
  if (broken.exitCode !== 1) return broken.exitCode || 1;
  console.log(
    '\nThat failure was the point of the demo. To check a relay of your own: outbox-conformance init',
  );
  return 0;
}

export function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .description('check the reference relay, then a broken one to show a failure')
    .option('--out <dir>', 'where the reports go', `${DEFAULT_OUT}/demo`)
    .addHelpText('after', '\nExits with 0 when the first passes and the second is caught.')
    .action(async ({ out }: { out: string }) => {
      process.exitCode = await demo(out);
    });
}
