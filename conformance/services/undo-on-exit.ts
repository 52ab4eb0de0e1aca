import { spawnSync } from 'node:child_process';
import { onExit } from 'signal-exit';
import { packageFile } from '../support/package-file';

export interface Undo {
  readonly file: string;
  readonly exportName: string;
  readonly args: readonly string[];
}

const pending = new Set<Undo>();
let forgetHook: (() => void) | undefined;

/**
 * For what lives on another server or engine: calls `undo`, an export of `file`, if this process ends
 * before the returned function is called. Call it before creating the thing, which `undo` may not find.
 */
export function undoOnExit<Args extends string[]>(
  file: string,
  undo: (...args: Args) => Promise<unknown>,
  ...args: Args
): () => void {
  const entry = { file, exportName: undo.name, args };
  pending.add(entry);
  forgetHook ??= onExit(undoPending, { alwaysLast: true });
  return () => {
    pending.delete(entry);
    if (pending.size > 0) return;
    forgetHook?.();
    forgetHook = undefined;
  };
}

/** An exiting process can no longer use the network, so a child does the work. */
function undoPending(): void {
  spawnSync(process.execPath, [packageFile('dist', 'conformance', 'services', 'undo-main.js')], {
    // On standard input, since arguments would show a URL's password to every user of the machine.
    input: JSON.stringify([...pending].reverse()),
    stdio: ['pipe', 'ignore', 'inherit'],
    timeout: 60_000,
  });
}
