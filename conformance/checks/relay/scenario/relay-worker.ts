import { DriverFault, ErrorReply } from '../../../driver/driver-fault';
import type { AppendParams, TransactionEnd } from '../../../driver/relay-protocol';
import type { Worker } from '../../../driver/worker';
import { demand } from '../../../harness/check';
import { ProcessFaults } from '../../../harness/process-faults';
import { excerpt } from '../../../support/excerpt';
import { onTheWire, type EventOptions, type TestEvent } from './events';
import type { Scenario } from './scenario';
import type { Settings } from './settings';
import type { Pass, Send } from './transcript';
import { readPassResult } from './wire';

type End = AppendParams['end'];
const RESULTS = { commit: 'committed', rollback: 'rolled-back' } as const;
/** A lease counts as run out a little early, since the relay reads its clock at other moments than the suite. */
const LEASE_SHARE = 0.9;

/** One driver process, for the length of one check. */
export class RelayWorker {
  /** Settles when the request under way has. */
  idle: Promise<unknown> = Promise.resolve();
  killed = false;
  started = false;
  /** The check itself answers for a crash or a hang of this worker. */
  minded = false;
  databaseUrl: string;
  passing = false;
  readonly lane: string;
  private isUsed = false;
  private tx = 0;
  private passSends: Send[] = [];

  constructor(
    public driver: Worker,
    private readonly number: number,
    public settings: Settings,
    readonly scenario: Scenario,
  ) {
    this.lane = `worker ${number}`;
    this.databaseUrl = scenario.database.url;
    driver.log.clear();
    this.serve();
  }

  /** Returns the message of a start-up failure. */
  async tryStart(): Promise<string | undefined> {
    if (this.isUsed && !this.scenario.context.pool.reuses) await this.replaceProcess();
    this.isUsed = true;
    const { driver, settings, databaseUrl } = this;
    const request = driver.request('start', { ...settings, databaseUrl }, driver.startTimeoutMs);
    const error = await refusalOf(request);
    this.started = error === undefined;
    return error;
  }

  async start(): Promise<void> {
    const error = await this.tryStart();
    const { selectedBroker, providedBroker } = this.settings;
    const wiring = JSON.stringify({ selectedBroker, providedBroker });
    demand(error === undefined, `the relay to start with ${wiring}`, failedWith(error));
  }

  async restart(changes: Partial<Settings>): Promise<void> {
    await this.stop();
    this.settings = { ...this.settings, ...changes };
    this.note('restart');
    await this.start();
  }

  /** An injected clock may still show the last check's time, and would stamp appends with it. */
  async resetClock(): Promise<void> {
    const now = new Date(this.scenario.clock.tick()).toISOString();
    await refusalOf(this.driver.request('runOnce', { now }));
  }

  /** Returns the message of a failed append. */
  async tryAppend(events: readonly TestEvent[], end: End = 'commit'): Promise<string | undefined> {
    const { log } = this.scenario.scope;
    const since = log.position;
    this.tx = this.scenario.begin(events);
    if (end === 'commit') log.commit(this.tx);
    const error = await refusalOf(this.driver.request('append', { events: events.map(onTheWire), end }));
    // A fault or a stall may have cut the append off after its commit.
    const isInDoubt = end === 'commit' && (this.scenario.connectionFaults > 0 || log.stalledSince(since));
    if (error === undefined) {
      if (end !== 'open') this.settle(end);
    } else if (isInDoubt) this.note(`append threw: ${excerpt(error)}`);
    else this.settle('rollback', error);
    return error;
  }

  async append(events: readonly TestEvent[], end?: End): Promise<void> {
    const error = await this.tryAppend(events, end);
    demand(error === undefined, 'append to take valid events', failedWith(error));
  }

  /** Makes an event, and commits it alone. */
  async commit(name: string, options?: EventOptions): Promise<TestEvent> {
    const event = this.scenario.events.next(name, options);
    await this.append([event]);
    return event;
  }

  async commitSeveral(name: string, count: number, options?: EventOptions): Promise<TestEvent[]> {
    const events = this.scenario.events.several(name, count, options);
    await this.append(events);
    return events;
  }

  async finish(end: TransactionEnd): Promise<void> {
    if (end === 'commit') this.scenario.scope.log.commit(this.tx);
    await this.mustSucceed('finish', this.driver.request('finish', { end }));
    this.settle(end);
  }

  /** Logs what became of the latest append, unless that is known already. */
  settle(end: TransactionEnd, error?: string): void {
    this.scenario.scope.log.end(this.tx, RESULTS[end], error === undefined ? undefined : { error });
    this.scenario.clock.noteAppend?.();
  }

  /** One pass, which may throw. */
  tryPass(): Promise<Pass> {
    this.passing = true;
    const pass = this.runPass().finally(() => (this.passing = false));
    // A check may leave a pass running and never look at it again.
    this.idle = pass.catch((error: unknown) => {
      if (!this.killed && !this.minded) this.scenario.fail(error);
    });
    return pass;
  }

  /** One pass, with nothing wrong in the store. */
  async pass(): Promise<Pass> {
    const pass = await this.tryPass();
    demand(pass.error === undefined, 'a pass with a healthy store to return', failedWith(pass.error));
    return pass;
  }

  /** Returns the message of the error that the publisher threw. */
  publishFailOpen(correlationId: string, payload: string): Promise<string | undefined> {
    this.note('publish through the fail-open publisher');
    return refusalOf(this.driver.request('publishFailOpen', { correlationId, payload }));
  }

  /** Everything that the worker has logged in this check. */
  async logLines(): Promise<string[]> {
    await this.mustSucceed('flushLogs', this.driver.flushLogs());
    return this.driver.log.lines.map((line) => line.text);
  }

  stop(): Promise<void> {
    this.started = false;
    return this.mustSucceed('stop', this.driver.request('stop'));
  }

  kill(): Promise<boolean> {
    this.killed = true;
    return this.faults.kill(() => this.driver.kill());
  }

  get faults(): ProcessFaults {
    return new ProcessFaults(this.scenario.scope, this.lane, this.driver.process);
  }

  /** Ends a worker whose crash or hang the check has made a finding of. */
  async abandon(): Promise<void> {
    this.killed = this.minded = true;
    await this.driver.kill();
  }

  private serve(): void {
    const { scenario, number, lane } = this;
    this.driver.serve({
      send: (params) => scenario.send(number, lane, params, this.passSends),
      report: (params) => scenario.report(lane, params),
    });
  }

  private async replaceProcess(): Promise<void> {
    const used = this.driver;
    await used.close();
    this.driver = await this.scenario.takeProcess();
    this.driver.log.lines.unshift(...used.log.lines);
    this.serve();
  }

  private async runPass(): Promise<Pass> {
    const { clock, transcript, scope } = this.scenario;
    const before = await this.scenario.rows();
    const sends: Send[] = (this.passSends = []);
    const now = clock.tick();
    const begun = { settings: this.settings, startedAt: clock.now(), sends };
    const since = scope.log.position;
    this.note('pass');
    const request = this.driver.request('runOnce', { now: new Date(now).toISOString() });
    const error = await refusalOf(request);
    if (error !== undefined) this.note('pass threw');
    const { outcomes } = readPassResult(error === undefined ? await request : {});
    const result = { outcomes: outcomes ?? [], gaveOutcomes: Array.isArray(outcomes), error };
    const endedAt = clock.now();
    const faulted =
      this.scenario.connectionFaults > 0 || (error !== undefined && (await this.scenario.refusedAWrite()));
    const pass = { ...result, ...begun, faulted, endedAt, before, after: await this.scenario.rows() };
    transcript.passes.push(pass);
    this.accountFor(pass, since);
    return pass;
  }

  /** Logs what befell a pass that no armed fault tells of. */
  private accountFor({ sends, after, startedAt, endedAt, settings }: Pass, since: number): void {
    const { scenario } = this;
    const { log } = scenario.scope;
    const unmarked = sends.some(({ event, result }) => event && result === 'returned' && after.isOpen(event));
    const text = 'loses a mark to a connection that a fault has spoiled';
    if (unmarked && scenario.connectionFaults > 0) log.fault(this.lane, text, { since, ofOneSend: true });
    if (scenario.clock.kind !== 'real') return;
    const lengthMs = endedAt - startedAt;
    const overran = lengthMs >= settings.inFlightTimeoutMs * LEASE_SHARE;
    const retried = new Set(sends.map(({ event }) => event)).size < sends.length;
    if (overran) log.stall(`a pass took ${lengthMs} ms, as long as its claims last`, since);
    scenario.outpaced ||=
      (overran && !scenario.outlastsLease) || (retried && lengthMs >= settings.retryDelayMs / 2);
  }

  private async mustSucceed(method: string, request: Promise<unknown>): Promise<void> {
    const error = await refusalOf(request);
    if (error !== undefined) throw new DriverFault(`${method} to succeed`, failedWith(error));
  }

  private note(text: string): void {
    this.scenario.scope.record(this.lane, 'action', text);
  }
}

/** The message of an error reply, which the protocol allows. Anything worse is thrown. */
async function refusalOf(request: Promise<unknown>): Promise<string | undefined> {
  const [result] = await Promise.allSettled([request]);
  if (result.status === 'fulfilled') return undefined;
  if (result.reason instanceof ErrorReply) return result.reason.message;
  throw result.reason;
}

export const failedWith = (message = ''): string => `it threw: ${excerpt(message)}`;

/** To follow what was observed of a pass, if that threw. */
export const andThrew = (error?: string): string => (error === undefined ? '' : `; ${failedWith(error)}`);
