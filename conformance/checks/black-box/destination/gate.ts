import { senderName } from '../../../history/describe';
import { deferred } from '../../../support/waiting';
import type { EvidenceLog } from '../../../history/evidence-log';

/** One request to the destination. */
export interface Offer {
  /** The ids of the events in it. Empty for a Kafka batch that names none. */
  readonly events: readonly string[];
  /** A relay instance, or below zero a writer. */
  readonly from: number;
  /** What became of it. */
  verdict?: Verdict;
  /** Its sender has closed the connection. Only the HTTP sink tells. */
  abandoned?: boolean;
}

/** An HTTP answer other than the sink's usual one. */
export interface Answer {
  /** With 200, the message is stored. */
  readonly status: number;
  readonly body?: Buffer;
  /** The connection closes in the middle of the body. */
  readonly breaksOff?: boolean;
}

/** `drop` breaks the connection, and `lose-ack` stores the message first. `poison` is a refusal that says "never". */
export type Verdict = 'accept' | 'drop' | 'lose-ack' | 'poison' | 'reject' | Answer;

/** Returns nothing for an offer that it leaves to the other rules. */
export type Rule = (offer: Offer) => Verdict | Promise<Verdict> | undefined;

export interface Hold {
  readonly sends: readonly Offer[];
  /** Answers the held sends, and holds no more. */
  readonly release: (verdict?: Verdict) => void;
}

export const carrying =
  ({ id }: { id: string }) =>
  (offer: Offer): boolean =>
    offer.events.includes(id);

/** The same for any message of an application's request. */
export const causedBy =
  ({ id }: { id: string }) =>
  (offer: Offer): boolean =>
    offer.events.some((part) => part.startsWith(id));

/** A rule that is `harmless` gives a sound relay no cause to send anything twice, unless it outlasts a time-out. */
interface RuleOptions {
  harmless?: boolean;
  /** It outlasts `heal`. */
  forGood?: boolean;
}

/** Decides what becomes of each send. The earliest rule with an opinion wins. */
export class Gate {
  /** The offers that have no answer yet. */
  readonly waiting = new Set<Offer>();
  /**
   * Rejects a writer's first send of each event, so that the event falls back to the relay. A scenario about the
   * relay would otherwise never meet it.
   */
  leavesToRelay = true;
  /** Hears of each offer, whatever becomes of it. */
  onOffer?: (offer: Offer) => void;
  private readonly rules = new Map<Rule, RuleOptions>();
  private healed = deferred<Verdict>();
  private readonly disturbed = new Set<number>();
  private readonly triedByWriter = new Set<string>();
  /** The events that a harmless hold has let go. */
  private readonly answeredLate = new Set<string>();

  constructor(private readonly log: EvidenceLog) {}

  async decide(offer: Offer): Promise<Verdict> {
    this.onOffer?.(offer);
    if (offer.events.filter((id) => this.answeredLate.delete(id)).length > 0)
      this.log.suspect('a send may have timed out before its held answer was read');
    const verdict = await this.consult(offer);
    this.disturbed[verdict === 'accept' ? 'delete' : 'add'](offer.from);
    return verdict;
  }

  /** Whether this sender's latest send failed, or still has no answer. */
  hasDisturbed(sender: number): boolean {
    return this.disturbed.has(sender) || this.holdsSendOf(sender);
  }

  holdsSendOf(sender: number): boolean {
    return [...this.waiting].some(({ from }) => from === sender);
  }

  /** Whether a writer has ever sent a committed event itself. */
  get writersSend(): boolean {
    return this.triedByWriter.size > 0;
  }

  private async consult(offer: Offer): Promise<Verdict> {
    // A writer that waited here could never commit. The history has what it takes to judge the send.
    if (offer.events.some((id) => this.log.isUncommitted(id))) return 'accept';
    if (offer.from < 0) {
      const isFirst = offer.events.some((id) => !this.triedByWriter.has(id));
      for (const id of offer.events) this.triedByWriter.add(id);
      if (isFirst && this.leavesToRelay) return 'reject';
    }
    for (const [rule, { harmless }] of this.rules) {
      const since = this.log.position;
      const opinion = rule(offer);
      if (!opinion) continue;
      this.waiting.add(offer);
      const verdict = (offer.verdict = await Promise.race([opinion, this.healed.promise]));
      this.waiting.delete(offer);
      const what = verdict === 'accept' ? 'answers late' : 'fails a send';
      if ((!harmless || offer.abandoned) && opinion !== 'accept')
        this.log.fault('destination', `${what} to ${senderName(offer.from)}`, {
          since,
          ofOneSend: true,
        });
      return verdict;
    }
    return 'accept';
  }

  /** Returns a function that removes the rule. */
  add(rule: Rule, options: RuleOptions = {}): () => void {
    this.rules.set(rule, options);
    return () => void this.rules.delete(rule);
  }

  /** A guard, which need catch nothing. `Rig.hold` makes a fault of it. */
  hold(matches: (offer: Offer) => boolean, options?: RuleOptions): Hold {
    const sends: Offer[] = [];
    const answer = deferred<Verdict>();
    const remove = this.add(
      (offer) => (matches(offer) && sends.push(offer) ? answer.promise : undefined),
      options,
    );
    return {
      sends,
      release: (verdict = 'accept') => {
        remove();
        if (options?.harmless)
          for (const id of sends.flatMap(({ events }) => events)) this.answeredLate.add(id);
        answer.resolve(verdict);
      },
    };
  }

  /** Refuses these events for good, until the returned function is called. So what is stuck behind them is lost. */
  poison(eventIds: ReadonlySet<string>): () => Promise<void> {
    const remove = this.add(({ events }) => (events.some((id) => eventIds.has(id)) ? 'poison' : undefined), {
      forGood: true,
    });
    return () => Promise.resolve().then(remove);
  }

  /** Collects matching offers, and decides nothing. */
  watch(matches: (offer: Offer) => boolean): readonly Offer[] {
    const sends: Offer[] = [];
    this.add((offer) => {
      if (matches(offer)) sends.push(offer);
      return undefined;
    });
    return sends;
  }

  /** Accepts what waits, and all that comes. A writer that sends would hide a relay that no longer does. */
  heal(): void {
    for (const [rule, { forGood }] of this.rules) if (!forGood) this.rules.delete(rule);
    this.leavesToRelay = true;
    this.healed.resolve('accept');
    this.healed = deferred();
  }
}
