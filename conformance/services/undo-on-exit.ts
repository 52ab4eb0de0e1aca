import { spawnSync } from 'node:child_process';
import { onExit } from 'signal-exit';
import { UNDO_MAIN, watchLeftover } from '../support/watchdog';

export interface Undo {
  readonly file: string;
  readonly exportName: string;
  readonly args: readonly string[];
}

/** Each as a line, with what takes it back from the watchdog, which sees to it after a SIGKILL. */
const pending = new Map<string, () => void>();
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
  const entry = JSON.stringify({ file, exportName: undo.name, args } satisfies Undo);
  if (!pending.has(entry)) pending.set(entry, watchLeftover(entry));
  forgetHook ??= onExit(undoPending, { alwaysLast: true });
  return () => {
    pending.get(entry)?.();
    pending.delete(entry);
    if (pending.size > 0) return;
    forgetHook?.();
    forgetHook = undefined;
  };
}

/** An exiting process can no longer use the network, so a child does the work. */
function undoPending(): void {
  spawnSync(process.execPath, [UNDO_MAIN], {
    // On standard input, since arguments would show a URL's password to every user of the machine.
    input: [...pending.keys()].join('\n'),
    stdio: ['pipe', 'ignore', 'inherit'],
    timeout: 60_000,
  });
  for (const unwatch of pending.values()) unwatch();
}
