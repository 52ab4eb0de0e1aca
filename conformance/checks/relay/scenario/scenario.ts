import { DEFAULT_REQUEST_TIMEOUT_MS } from '../../../driver/limits';
import type { Capability } from '../../../driver/relay-protocol';
import { Mismatch, type Check } from '../../../harness/check';
import type { Services } from '../../../services/service';
import { resolvesWithin } from '../../../support/waiting';
import type { TestEvent } from './events';
import type { Send, Settings } from './transcript';
import { Transcriber } from './transcriber';
import { lists } from './needs';
import { RelayWorker } from './relay-worker';
import type { DriverHello, StartDetails } from './wire';
import type { WorkerPool } from './worker-pool';
import type { Scope } from '../../../harness/scope';

export type RelayCheck = Check<Scenario, DriverHello>;

/** Not the name of a real broker, so that a relay which knows only one shows it. */
export const BROKER_ID = 'conformance';

export const DEFAULT_SETTINGS: Settings = {
  batchSize: 10,
  maxAttempts: 3,
  // Long enough never to run out, unless a check sets it.
  inFlightTimeoutMs: 900_000,
  retryDelayMs: 1_000,
  selectedBroker: BROKER_ID,
  providedBroker: BROKER_ID,
  reporter: 'production',
};

export const WIND_DOWN_MS = 5_000;

/** What the scenarios of one session share. */
export interface RelayContext {
  readonly pool: WorkerPool;
  readonly hello: DriverHello;
  readonly details: StartDetails;
  readonly seed: number;
  readonly services: Services;
  /** The one cell of the sweep to try. */
  readonly point?: string;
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

  /** A worker that has not been told to start. */
  async unstartedWorker(changes: Partial<Settings> = {}, env?: NodeJS.ProcessEnv): Promise<RelayWorker> {
    const { pool } = this.context;
    const settings: Settings = {
      ...DEFAULT_SETTINGS,
      retryDelayMs: this.clock.durations.retryMs,
      reporter: this.can('reports') ? 'forward' : 'production',
      ...changes,
    };
    const driver = await pool.take(env);
    if (this.closed) {
      await driver.kill();
      throw new Error('The check has already ended.');
    }
    const worker = new RelayWorker(
      driver,
      this.workers.length + 1,
      settings,
      this,
      pool.options.startTimeoutMs,
    );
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

  sendsOf(event: TestEvent): Send[] {
    return this.transcript.sends.filter((send) => send.event === event);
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
      const tail = worker.driver.log.tail();
      if (tail) this.scope.root.logTail = `${this.scope.root.logTail ?? ''}${worker.lane}:\n${tail}\n`;
      if (sound) await this.context.pool.giveBack(worker.driver);
    }
  }
}
