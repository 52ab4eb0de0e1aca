import { ErrorReply } from '../../../driver/driver-fault';
import { demand } from '../../../harness/check';
import { excerpt } from '../../../support/excerpt';
import { eventually, resolvesWithin } from '../../../support/waiting';
import type { AdapterSettings } from '../../../driver/adapter/adapter-contract';
import { settleLimitMs, type AdapterProcess } from '../../../driver/adapter/adapter-process';
import { fitted } from './carries';
import type { TestMessage } from './messages';
import type { LoggedSend, Outcome } from './send-log';
import type { Trial } from './trial';

export type AdapterSend = LoggedSend & {
  /** The outcome when it settles, or `pending` when its time is up. Rejects only for a crash or a breach. */
  readonly ended: Promise<Outcome>;
};

/** A client may repeat a whole batch for the sake of one refused message, as often as it likes. */
const BESIDE_A_REFUSAL = 1_000;
/** Lets a reply that arrived while the suite was stalled be read before a deadline counts. */
const LAST_LOOK_MS = 250;
/** The transport's own watchdog stays behind the deadlines that checks judge. */
const WATCHDOG_MARGIN_MS = 60_000;

/** An adapter as a check uses it: a rejection or a late send is an outcome to judge, not an exception. */
export class Sender {
  /** The text of every rejection, with its stack, properties and causes. */
  readonly errors: string[] = [];
  readonly limitMs: number;
  /** It has started, and has not been told to close. */
  isOpen = false;
  /** A driver need not answer anything else during a close. */
  private isClosing = false;

  constructor(
    readonly process: AdapterProcess,
    private readonly settings: AdapterSettings,
    private readonly trial: Pick<Trial, 'scope' | 'venue' | 'wire' | 'sent' | 'refuses'>,
  ) {
    this.limitMs = settleLimitMs(settings.timeoutMs);
  }

  /** Returns the error of a start that was rejected. */
  async start(): Promise<string | undefined> {
    this.trial.scope.record('adapter', 'action', `start with timeoutMs ${this.settings.timeoutMs}`);
    const error = await this.rejectionOf(this.process.start(this.settings));
    this.isOpen = error === undefined;
    return error;
  }

  /** Whether a start ends in time, counted from when it first meets the proxy: what it does before is its own affair. */
  async startsInTime(starting: Promise<unknown>, hasConnected: () => boolean): Promise<boolean> {
    await eventually(async () => hasConnected() || resolvesWithin(0, starting), Infinity);
    return this.inTime(starting);
  }

  begin(wanted: TestMessage): AdapterSend {
    const { scope, venue, wire, sent } = this.trial;
    const message = fitted(wanted, venue.carries);
    const [since, begunAt] = [scope.log.position, performance.now()];
    const [send, end] = sent.begin(message);
    const settled = this.rejectionOf(this.process.send(message, this.limitMs + WATCHDOG_MARGIN_MS)).then(
      (error) => {
        const reach = { since, repeats: BESIDE_A_REFUSAL, ofOneSend: true };
        if (this.trial.refuses(message))
          scope.log.fault('broker', `was set to refuse ${message.label}`, reach);
        // A request may have a timer of half `timeoutMs` or more.
        const calmMs = Math.max(0, performance.now() - Math.max(begunAt, wire.calmSince));
        end(error, Math.floor((2 * calmMs) / this.settings.timeoutMs));
      },
    );
    const ended = this.inTime(settled).then(() => send.outcome);
    // A crash is reported by whichever step meets it first.
    ended.catch(() => undefined);
    return Object.assign(send, { ended });
  }

  /** Returns once the process has read every earlier request, and has had a turn since. */
  async takeTurn(): Promise<void> {
    if (!this.isClosing) await this.process.ping();
  }

  /** Fails the check for a send that is still open when its time is up. */
  async settled(send: AdapterSend): Promise<AdapterSend> {
    const expected = `${send.message.label} to settle within ten times timeoutMs (${this.settings.timeoutMs} ms)`;
    const observed = `it was still pending after ${this.limitMs} ms`;
    demand((await send.ended) !== 'pending', expected, observed, 'stalled');
    return send;
  }

  /** The error of a close that was rejected, or `pending`. */
  async close(): Promise<{ outcome: Outcome; error?: string }> {
    this.trial.scope.record('adapter', 'action', 'close');
    [this.isOpen, this.isClosing] = [false, true];
    const closing = this.rejectionOf(this.process.close(this.limitMs + WATCHDOG_MARGIN_MS));
    if (!(await this.inTime(closing))) return { outcome: 'pending' };
    const error = await closing;
    this.isClosing = false;
    return { outcome: error === undefined ? 'resolved' : 'rejected', error };
  }

  /** Whether `work` ends within the time that a send has. */
  private async inTime(work: Promise<unknown>): Promise<boolean> {
    return (await resolvesWithin(this.limitMs, work)) || resolvesWithin(LAST_LOOK_MS, work);
  }

  private async rejectionOf(request: Promise<void>): Promise<string | undefined> {
    try {
      await request;
      return undefined;
    } catch (error) {
      if (!(error instanceof ErrorReply)) throw error;
      const detail = typeof error.data === 'string' ? error.data : JSON.stringify(error.data ?? '');
      this.errors.push(`${error.message}\n${detail}`);
      return excerpt(error.message);
    }
  }
}
