import { isGrave } from '../../../../reports/model';
import { DriverFault } from '../../../driver/driver-fault';
import type { WorkerOptions } from '../../../driver/worker';
import { withAftermath } from '../../../harness/aftermath';
import { Mismatch, SetupError, type Observation } from '../../../harness/check';
import { TestDatabase } from '../../../harness/database/test-database';
import { Harmed, TryAgain, Scope } from '../../../harness/scope';
import type { RunContext, Session } from '../../../harness/suite';
import { postgres } from '../../../services/postgres';
import { excerpt } from '../../../support/excerpt';
import { sendNew } from '../scripts/passes';
import { recoveryOf } from '../scripts/recovery';
import { withSpringCause } from '../spring-causes';
import { InjectedClock, realClock } from './clock';
import { Scenario, type RelayCheck, type RelayContext } from './scenario';
import type { DriverHello } from './wire';
import { WorkerPool } from './worker-pool';

/** On a real clock, each further attempt at a check has timeouts this much longer. */
const SLOWING = 4;

export class RelaySession implements Session<Scenario> {
  readonly details: Record<string, string>;
  readonly facts: DriverHello;
  /** The checks with a mismatch that a slow pass may have caused. */
  private readonly inDoubt = new Set<string>();
  private readonly context: RelayContext;

  static async open(options: WorkerOptions, concurrency: number, run: RunContext): Promise<RelaySession> {
    const pool = new WorkerPool(options);
    // Each keeps one core busy while it starts.
    const [server, driver] = await Promise.allSettled([run.services.get(postgres), pool.launch()]);
    try {
      if (server.status === 'rejected') {
        if (driver.status === 'fulfilled') await driver.value.worker.kill();
        throw server.reason;
      }
      if (driver.status === 'rejected') throw driver.reason;
      const [{ url }, { worker, hello }] = [server.value, driver.value];
      const details = await pool.proveStart(worker, url);
      const session = new RelaySession({ pool, run, hello, details }, url, concurrency);
      await session.tryReuse();
      return session;
    } catch (error) {
      await pool.close();
      if (error instanceof DriverFault) throw new SetupError(`The relay did not start: ${error.observed}`);
      throw error;
    }
  }

  private constructor(
    setting: Omit<RelayContext, 'another'>,
    private readonly serverUrl: string,
    readonly concurrency: number,
  ) {
    this.context = { ...setting, another: (scope) => this.another(scope) };
    const { name, clock, capabilities } = (this.facts = setting.hello);
    this.details = { driver: name, clock, capabilities: capabilities?.join(', ') ?? '', ...setting.details };
  }

  close(): Promise<void> {
    return this.context.pool.close();
  }

  /** In production a process meets one database, so a relay may rightly keep a cache, or migrate only once. */
  private async tryReuse(): Promise<void> {
    const { pool } = this.context;
    if ((await this.deliversOne()) && (await this.deliversOne())) return;
    await pool.close();
    if (!(await this.deliversOne())) return;
    await pool.close();
    pool.reuses = false;
    this.details.processes =
      'a new one for each start, which is slow, since a used one fails on a new database';
  }

  /** It judges nothing: the checks meet whatever is wrong in a new process too. */
  private async deliversOne(): Promise<boolean> {
    const scope = new Scope();
    try {
      const scenario = await this.another(scope);
      const play = async (): Promise<boolean> => {
        await sendNew(await scenario.worker(), 'E');
        scenario.scope.judge();
        return !(await scenario.close({ reuseWorkers: true }));
      };
      return await Promise.race([play(), scenario.failed]).catch(() => false);
    } finally {
      await scope.close();
    }
  }

  private async another(parent: Scope): Promise<Scenario> {
    const scope = parent.root.branch();
    const { hello } = this.context;
    const database = await TestDatabase.create(this.serverUrl, scope);
    const skewMs = await database.clockSkewMs();
    const clock =
      hello.clock === 'real' ? realClock(skewMs, SLOWING ** (scope.attempt - 1)) : new InjectedClock(skewMs);
    const scenario = new Scenario(this.context, database, hello.rowsQuery, clock, scope);
    await scenario.use(database);
    scope.defer(() => scenario.close({ reuseWorkers: false }));
    scope.subject = recoveryOf(scenario);
    return scenario;
  }

  async run(check: RelayCheck, scope: Scope): Promise<Observation> {
    const scenario = await this.another(scope);
    let returned = false;
    const play = async (): Promise<Observation> => {
      const running = (async () => (await check.run(scenario)) ?? {})().finally(() => (returned = true));
      return Promise.race([running, scenario.failed]).finally(() => {
        // A check that is cut short may still be driving its workers.
        if (!returned) scenario.scope.subject = undefined;
      });
    };
    let error: unknown;
    const observation = await withAftermath(scope, play).catch((thrown: unknown) => void (error = thrown));
    // What the check itself found of a leak says it all.
    scenario.mayLeak ||= error instanceof Mismatch && error.findings.some(({ harm }) => harm === 'leaked');
    const breached = error instanceof DriverFault;
    // A crash outranks whatever the check made of the silence that followed.
    const closingFault = await scenario.close({ reuseWorkers: !breached && returned });
    if (closingFault && !breached) error = closingFault;

    const mismatch = error instanceof Mismatch && !(error instanceof DriverFault) ? error : undefined;
    // Grave harm stands at any pace. Another mismatch is cleared only by the same scenario at a fair pace.
    const isOpen = mismatch
      ? !mismatch.findings.some(({ harm }) => isGrave(harm))
      : !error && this.inDoubt.has(check.id);
    if (isOpen && scenario.outpaced) {
      this.inDoubt.add(check.id);
      throw new TryAgain(
        `The machine was too slow: a pass outlasted its timeouts. ${mismatch?.message ?? ''}`.trim(),
      );
    }
    if (observation && !error) return observation;
    if (mismatch && !(mismatch instanceof Harmed)) error = withUnearnedError(mismatch, scenario);
    throw this.context.details.framework?.startsWith('Spring') ? withSpringCause(error, check) : error;
  }
}

/** A pass that threw with nothing wrong in its database is the likely cause of whatever the check then saw. */
function withUnearnedError(mismatch: Mismatch, { transcript }: Scenario): Mismatch {
  const { error } = transcript.passes.findLast((pass) => pass.error !== undefined && !pass.faulted) ?? {};
  const [first, ...rest] = mismatch.findings;
  if (!first || error === undefined || first.observed.includes(error.slice(0, 100))) return mismatch;
  const observed = `${first.observed}; a pass had thrown: ${excerpt(error)}`;
  return new Mismatch({ ...first, observed }, ...rest);
}
