import type { RunningService } from '../services/service';
import { waitUntil } from '../support/waiting';

/** A container's port opens before its broker answers. */
export async function whenReady(
  url: string,
  probe: (url: string) => Promise<string>,
): Promise<Omit<RunningService, 'stop'>> {
  const answer = () => probe(url).catch(() => undefined);
  return {
    url,
    version: await waitUntil('the broker to answer', answer, { timeoutMs: 120_000, intervalMs: 200 }),
  };
}
