import { DEFAULT_REQUEST_TIMEOUT_MS } from '../../../driver/limits';
import type { Capability } from '../../../driver/relay-protocol';
import type { Worker } from '../../../driver/worker';
import { Mismatch, type Check } from '../../../harness/check';
import type { Scope } from '../../../harness/scope';
import type { RunContext } from '../../../harness/suite';
import { resolvesWithin } from '../../../support/waiting';
import { leaks } from '../judges/leaks';
import type { TestEvent } from './events';
import { lists } from './needs';
import { RelayWorker } from './relay-worker';
import { DEFAULT_SETTINGS, type Settings } from './settings';
import { Transcriber } from './transcriber';
import type { DriverHello, StartDetails } from './wire';
import type { WorkerPool } from './worker-pool';

export type RelayCheck = Check<Scenario, DriverHello>;

export const WIND_DOWN_MS = 5_000;

/** What the scenarios of one session share. */
export interface RelayContext {
  readonly pool: WorkerPool;
  readonly hello: DriverHello;
  readonly details: StartDetails;
  readonly run: RunContext;
  /** One more scenario for the same check, on a branch of its scope. */
  another(scope: Scope): Promise<Scenario>;
}

/** Everything that one relay check works with: a fresh database, a clock, a broker and workers. */
export class Scenario extends Transcriber {
  readonly workers: RelayWorker[] = [];
  /** Events that were due, and were waited for in vain. Their open rows no longer show that the relay will send them. */
  readonly overdue = new Set<TestEvent>();
  /** Set by a check after which a new event has a long queue ahead of it. */
  leavesBacklog = false;
  /** How many passes the check has cut short, leaving their rows IN_FLIGHT. */
  strandings = 0;
  /** Set where a payload in the log is not to be reported at the end, as when it is a trait. */
  mayLeak = false;
  private closed = false;

  constructor(
    readonly context: RelayContext,
    ...recording: ConstructorParameters<typeof Transcriber>
  ) {
    super(...recording);
  }

  can(capability: Capability): boolean {
    return lists(this.context.hello, capability);
  }

  /** Settings under which a check can wait for a claim to run out. */
  leased(maxAttempts = DEFAULT_SETTINGS.maxAttempts): Partial<Settings> {
    return { maxAttempts, inFlightTimeoutMs: this.clock.durations.leaseMs };
  }

  /** How long the driver may take over a request. */
  get patienceMs(): number {
    return this.context.pool.options.requestTimeoutMs ?? DEFAULT_REQUEST_TIMEOUT_MS;
  }

  async takeProcess(env?: NodeJS.ProcessEnv): Promise<Worker> {
    const driver = await this.context.pool.take(env);
    if (!this.closed) return driver;
    await driver.kill();
    throw new Error('The check has already ended.');
  }

  /** A worker that has not been told to start. */
  async unstartedWorker(changes: Partial<Settings> = {}, env?: NodeJS.ProcessEnv): Promise<RelayWorker> {
    const settings: Settings = {
      ...DEFAULT_SETTINGS,
      retryDelayMs: this.clock.durations.retryMs,
      reporter: this.can('reports') ? 'forward' : 'production',
      ...changes,
    };
    const driver = await this.takeProcess(env);
    const worker = new RelayWorker(driver, this.workers.length + 1, settings, this);
    this.workers.push(worker);
    return worker;
  }

  /** Start workers one after another: creating a schema twice at once is not asked of a driver. */
  async worker(
    changes?: Partial<Settings>,
    { env, databaseUrl }: { env?: NodeJS.ProcessEnv; databaseUrl?: string } = {},
  ): Promise<RelayWorker> {
    const worker = await this.unstartedWorker(changes, env);
    if (databaseUrl) worker.databaseUrl = databaseUrl;
    await worker.start();
    if (this.clock.kind === 'injected' && !worker.settings.scheduler && (await this.rows()).all.length === 0)
      await worker.resetClock();
    return worker;
  }

  async pair(changes?: Partial<Settings>): Promise<[RelayWorker, RelayWorker]> {
    return [await this.worker(changes), await this.worker(changes)];
  }

  /** Puts the events to come far from those so far, in ids and in time. A check can afford two. */
  leap(): Promise<void> {
    this.events.skippedSeconds += 1_500;
    return this.database.skipNumbers();
  }

  /** Ends the check for events that should have gone by now. The aftermath finds out whether they ever would. */
  giveUpOn(events: readonly TestEvent[], expected: string, observed: string): never {
    for (const event of events) this.overdue.add(event);
    throw new Mismatch({ expected, observed });
  }

  /** Stops the workers, before the scope takes away what they use. Returns the first fault of a worker, if any. */
  async close({ reuseWorkers }: { reuseWorkers: boolean }): Promise<unknown> {
    if (this.closed) return undefined;
    this.closed = true;
    this.broker.heal();
    // Should the server be gone, dropping the database says so.
    await this.database.liftWriteFaults().catch(() => undefined);
    const endings = await Promise.allSettled(this.workers.map((worker) => this.retire(worker, reuseWorkers)));
    return endings.find((ending) => ending.status === 'rejected')?.reason;
  }

  /** A leak is harm in whichever check it shows. One finding tells of it. */
  private seekLeaks({ driver }: RelayWorker): void {
    if (this.mayLeak || !this.can('failure-log') || driver.log.lines.length === 0) return;
    const lines = driver.log.lines.map(({ text }) => text);
    const leak = leaks(lines, this.events.all, 'any log').find(({ harm }) => harm);
    if (leak && !this.scope.objections.some(({ harm }) => harm === 'leaked'))
      this.scope.object({ ...leak, fix: 'Log identifiers only, on every path and at every level.' });
  }

  private async retire(worker: RelayWorker, reuse: boolean): Promise<void> {
    let sound = false;
    try {
      if (worker.driver.fault && !(worker.minded && worker.killed)) throw worker.driver.fault;
      if (reuse && !worker.killed && (await resolvesWithin(WIND_DOWN_MS, worker.idle))) {
        await worker.stop();
        sound = true;
      }
    } finally {
      if (!sound) await worker.driver.kill();
      this.seekLeaks(worker);
      const tail = worker.driver.log.tail();
      if (tail) this.scope.logTail = `${this.scope.logTail ?? ''}${worker.lane}:\n${tail}\n`;
      if (sound) await this.context.pool.giveBack(worker.driver);
    }
  }
}
