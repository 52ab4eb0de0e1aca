// A process of its own, so that its memory is that of claiming alone. It prints its peak in bytes.
import { createPool, createPostgresStore } from '../../reference-impl';
import { timedClaim } from './timed-claim';

async function main(): Promise<void> {
  const pool = createPool({ connectionString: process.env.CLAIM_DATABASE_URL });
  const store = createPostgresStore(pool);
  let peak = 0;
  for (let claim = 0; claim < 100; claim++) {
    await timedClaim(store);
    peak = Math.max(peak, process.memoryUsage.rss());
  }
  await pool.end();
  console.log(peak);
}

void main();
