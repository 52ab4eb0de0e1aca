import path from 'node:path';
import { NotRun } from '../../support/errors';
import { errorMessage } from '../../support/error-message';
import { cached } from './cache';
import { findProgram } from './find-program';
import { runProgram } from './run-program';

/** The `bin` directory of a conda-forge package such as `postgresql=17`, installed once. */
export async function condaPrograms(spec: string): Promise<string> {
  const prefix = await cached(`conda-${spec.replaceAll(/[^\w.]+/g, '-')}`, async (directory) => {
    const micromamba = findProgram('micromamba');
    if (!micromamba) throw new NotRun('it is not installed, and neither is micromamba');
    const from = ['--override-channels', '--channel', 'conda-forge'];
    await runProgram([micromamba, 'create', '--yes', '--quiet', '--prefix', directory, ...from, spec], {
      timeoutMs: 600_000,
    }).catch((error: unknown) => {
      throw new NotRun(`it is not installed, and fetching ${spec} failed: ${errorMessage(error)}`);
    });
  });
  return path.join(prefix, 'bin');
}
