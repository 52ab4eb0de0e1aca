import { DriverFault, ErrorReply } from '../../../driver/driver-fault';
import { DEFAULT_START_TIMEOUT_MS } from '../../../driver/limits';
import type { AppendParams, TransactionEnd } from '../../../driver/relay-protocol';
import type { Worker } from '../../../driver/worker';
import { demand } from '../../../harness/check';
import { excerpt } from '../../../support/excerpt';
import { onTheWire, type TestEvent } from './events';
import type { Pass, Send, Settings } from './transcript';
import type { Transcriber } from './transcriber';
import { readPassResult } from './wire';
import { ProcessFaults } from '../../../harness/process-faults';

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
  private tx = 0;
  private passSends: Send[] = [];

  constructor(
    readonly driver: Worker,
    number: number,
    public settings: Settings,
    private readonly transcriber: Transcriber,
    private readonly startTimeoutMs = DEFAULT_START_TIMEOUT_MS,
  ) {
    const lane = (this.lane = `worker ${number}`);
    this.databaseUrl = transcriber.database.url;
    driver.log.clear();
    driver.serve({
      send: (params) => transcriber.send(number, lane, params, this.passSends),
      report: (params) => transcriber.report(lane, params),
    });
  }

  /** Returns the message of a start-up failure. */
  async tryStart(): Promise<string | undefined> {
    const { databaseUrl } = this;
    const error = await this.refusalOf('start', { ...this.settings, databaseUrl }, this.startTimeoutMs);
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
    await this.refusalOf('runOnce', { now: new Date(this.transcriber.clock.tick()).toISOString() });
  }

  /** Returns the message of a failed append. */
  async tryAppend(
    events: readonly TestEvent[],
    end: AppendParams['end'] = 'commit',
  ): Promise<string | undefined> {
    const { log } = this.transcriber.scope;
    const since = log.position;
    this.tx = this.transcriber.begin(events);
    if (end === 'commit') log.commit(this.tx);
    const error = await this.refusalOf('append', { events: events.map(onTheWire), end });
    // A fault or a stall may have cut the append off after its commit.
    const isInDoubt = end === 'commit' && (this.transcriber.connectionFaults > 0 || log.stalledSince(since));
    if (error === undefined) {
      if (end !== 'open') this.settle(end);
    } else if (isInDoubt) this.note(`append threw: ${excerpt(error)}`);
    else this.settle('rollback', error);
    return error;
  }

  async append(events: readonly TestEvent[], end?: AppendParams['end']): Promise<void> {
    const error = await this.tryAppend(events, end);
    demand(error === undefined, 'append to take valid events', failedWith(error));
  }

  async finish(end: TransactionEnd): Promise<void> {
    if (end === 'commit') this.transcriber.scope.log.commit(this.tx);
    await this.mustSucceed('finish', { end });
    this.settle(end);
  }

  /** Logs what became of the latest append, unless that is known already. */
  settle(end: TransactionEnd, error?: string): void {
    this.transcriber.scope.log.end(this.tx, RESULTS[end], error === undefined ? undefined : { error });
    this.transcriber.clock.noteAppend();
  }

  /** One pass, which may throw. */
  tryPass(): Promise<Pass> {
    this.passing = true;
    const pass = this.runPass().finally(() => (this.passing = false));
    // A check may leave a pass running and never look at it again.
    this.idle = pass.catch((error: unknown) => {
      if (!this.killed && !this.minded) this.transcriber.fail(error);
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
    return this.refusalOf('publishFailOpen', { correlationId, payload });
  }

  /** Everything that the worker has logged in this check. */
  async logLines(): Promise<string[]> {
    await this.driver.flushLogs().catch((error: unknown) => {
      throw error instanceof ErrorReply
        ? new DriverFault('flushLogs to succeed', failedWith(error.message))
        : error;
    });
    return this.driver.log.lines.map((line) => line.text);
  }

  stop(): Promise<void> {
    this.started = false;
    return this.mustSucceed('stop', {});
  }

  kill(): Promise<boolean> {
    this.killed = true;
    return this.faults.kill(() => this.driver.kill());
  }

  get faults(): ProcessFaults {
    return new ProcessFaults(this.transcriber.scope, this.lane, this.driver.process);
  }

  /** Ends a worker whose crash or hang the check has made a finding of. */
  async abandon(): Promise<void> {
    this.killed = this.minded = true;
    await this.driver.kill();
  }

  private async runPass(): Promise<Pass> {
    const { clock, transcript, scope } = this.transcriber;
    const before = await this.transcriber.rows();
    const sends: Send[] = (this.passSends = []);
    const now = clock.tick();
    const begun = { settings: this.settings, startedAt: clock.now(), sends };
    const since = scope.log.position;
    this.note('pass');
    const result = await this.driver.request('runOnce', { now: new Date(now).toISOString() }).then(
      (reply) => {
        const { outcomes } = readPassResult(reply ?? {});
        return { outcomes: outcomes ?? [], gaveOutcomes: Array.isArray(outcomes), error: undefined };
      },
      (error: unknown) => {
        if (!(error instanceof ErrorReply)) throw error;
        this.note('pass threw');
        return { outcomes: [], gaveOutcomes: false, error: error.message };
      },
    );
    const endedAt = clock.now();
    const pass = {
      ...result,
      faulted:
        this.transcriber.connectionFaults > 0 ||
        (result.error !== undefined && (await this.transcriber.refusedAWrite())),
      ...begun,
      endedAt,
      before,
      after: await this.transcriber.rows(),
    };
    transcript.passes.push(pass);
    this.accountFor(pass, since);
    return pass;
  }

  /** Logs what befell a pass that no armed fault tells of. */
  private accountFor({ sends, after, startedAt, endedAt, settings }: Pass, since: number): void {
    const { transcriber } = this;
    const { log } = transcriber.scope;
    const unmarked = sends.some(({ event, result }) => event && result === 'returned' && after.isOpen(event));
    if (unmarked && transcriber.connectionFaults > 0)
      log.fault(this.lane, 'loses a mark to a connection that a fault has spoiled', {
        since,
        ofOneSend: true,
      });
    if (transcriber.clock.kind !== 'real') return;
    const lengthMs = endedAt - startedAt;
    const overran = lengthMs >= settings.inFlightTimeoutMs * LEASE_SHARE;
    const retried = new Set(sends.map(({ event }) => event)).size < sends.length;
    if (overran) log.stall(`a pass took ${lengthMs} ms, as long as its claims last`, since);
    transcriber.outpaced ||=
      (overran && !transcriber.outlastsLease) || (retried && lengthMs >= settings.retryDelayMs / 2);
  }

  private async mustSucceed(method: string, params: object): Promise<void> {
    const error = await this.refusalOf(method, params);
    if (error !== undefined) throw new DriverFault(`${method} to succeed`, failedWith(error));
  }

  private async refusalOf(method: string, params: object, timeoutMs?: number): Promise<string | undefined> {
    try {
      await this.driver.request(method, params, timeoutMs);
      return undefined;
    } catch (error) {
      if (error instanceof ErrorReply) return error.message;
      throw error;
    }
  }

  private note(text: string): void {
    this.transcriber.scope.record(this.lane, 'action', text);
  }
}

export function failedWith(message = ''): string {
  return `it threw: ${excerpt(message)}`;
}
