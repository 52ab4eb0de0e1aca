import { existsSync, rmSync } from 'node:fs';
import { access, constants, mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { lock } from 'proper-lockfile';
import { onExit } from 'signal-exit';
import { NotRun } from '../../support/errors';
import { cacheRoot } from '../../support/cache-root';
import { errorMessage } from '../../support/error-message';

/**
 * A directory that `fill` creates once for all runs and processes. It is filled in place, because
 * conda packages hold their own path, and counts only once it is marked complete.
 */
export async function cached(name: string, fill: (directory: string) => Promise<unknown>): Promise<string> {
  const directory = path.join(cacheRoot(), 'v1', name);
  const marker = path.join(directory, '.complete');
  if (existsSync(marker)) return directory;

  try {
    await mkdir(path.dirname(directory), { recursive: true });
    await access(path.dirname(directory), constants.W_OK);
  } catch (error) {
    throw new NotRun(`the cache cannot be written, so set OUTBOX_CACHE_DIR (${errorMessage(error)})`);
  }
  const release = await lock(directory, {
    realpath: false,
    stale: 60_000,
    retries: { retries: 4000, factor: 1, minTimeout: 250 },
  });
  const discardIncomplete = () => {
    if (!existsSync(marker)) rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
  };
  const forgetOnExit = onExit(discardIncomplete, { alwaysLast: true });
  try {
    discardIncomplete();
    if (!existsSync(marker)) {
      await fill(directory);
      await writeFile(marker, '');
    }
    return directory;
  } finally {
    discardIncomplete();
    forgetOnExit();
    await release();
  }
}
