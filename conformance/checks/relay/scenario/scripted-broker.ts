import type { Journal } from '../../../harness/journal';
import { deferred, type Deferred } from '../../../support/waiting';
import type { TestEvent } from './events';
import type { Send } from './transcript';

/** Decides a send: returning accepts it, and throwing rejects it with that message. */
export type Answer = (send: Send) => unknown;

export function refusal(send: Send, text = 'the broker refused the message'): Error {
  return new Error(`${send.errorToken} ${text}`);
}

/** Texts by which a relay might sort errors into kinds. */
export const ERROR_TEXTS = [
  'request timed out after 30000 ms (TimeoutException)',
  'connection refused: ECONNREFUSED, broker unavailable',
  'authentication failed: not authorized',
  'message too large (RecordTooLargeException)',
  'serialization failed: invalid record, non-retriable',
  'duplicate message: already exists',
  'unknown topic: not found',
  'interrupted: the producer is closed',
];

export const accept: Answer = () => undefined;

export const reject: Answer = (send) => {
  throw refusal(send);
};

/** A send that gets no reply until the check says so. */
export interface Hold {
  readonly arrived: Promise<Send>;
  release(answer: Answer): void;
}

/** The broker's side of every send. It accepts, unless a check says otherwise. */
export class ScriptedBroker {
  /** The answer for an event with none of its own. */
  otherwise: Answer = accept;
  /** Awaited before any send is answered. */
  beforeEach?: Answer;
  private readonly answers = new Map<TestEvent | undefined, Answer>();
  private readonly closed: Deferred<Answer> = deferred();

  constructor(private readonly journal: Journal) {}

  answer(event: TestEvent, answer: Answer): void {
    this.answers.set(event, answer);
  }

  /** Rejects the event's first sends, and accepts the rest. */
  fail(event: TestEvent, times = Infinity): void {
    this.answer(event, (send) => (send.nth <= times ? reject(send) : undefined));
  }

  /** Holds the event's next send. Later ones get the answer that it had before. */
  hold(event: TestEvent): Hold {
    const usual = this.answers.get(event);
    const arrival = deferred<Send>();
    const decision = deferred<Answer>();
    this.answer(event, async (send) => {
      if (usual) this.answers.set(event, usual);
      else this.answers.delete(event);
      arrival.resolve(send);
      await this.holdUntil(decision.promise)(send);
    });
    return { arrived: arrival.promise, release: decision.resolve };
  }

  /** An answer that waits to be told what to do. */
  holdUntil(decision: Promise<Answer>): Answer {
    return async (send) => {
      this.note(send, 'held');
      await (
        await Promise.race([decision, this.closed.promise])
      )(send);
    };
  }

  async receive(send: Send): Promise<void> {
    try {
      await this.beforeEach?.(send);
      await (this.answers.get(send.event) ?? this.otherwise)(send);
      send.result = 'returned';
    } catch (error) {
      send.result = 'rejected';
      throw error;
    } finally {
      this.note(send, send.result);
    }
  }

  /** Lets go of whatever is still held. */
  close(): void {
    this.closed.resolve(accept);
  }

  private note(send: Send, what: string): void {
    this.journal.record(send.lane, 'send', `send ${send.event?.label ?? 'of no event'} (${what})`);
  }
}
