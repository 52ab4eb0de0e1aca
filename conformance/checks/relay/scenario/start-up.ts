import { DriverFault, ErrorReply } from '../../../driver/driver-fault';
import { DEFAULT_START_TIMEOUT_MS } from '../../../driver/limits';
import { createDatabase } from '../../../services/postgres';
import { excerpt } from '../../../support/excerpt';
import { DEFAULT_SETTINGS } from './scenario';
import { readDetails, type DriverHello, type StartDetails } from './wire';
import type { WorkerPool } from './worker-pool';

/** Starts the relay once before any check, which tells "no verdict" from a failure. */
export async function proveStart(
  pool: WorkerPool,
  serverUrl: string,
): Promise<{ hello: DriverHello; details: StartDetails }> {
  const { worker, hello } = await pool.launch();
  const database = await createDatabase(serverUrl);
  let details: StartDetails | undefined;
  try {
    const timeoutMs = pool.options.startTimeoutMs ?? DEFAULT_START_TIMEOUT_MS;
    details = readDetails(
      await worker.request('start', { ...DEFAULT_SETTINGS, databaseUrl: database.url }, timeoutMs),
    );
    await worker.request('stop');
    await pool.giveBack(worker);
  } catch (error) {
    await worker.kill();
    if (!(error instanceof DriverFault || error instanceof ErrorReply)) throw error;
    // A relay that cannot stop did start. Each check will meet that fault, and fail on it.
    if (!details) {
      const observed =
        error instanceof DriverFault ? error.observed : `start threw: ${excerpt(error.message, 1_000)}`;
      const trace =
        error instanceof ErrorReply && error.trace
          ? `\nIts stack trace:\n${excerpt(error.trace, 4_000)}`
          : '';
      throw new DriverFault(
        'a started relay',
        `${observed}. Its log ends:\n${worker.log.tail() || worker.log.end() || '(no output)'}${trace}`,
      );
    }
  } finally {
    await database.drop();
  }
  return { hello, details };
}
