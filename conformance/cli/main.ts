#!/usr/bin/env node
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Command } from 'commander';
import { loadConfig } from '../config/load-config';
import { DEFAULT_OUT, runConformance, type RunOptions } from '../runner/run-conformance';

const program = new Command('outbox-conformance');
program
  .command('run')
  .option('--config <file>')
  .option('--out <dir>', '', DEFAULT_OUT)
  .option('--profile <name>')
  .option('--only <glob...>')
  .option('--bail')
  .option('--update-baseline')
  .option('--allow-incomplete')
  .action(async (flags: Partial<RunOptions> & { config?: string; out: string }) => {
    const { config, project } = await loadConfig(flags.config);
    const report = await runConformance(config, {
      ...flags,
      ...project,
      outDirectory: path.resolve(flags.out),
      listener: { checkEnded: (c) => console.log(c.status, c.id, c.reason ?? '', ...c.findings) },
    });
    mkdirSync(flags.out, { recursive: true });
    writeFileSync(path.join(flags.out, 'report.json'), JSON.stringify(report, null, 2));
    console.log(report.verdict, ...report.problems);
    process.exitCode = report.exitCode;
  });
void program.parseAsync();
