import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onExit } from 'signal-exit';
import type { User } from './unprivileged-user';

/** A directory that goes when this process does, at the latest. */
export class TemporaryDirectory {
  readonly path: string;
  // Last, so that whatever writes here has been ended.
  private readonly forgetOnExit = onExit(() => this.remove(), { alwaysLast: true });

  constructor(purpose: string, { uid, gid }: User = {}) {
    this.path = mkdtempSync(path.join(tmpdir(), `outbox-${purpose}-`));
    if (uid !== undefined && gid !== undefined) chownSync(this.path, uid, gid);
  }

  remove(): void {
    rmSync(this.path, { recursive: true, force: true, maxRetries: 5 });
    this.forgetOnExit();
  }
}
