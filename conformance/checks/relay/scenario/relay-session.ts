import { DriverFault } from '../../../driver/driver-fault';
import type { WorkerOptions } from '../../../driver/worker';
import { Mismatch, SetupError, type Observation } from '../../../harness/check';
import { TestDatabase } from '../../../harness/database/test-database';
import { TryAgain, type Scope } from '../../../harness/scope';
import type { RunContext, Session } from '../../../harness/suite';
import { postgres } from '../../../services/postgres';
import { withSpringCause } from '../spring-causes';
import { excerpt } from '../../../support/excerpt';
import { judgeEverything } from '../scripts/aftermath';
import { InjectedClock, RealClock } from './clock';
import { Events } from './events';
import type { Pass } from './transcript';
import { Scenario, type RelayCheck, type Stage } from './scenario';
import { proveStart } from './start-up';
import type { DriverHello } from './wire';
import { WorkerPool } from './worker-pool';

/** On a real clock, each further attempt at a check has timeouts this much longer. */
const SLOWING = 4;

export class RelaySession implements Session<Scenario> {
  readonly details: Record<string, string>;
  readonly facts: DriverHello;
  private readonly stage: Stage;

  static async open(options: WorkerOptions, concurrency: number, run: RunContext): Promise<RelaySession> {
    const { url } = await run.services.get(postgres);
    const pool = new WorkerPool(options);
    try {
      const started = await proveStart(pool, url);
      return new RelaySession(
        { pool, ...started, seed: run.seed, services: run.services, point: run.point },
        url,
        concurrency,
      );
    } catch (error) {
      await pool.close();
      throw error instanceof DriverFault
        ? new SetupError(`The relay did not start: ${error.observed}`)
        : error;
    }
  }

  private constructor(
    setting: Omit<Stage, 'another'>,
    private readonly serverUrl: string,
    readonly concurrency: number,
  ) {
    const stage = (this.stage = { ...setting, another: (scope) => this.another(scope) });
    const { name, clock, capabilities } = stage.hello;
    this.facts = stage.hello;
    this.details = { driver: name, clock, capabilities: capabilities?.join(', ') ?? '', ...stage.details };
  }

  close(): Promise<void> {
    return this.stage.pool.close();
  }

  private async another(parent: Scope): Promise<Scenario> {
    const scope = parent.root.branch();
    const { hello } = this.stage;
    const database = await TestDatabase.create(this.serverUrl, scope);
    await database.setDefault('timezone', 'UTC');
    const skewMs = await database.clockSkewMs();
    const clock =
      hello.clock === 'real'
        ? new RealClock(skewMs, SLOWING ** (scope.attempt - 1))
        : new InjectedClock(skewMs);
    const scenario = new Scenario(this.stage, database, hello.rowsQuery, clock, new Events(), scope);
    scope.defer(() => scenario.close({ reuseWorkers: false }));
    return scenario;
  }

  async run(check: RelayCheck, scope: Scope): Promise<Observation> {
    const scenario = await this.another(scope);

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
    if (!(error instanceof Mismatch) && !scenario.scope.closed) {
      await judgeEverything(scenario, { passed: !error }).catch((thrown: unknown) => (error ??= thrown));
    }
    const breached = error instanceof DriverFault;
    // A crash outranks whatever the check made of the silence that followed.
    const closingFault = await scenario.close({ reuseWorkers: !breached && returned });
    if (closingFault && !breached) error = closingFault;

    if (observation && !error) return observation;
    if (error instanceof Mismatch && !(error instanceof DriverFault) && tooSlow(scenario)) {
      throw new TryAgain('The machine was too slow: a pass outlasted the timeouts that it was given.');
    }
    if (error instanceof Mismatch && !(error instanceof DriverFault))
      error = withUnearnedError(error, scenario);
    throw this.stage.details.framework?.startsWith('Spring') ? withSpringCause(error, check) : error;
  }
}

/** A pass that threw with nothing wrong in its database is the likely cause of whatever the check then saw. */
function withUnearnedError(mismatch: Mismatch, scenario: Scenario): Mismatch {
  const error = scenario.transcript.passes.findLast(
    (pass) => pass.error !== undefined && !pass.faulted,
  )?.error;
  const [first, ...rest] = mismatch.findings;
  if (!first || error === undefined || first.observed.includes(error.slice(0, 100))) return mismatch;
  return new Mismatch(
    { ...first, observed: `${first.observed}; a pass had thrown: ${excerpt(error)}` },
    ...rest,
  );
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
