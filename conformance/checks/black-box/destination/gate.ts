import { deferred } from '../../../support/waiting';

/** One request from a relay to its destination. */
export interface Send {
  /** The ids of the events in it. Empty when it cannot be read, as with a compressed Kafka batch. */
  readonly events: readonly string[];
  readonly from: number;
}

/** An HTTP answer other than the sink's usual one. */
export interface Rejection {
  readonly status: number;
  readonly body?: Buffer;
}

/** `drop` breaks the connection, and `lose-ack` stores the message first. `poison` is a refusal that says "never". */
export type Verdict = 'accept' | 'drop' | 'lose-ack' | 'poison' | 'reject' | Rejection;

/** Returns nothing for a send that it leaves to the other rules. */
export type Rule = (send: Send) => Verdict | Promise<Verdict> | undefined;

export interface Hold {
  readonly sends: readonly Send[];
  /** Answers the held sends, and holds no more. */
  release(verdict?: Verdict): void;
}

export const carrying =
  ({ id }: { id: string }) =>
  (send: Send): boolean =>
    send.events.includes(id);

/** Decides what becomes of each send. The earliest rule with an opinion wins. */
export class Gate {
  private readonly rules = new Set<Rule>();

  async decide(send: Send): Promise<Verdict> {
    for (const rule of this.rules) {
      const verdict = rule(send);
      if (verdict) return verdict;
    }
    return 'accept';
  }

  /** Returns a function that removes the rule. */
  add(rule: Rule): () => void {
    this.rules.add(rule);
    return () => void this.rules.delete(rule);
  }

  hold(matches: (send: Send) => boolean): Hold {
    const sends: Send[] = [];
    const answer = deferred<Verdict>();
    const remove = this.add((send) => (matches(send) && sends.push(send) ? answer.promise : undefined));
    return {
      sends,
      release(verdict = 'accept') {
        remove();
        answer.resolve(verdict);
      },
    };
  }

  /** Collects matching sends, and decides nothing. */
  watch(matches: (send: Send) => boolean): readonly Send[] {
    const sends: Send[] = [];
    this.add((send) => {
      if (matches(send)) sends.push(send);
      return undefined;
    });
    return sends;
  }
}
