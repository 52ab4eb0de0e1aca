import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { loadConfig, type LoadedConfig } from '../config/load-config';
import type { DriverConfig } from '../driver/driver-config';
import { DEFAULT_OUT } from '../runner/run-options';
import { packageFile } from '../support/package-file';
import { runAndReport } from './run-and-report';

const REFERENCE: DriverConfig = { module: packageFile('templates/demo/reference.ts') };
const BROKEN: DriverConfig = { module: packageFile('templates/demo/reports-before-commit.ts') };
const BROKEN_RULE = 'relay/report-after-commit';

/** The config is saved beside its reports, so that the rerun command of a failure works. */
function demoConfig(folder: string, relay: DriverConfig): Promise<LoadedConfig> {
  const file = path.join(folder, 'demo.config.json');
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, `${JSON.stringify({ relay }, null, 2)}\n`);
  return loadConfig(file);
}

async function demo(out: string): Promise<number> {
  const check = (name: string, relay: DriverConfig, only: string[]): ReturnType<typeof runAndReport> => {
    const folder = path.join(out, name);
    return runAndReport(() => demoConfig(folder, relay), { out: folder, only });
  };
  console.log('1 of 2: the reference relay, which should pass.\n');
  const reference = await check('reference', REFERENCE, []);
  if (reference.exitCode !== 0) return reference.exitCode;

  console.log('\n2 of 2: a relay that reports a failure before it has recorded it, which should fail.\n');
  const broken = await check('broken', BROKEN, ['r0/*', BROKEN_RULE]);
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
