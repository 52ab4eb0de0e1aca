import { homedir } from 'node:os';
import path from 'node:path';

/** The one place where anything is kept from run to run. */
export function cacheRoot(): string {
  const { OUTBOX_CACHE_DIR, XDG_CACHE_HOME } = process.env;
  if (OUTBOX_CACHE_DIR) return path.resolve(OUTBOX_CACHE_DIR);
  // `nobody` runs the cached servers for root, and cannot enter root's home.
  if (process.getuid?.() === 0) return '/var/cache/outbox-conformance';
  return path.resolve(homedir(), XDG_CACHE_HOME?.length ? XDG_CACHE_HOME : '.cache', 'outbox-conformance');
}
