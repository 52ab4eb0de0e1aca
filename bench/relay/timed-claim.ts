import type { OutboxStore } from '../../reference-impl';

const BATCH_SIZE = 100;

/** Times one claim, in milliseconds, then marks its rows so that the next claim has work too. */
export async function timedClaim(store: OutboxStore): Promise<number> {
  const now = new Date();
  const began = performance.now();
  const claims = await store.claim({ limit: BATCH_SIZE, now, expiresAt: new Date(now.getTime() + 60_000) });
  const elapsed = performance.now() - began;
  if (claims.length === 0) throw new Error('A claim found nothing, so its time means nothing.');
  await Promise.all(claims.map((claim) => store.markPublished(claim, now)));
  return elapsed;
}
