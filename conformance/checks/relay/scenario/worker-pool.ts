import { DriverFault, ErrorReply } from '../../../driver/driver-fault';
import { PROTOCOL_VERSION } from '../../../driver/relay-protocol';
import { Worker, type WorkerOptions } from '../../../driver/worker';
import { DEFAULT_START_TIMEOUT_MS } from '../../../driver/limits';
import { readHello, type DriverHello } from './wire';

/** Driver processes, kept between checks while they are sound. */
export class WorkerPool {
  private readonly spare: Worker[] = [];
  private readonly unshared = new WeakSet<Worker>();

  constructor(readonly options: WorkerOptions) {}

  /** Starts a process and greets it. One with its own environment is never reused. */
  async launch(env?: NodeJS.ProcessEnv): Promise<{ worker: Worker; hello: DriverHello }> {
    // UTC unless a check is about zones, so that a verdict does not depend on the machine.
    const worker = await Worker.launch({ ...this.options, env: { TZ: 'UTC', ...this.options.env, ...env } });
    if (env) this.unshared.add(worker);
    try {
      const timeoutMs = this.options.startTimeoutMs ?? DEFAULT_START_TIMEOUT_MS;
      return {
        worker,
        hello: readHello(await worker.request('hello', { protocol: PROTOCOL_VERSION }, timeoutMs)),
      };
    } catch (error) {
      await worker.kill();
      if (!(error instanceof DriverFault || error instanceof ErrorReply)) throw error;
      const observed = error instanceof DriverFault ? error.observed : error.message;
      throw new DriverFault(
        'a valid reply to hello',
        `${observed}. Its log ends:\n${worker.log.end() || '(no output)'}`,
      );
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
    if (this.unshared.has(worker)) await worker.kill();
    else this.spare.push(worker);
  }

  async close(): Promise<void> {
    await Promise.all(this.spare.splice(0).map((worker) => worker.close()));
  }
}
