import { ErrorReply } from '../../driver/driver-fault';
import { Worker, type WorkerOptions } from '../../driver/worker';
import { demandNone, Mismatch, NotRun, SetupError, type Observation } from '../../harness/check';
import type { Scope } from '../../harness/scope';
import type { Session } from '../../harness/suite';
import { Fork, type ContractsCheck } from './fork';
import { CAPABILITIES, type Result } from './protocol';
import { readResult } from './replies';

/** One process at a time, kept between checks until it faults. */
export class DriverProcess {
  worker?: Worker;

  constructor(private readonly options: WorkerOptions) {}

  async start(defaults?: NodeJS.ProcessEnv): Promise<unknown> {
    this.worker = await Worker.launch({ ...this.options, env: { ...defaults, ...this.options.env } });
    return this.worker.request('hello', { protocol: 1 });
  }

  async request(method: string, params: object): Promise<unknown> {
    if (!this.worker) await this.start();
    return this.worker?.request(method, params);
  }

  /** Does the work in a process of its own, with the defaults of a bare container on the other side of the world. */
  async abroad(work: () => Promise<void>): Promise<void> {
    await this.restart();
    // In that locale, a JVM cannot open a path that is not ASCII. The work then gets an ordinary process.
    await this.start({ LC_ALL: 'C', TZ: 'Pacific/Kiritimati' }).catch(() => this.restart());
    await work().finally(() => this.restart());
  }

  /** Replaces the process, so that nothing it remembered is left. */
  async restart(): Promise<void> {
    await this.worker?.close();
    this.worker = undefined;
  }
}

export async function openSession(options: WorkerOptions): Promise<Session<Fork>> {
  const driver = new DriverProcess(options);
  let hello: Result<'hello'>;
  try {
    hello = readResult('hello', await driver.start());
  } catch (error) {
    await driver.restart();
    if (error instanceof ErrorReply)
      throw new SetupError(`The contracts driver's hello threw: ${error.message}`);
    throw error;
  }

  async function run(check: ContractsCheck, journal: Scope): Promise<Observation> {
    driver.worker?.log.clear();
    const fork = new Fork(hello, driver, journal);
    let summary: string | undefined;
    try {
      summary = (await check.run(fork))?.summary;
    } catch (error) {
      // What was already found outranks a probe that could not be made.
      if (error instanceof Mismatch) fork.findings.push(...error.findings);
      else if (!(error instanceof NotRun) || fork.findings.length === 0) throw error;
    } finally {
      journal.logTail = driver.worker?.log.tail();
      if (driver.worker?.fault) await driver.restart();
    }
    demandNone(fork.findings);
    const probes = `${fork.calls} ${fork.calls === 1 ? 'probe' : 'probes'}`;
    return { summary: summary ? `${probes}; ${summary}` : probes };
  }

  const capabilities = CAPABILITIES.filter((one) => hello.capabilities.includes(one)).join(', ');
  const details = { implementation: hello.name, capabilities };
  return { details, facts: hello, run, close: () => driver.restart() };
}
