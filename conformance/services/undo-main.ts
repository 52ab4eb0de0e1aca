// The process that `undoOnExit` starts, or else the watchdog.
import { text } from 'node:stream/consumers';
import { createJiti } from 'jiti';
import { errorMessage } from '../support/error-message';
import type { Undo } from './undo-on-exit';

type Exports = Record<string, ((...args: string[]) => Promise<unknown>) | undefined>;

async function undoAll(): Promise<void> {
  // A package manager passes Ctrl-C on a second time.
  process.on('SIGINT', () => undefined);
  const jiti = createJiti(__filename, { fsCache: false });
  for (const line of (await text(process.stdin)).split('\n').reverse()) {
    const { file, exportName, args } = JSON.parse(line) as Undo;
    try {
      const undo = (await jiti.import<Exports>(file))[exportName];
      if (!undo) throw new Error(`${file} does not export it`);
      await undo(...args);
    } catch (error) {
      // A throwaway server has already gone, with all that it held.
      if (errorMessage(error).includes('ECONNREFUSED')) continue;
      console.error(`Clean-up failed in ${exportName}: ${errorMessage(error)}`);
    }
  }
}

void undoAll().then(() => process.exit());
