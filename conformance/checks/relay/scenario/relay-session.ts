import { DriverFault } from '../../../driver/driver-fault';
import type { WorkerOptions } from '../../../driver/worker';
import { Mismatch, NotRun, SetupError, type Observation } from '../../../harness/check';
import type { Journal } from '../../../harness/journal';
import type { RunContext, Session } from '../../../harness/suite';
import { postgres } from '../../../services/postgres';
import { InjectedClock, Overran, RealClock } from './clock';
import { Events } from './events';
import type { Pass } from './transcript';
import { OutboxDatabase } from './outbox-database';
import { Scenario, type RelayCheck, type Stage } from './scenario';
import { proveStart } from './start-up';
import { WorkerPool } from './worker-pool';

/** On a real clock, a check that overran its window is repeated with timeouts this much longer. */
const TIME_SCALES = [1, 4, 16];

export class RelaySession implements Session<Scenario> {
  readonly details: Record<string, string>;

  static async open(options: WorkerOptions, concurrency: number, run: RunContext): Promise<RelaySession> {
    const { url } = await run.services.get(postgres);
    const pool = new WorkerPool(options);
    try {
      const hello = await proveStart(pool, url);
      return new RelaySession({ pool, hello, seed: run.seed }, url, concurrency);
    } catch (error) {
      await pool.close();
      throw error instanceof DriverFault
        ? new SetupError(`The relay did not start: ${error.observed}`)
        : error;
    }
  }

  private constructor(
    private readonly stage: Stage,
    private readonly serverUrl: string,
    readonly concurrency: number,
  ) {
    const { name, clock, capabilities } = stage.hello;
    this.details = { driver: name, clock, capabilities: capabilities?.join(', ') ?? '' };
  }

  async run(check: RelayCheck, journal: Journal): Promise<Observation> {
    let reason = '';
    for (const scale of TIME_SCALES) {
      journal.timeline.length = 0;
      journal.logTail = undefined;
      try {
        return await this.attempt(check, journal, scale);
      } catch (error) {
        if (!(error instanceof Overran)) throw error;
        reason = error.message;
      }
    }
    throw new NotRun(`The machine was too slow even for the longest timeouts: ${reason}.`);
  }

  close(): Promise<void> {
    return this.stage.pool.close();
  }

  private async attempt(check: RelayCheck, journal: Journal, scale: number): Promise<Observation> {
    const { hello } = this.stage;
    const database = await OutboxDatabase.create(this.serverUrl, hello.rowsQuery);
    const skewMs = await database.clockSkewMs();
    const clock = hello.clock === 'real' ? new RealClock(skewMs, scale) : new InjectedClock(skewMs);
    const scenario = new Scenario(this.stage, database, clock, new Events(), journal);

    let observation: Observation | undefined;
    let error: unknown;
    let returned = false;
    const running = async (): Promise<void> => {
      try {
        observation = (await check.run(scenario)) ?? {};
      } finally {
        returned = true;
      }
    };
    await Promise.race([running(), scenario.failed]).catch((thrown: unknown) => (error = thrown));
    const breached = error instanceof DriverFault;
    // A crash outranks whatever the check made of the silence that followed.
    const closingFault = await scenario.close({ reuseWorkers: !breached && returned });
    if (closingFault && !breached) error = closingFault;

    if (observation && !error) return observation;
    if (error instanceof Mismatch && !(error instanceof DriverFault) && tooSlow(scenario)) {
      throw new Overran('a pass outlasted the timeouts that it was given');
    }
    throw error;
  }
}

/** A real pass that outlasts its lease or a retry delay may rightly lose or repeat a send. */
function tooSlow({ clock, transcript, outlastsLease }: Scenario): boolean {
  const overran = ({ startedAt, endedAt, settings, sends }: Pass): boolean => {
    const repeated = new Set(sends.map((send) => send.event)).size < sends.length;
    const lengthMs = endedAt - startedAt;
    return (
      (!outlastsLease && lengthMs >= settings.inFlightTimeoutMs * 0.9) ||
      (repeated && lengthMs >= settings.retryDelayMs / 2)
    );
  };
  return clock.kind === 'real' && transcript.passes.some(overran);
}
