import { chownSync, mkdtempSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onExit } from 'signal-exit';
import { watchLeftover } from '../../support/watchdog';
import type { User } from './unprivileged-user';

/** A directory that goes when this process does, at the latest. */
export class TemporaryDirectory {
  readonly path: string;
  private readonly forgetOnExit: () => void;
  private readonly unwatch: () => void;

  constructor(purpose: string, { uid, gid }: User = {}) {
    const preferred = realpathSync(tmpdir());
    // Root's TMPDIR is often private, and then the other user could not reach a directory inside it.
    const parent = uid === undefined || anyoneCanEnter(preferred) ? preferred : '/tmp';
    this.path = mkdtempSync(path.join(parent, `outbox-${purpose}-`));
    this.unwatch = watchLeftover(this.path);
    // Last, so that whatever writes here has been ended. A hook that forgets itself makes the next one be skipped.
    this.forgetOnExit = onExit(() => this.removeTree(), { alwaysLast: true });
    if (uid !== undefined && gid !== undefined) chownSync(this.path, uid, gid);
  }

  remove(): void {
    this.removeTree();
    this.forgetOnExit();
  }

  private removeTree(): void {
    rmSync(this.path, { recursive: true, force: true, maxRetries: 5 });
    this.unwatch();
  }
}

function anyoneCanEnter(directory: string): boolean {
  const parent = path.dirname(directory);
  return (statSync(directory).mode & 0o001) !== 0 && (parent === directory || anyoneCanEnter(parent));
}
