import { PROTOCOL_VERSION } from '../../../driver/relay-protocol';
import { Worker, type WorkerOptions } from '../../../driver/worker';
import { DEFAULT_REQUEST_TIMEOUT_MS, DEFAULT_START_TIMEOUT_MS } from '../../../driver/limits';
import type { Appender } from './writer';

/** Only `databaseUrl` matters here. The rest lets a whole relay driver serve as an append driver. */
const IDLE_RELAY = {
  batchSize: 1,
  maxAttempts: 1,
  inFlightTimeoutMs: 60_000,
  retryDelayMs: 1_000,
  selectedBroker: 'suite',
  providedBroker: 'suite',
  reporter: 'production',
};

/** Appends through a library's own API, in a process that speaks the driver protocol. */
export async function driverAppender(
  options: WorkerOptions,
  databaseUrl: string,
  faultMs: number,
): Promise<Appender> {
  // The suite itself may hold its send, or pause it.
  const timeoutMs = (options.requestTimeoutMs ?? DEFAULT_REQUEST_TIMEOUT_MS) + 2 * faultMs;
  const worker = await Worker.launch(options);
  try {
    await worker.request('hello', { protocol: PROTOCOL_VERSION });
    await worker.request(
      'start',
      { ...IDLE_RELAY, databaseUrl },
      options.startTimeoutMs ?? DEFAULT_START_TIMEOUT_MS,
    );
  } catch (error) {
    await worker.kill();
    throw error;
  }
  return {
    async append(events) {
      worker.log.clear(); // The log's limits would otherwise end a long run.
      await worker.request('append', { events, end: 'open' }, timeoutMs);
    },
    async finish(end) {
      await worker.request('finish', { end }, timeoutMs);
    },
    close: () => worker.kill(),
    process: worker.process,
    logTail: () => worker.log.tail(),
  };
}
