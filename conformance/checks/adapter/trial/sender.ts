import { ErrorReply } from '../../../driver/driver-fault';
import { demand } from '../../../harness/check';
import type { Scope } from '../../../harness/scope';
import { excerpt } from '../../../support/excerpt';
import { resolvesWithin } from '../../../support/waiting';
import type { AdapterSettings } from '../../../driver/adapter/adapter-contract';
import { settleLimitMs, type AdapterProcess } from '../../../driver/adapter/adapter-process';
import { fitted, type Carries } from './carries';
import type { TestMessage } from './messages';
import { Span } from './span';
import type { Wire } from './wire';

export type Outcome = 'resolved' | 'rejected' | 'pending';

/** One send, which a check may look at while it is open. */
export interface AdapterSend {
  /** As the adapter got it, which is only what its seam carries. */
  readonly message: TestMessage;
  readonly span: Span;
  outcome: Outcome;
  error?: string;
  /** The outcome when it settles, or `pending` when its time is up. Rejects only for a crash or a breach. */
  readonly ended: Promise<Outcome>;
}

interface Surroundings {
  readonly journal: Scope;
  readonly wire: Wire;
  readonly carries: Carries;
}

/** A timeline of thousands of sends would show nothing. Later ones are in it only if they reject. */
const SENDS_IN_TIMELINE = 400;
/** Lets a reply that arrived while the suite was stalled be read before a deadline counts. */
const LAST_LOOK_MS = 250;
/** The transport's own watchdog stays behind the deadlines that checks judge. */
const WATCHDOG_MARGIN_MS = 60_000;

/** An adapter as a check uses it: a rejection or a late send is an outcome to judge, not an exception. */
export class Sender {
  /** The text of every rejection, with its stack, properties and causes. */
  readonly errors: string[] = [];
  readonly sends: AdapterSend[] = [];
  readonly limitMs: number;
  /** It has started, and has not been told to close. */
  isOpen = false;
  private readonly journal: Scope;

  constructor(
    readonly process: AdapterProcess,
    private readonly settings: AdapterSettings,
    private readonly surroundings: Surroundings,
  ) {
    this.journal = surroundings.journal;
    this.limitMs = settleLimitMs(settings.timeoutMs);
  }

  /** Returns the error of a start that was rejected. */
  async start(): Promise<string | undefined> {
    this.journal.record('adapter', 'action', `start with timeoutMs ${this.settings.timeoutMs}`);
    const error = await this.rejectionOf(this.process.start(this.settings));
    this.isOpen = error === undefined;
    return error;
  }

  begin(wanted: TestMessage): AdapterSend {
    const message = fitted(wanted, this.surroundings.carries);
    const span = new Span(this.surroundings.wire, this.settings.timeoutMs);
    const shown = this.sends.length < SENDS_IN_TIMELINE;
    if (shown) this.journal.record('adapter', 'send', `send ${message.label}`);
    const settled = this.rejectionOf(this.process.send(message, this.limitMs + WATCHDOG_MARGIN_MS)).then(
      (error) => {
        send.error = error;
        send.outcome = error === undefined ? 'resolved' : 'rejected';
        span.end(error === undefined);
        if (shown || error !== undefined)
          this.journal.record('adapter', 'state', `${message.label} ${send.outcome}`);
      },
    );
    const send: AdapterSend = {
      message,
      span,
      outcome: 'pending',
      ended: this.inTime(settled).then(() => send.outcome),
    };
    // A crash is reported by whichever step meets it first.
    send.ended.catch(() => undefined);
    this.sends.push(send);
    return send;
  }

  async send(message: TestMessage): Promise<AdapterSend> {
    return this.settled(this.begin(message));
  }

  /** Fails the check for a send that is still open when its time is up. */
  async settled(send: AdapterSend): Promise<AdapterSend> {
    const expected = `${send.message.label} to settle within ten times timeoutMs (${this.settings.timeoutMs} ms)`;
    demand((await send.ended) !== 'pending', expected, `it was still pending after ${this.limitMs} ms`);
    return send;
  }

  /** The error of a close that was rejected, or `pending`. */
  async close(): Promise<{ outcome: Outcome; error?: string }> {
    this.journal.record('adapter', 'action', 'close');
    this.isOpen = false;
    const closing = this.rejectionOf(this.process.close(this.limitMs + WATCHDOG_MARGIN_MS));
    if (!(await this.inTime(closing))) return { outcome: 'pending' };
    const error = await closing;
    return { outcome: error === undefined ? 'resolved' : 'rejected', error };
  }

  /** Whether `work` ends within the time that a send has. */
  async inTime(work: Promise<unknown>): Promise<boolean> {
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
