import { ErrorReply } from '../../driver/driver-fault';
import { Worker, type WorkerOptions } from '../../driver/worker';
import { demandNone, Mismatch, NotRun, SetupError, type Observation } from '../../harness/check';
import type { Scope } from '../../harness/scope';
import type { Session } from '../../harness/suite';
import { Fork, type Connection, type ContractsCheck } from './fork';
import { CAPABILITIES, type Result } from './protocol';
import { READ_RESULT } from './replies';

const PROTOCOL = { protocol: 1 };

/** One process at a time, kept between checks until it faults. */
class DriverProcess implements Connection {
  worker?: Worker;

  constructor(private readonly options: WorkerOptions) {}

  async start(): Promise<unknown> {
    this.worker = await Worker.launch(this.options);
    return this.worker.request('hello', PROTOCOL);
  }

  async request(method: string, params: object): Promise<unknown> {
    if (!this.worker) await this.start();
    return this.worker?.request(method, params);
  }

  async restart(): Promise<void> {
    await this.worker?.close();
    this.worker = undefined;
  }
}

export async function openSession(options: WorkerOptions): Promise<Session<Fork>> {
  const driver = new DriverProcess(options);
  let hello: Result<'hello'>;
  try {
    hello = READ_RESULT.hello(await driver.start());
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
    return {
      summary: [`${fork.calls} ${fork.calls === 1 ? 'probe' : 'probes'}`, summary].filter(Boolean).join('; '),
    };
  }

  const capabilities = CAPABILITIES.filter((capability) => hello.capabilities.includes(capability)).join(
    ', ',
  );
  return {
    details: { implementation: hello.name, capabilities },
    facts: hello,
    run,
    close: () => driver.restart(),
  };
}
