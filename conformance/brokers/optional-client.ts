import { NotRun } from '../support/errors';

/** Throws `NotRun`, with the command to run, unless these optional peer dependencies are installed. */
export function demandPackages(...names: string[]): void {
  try {
    for (const name of names) require.resolve(name);
  } catch {
    throw new NotRun(`This broker needs its client. Run: npm install --save-dev ${names.join(' ')}`);
  }
}
