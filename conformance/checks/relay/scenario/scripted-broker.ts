import { setTimeout as sleep } from 'node:timers/promises';
import type { ArmedFault } from '../../../harness/fault-ledger';
import type { Scope } from '../../../harness/scope';
import { deferred, type Deferred } from '../../../support/waiting';
import type { TestEvent } from './events';
import type { Send } from './transcript';

/** Decides a send: returning accepts it, and throwing rejects it with that message. */
export interface Answer {
  (send: Send): unknown;
  /** It rejects some send on purpose, which the ledger must then see. */
  readonly rejects?: boolean;
}

class Refusal extends Error {}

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

/** Rejects the sends that `which` picks, with that text, and leaves the others to `rest`. */
export function rejecting(
  which: (send: Send) => boolean,
  { text = 'the broker refused the message', rest = accept } = {},
): Answer {
  const answer = (send: Send): unknown =>
    which(send) ? Promise.reject(new Refusal(`${send.errorToken} ${text}`)) : rest(send);
  return Object.assign(answer, { rejects: true });
}

export const reject = rejecting(() => true);

/** The broker's side of every send. It accepts, unless a check says otherwise. */
export class ScriptedBroker {
  /** Awaited before any send is answered. */
  beforeEach?: Answer;
  private readonly answers = new Map<TestEvent | undefined, Answer>();
  private readonly healed: Deferred<Answer> = deferred();

  private fallback = accept;
  private rejections?: ArmedFault;
  private holds?: ArmedFault;

  constructor(private readonly scope: Scope) {}

  answer(event: TestEvent, answer: Answer): void {
    this.answers.set(event, this.armed(answer));
  }

  /** The answer for events with none of their own. */
  otherwise(answer: Answer): void {
    this.fallback = this.armed(answer);
  }

  /** Rejects the event's first sends, and accepts the rest. */
  fail(event: TestEvent, times: number, text?: string): void {
    const answer = rejecting(({ nth }) => nth <= times, { text });
    this.answer(event, answer);
  }

  /** Holds the event's next send. Later ones get the answer that it had before. */
  hold(event: TestEvent): { arrived: Promise<Send>; release: (answer: Answer) => void } {
    const usual = this.answers.get(event);
    const arrival = deferred<Send>();
    const decision = deferred<Answer>();
    const held = this.holdUntil(decision.promise);
    this.answer(event, async (send) => {
      if (usual) this.answers.set(event, usual);
      else this.answers.delete(event);
      arrival.resolve(send);
      await held(send);
    });
    return { arrived: arrival.promise, release: decision.resolve };
  }

  /** An answer that waits to be told what to do. */
  holdUntil(decision: Promise<Answer>): Answer {
    const holds = (this.holds ??= this.scope.faults.arm('hold-send', 'a send that is held open'));
    return async (send) => {
      this.scope.record(send.lane, 'send', `send ${send.event?.label ?? 'of no event'} is held`);
      const decided = Promise.race([decision, this.healed.promise]);
      void decided.then(() => holds.strike(Number(send.result === 'open')));
      await this.keepOpen(send, decided);
    };
  }

  async receive(send: Send): Promise<void> {
    try {
      await this.beforeEach?.(send);
      await this.decide(send);
      send.result = 'returned';
    } catch (error) {
      send.result = 'rejected';
      if (error instanceof Refusal) this.rejections?.strike();
      throw error;
    }
  }

  /** An answer that accepts, and takes its time. */
  slowly(ms: number): Answer {
    return (send) => this.holdUntil(sleep(ms, accept))(send);
  }

  /** Lets go of whatever is still held, and accepts everything from now on. */
  heal(): void {
    this.answers.clear();
    this.fallback = accept;
    this.beforeEach = undefined;
    this.healed.resolve(accept);
  }

  private async decide(send: Send): Promise<void> {
    await (this.answers.get(send.event) ?? this.fallback)(send);
  }

  private async keepOpen(send: Send, decided: Promise<Answer>): Promise<void> {
    await this.armed(await decided)(send);
  }

  private armed(answer: Answer): Answer {
    if (answer.rejects) this.rejections ??= this.scope.faults.arm('fail-send', 'a rejected send');
    return answer;
  }
}
