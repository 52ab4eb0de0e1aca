import { PROTOCOL_VERSION } from '../../../driver/relay-protocol';
import { Worker, type WorkerOptions } from '../../../driver/worker';
import { createDatabase } from '../../../services/postgres';
import { DEFAULT_SETTINGS } from './settings';
import { readDetails, readHello, type DriverHello, type StartDetails } from './wire';

/** Driver processes, kept between checks while they are sound. */
export class WorkerPool {
  /** False for a relay whose process works on only one database. */
  reuses = true;
  private readonly spare: Worker[] = [];
  private readonly unshared = new WeakSet<Worker>();

  constructor(readonly options: WorkerOptions) {}

  /** Starts a process and greets it. One with its own environment is never reused. */
  async launch(env?: NodeJS.ProcessEnv): Promise<{ worker: Worker; hello: DriverHello }> {
    // UTC unless a check is about zones, so that a verdict does not depend on the machine.
    const worker = await Worker.launch({ ...this.options, env: { TZ: 'UTC', ...this.options.env, ...env } });
    if (env) this.unshared.add(worker);
    try {
      const reply = await worker.request('hello', { protocol: PROTOCOL_VERSION }, worker.startTimeoutMs);
      return { worker, hello: readHello(reply) };
    } catch (error) {
      throw await worker.failedStart('a valid reply to hello', error);
    }
  }

  /** Starts the relay once before any check, which tells "no verdict" from a failure. */
  async proveStart(worker: Worker, serverUrl: string): Promise<StartDetails> {
    const database = await createDatabase(serverUrl);
    try {
      const params = { ...DEFAULT_SETTINGS, databaseUrl: database.url };
      const details = readDetails(await worker.request('start', params, worker.startTimeoutMs));
      // A relay that cannot stop did start. Each check will meet that fault, and fail on it.
      const stopped = await worker.request('stop').catch(() => undefined);
      await (stopped === undefined ? worker.kill() : this.giveBack(worker));
      return details;
    } catch (error) {
      throw await worker.failedStart('a started relay', error);
    } finally {
      await database.drop();
    }
  }

  async take(env?: NodeJS.ProcessEnv): Promise<Worker> {
    while (!env) {
      const worker = this.spare.pop();
      if (!worker) break;
      if (!worker.fault && !worker.process.ending) return worker;
    }
    return (await this.launch(env)).worker;
  }

  async giveBack(worker: Worker): Promise<void> {
    worker.serve({});
    if (!this.reuses || this.unshared.has(worker)) await worker.kill();
    else this.spare.push(worker);
  }

  async close(): Promise<void> {
    await Promise.all(this.spare.splice(0).map((worker) => worker.close()));
  }
}
