import type { FaultRecord } from '../../reports/model';
import { LeftOut, NotRun } from '../support/errors';
import type { EvidenceLog } from '../history/evidence-log';

export type FaultKind =
  // A process.
  | 'kill'
  | 'stop'
  | 'pause'
  // A connection.
  | 'cut'
  | 'hold-replies'
  | 'drop-replies'
  | 'black-hole'
  // A send.
  | 'hold-send'
  | 'fail-send'
  // The database.
  | 'refuse-write'
  | 'stall-write'
  | 'fail-query'
  | 'terminate'
  | 'read-only'
  // What the subject must be brought to, such as a claim that is taken over.
  | 'circumstance';

/** A send that fails or waits accounts for a repeat by itself, where it can cause one. */
const CAUSE_NO_REPEAT: readonly FaultKind[] = ['hold-send', 'fail-send', 'circumstance'];

export interface FaultOptions {
  /** Whom it strikes, for the timeline. */
  lane?: string;
  /** How many more deliveries of an event it accounts for. One, unless it is of a kind that causes none. */
  repeats?: number;
  /** What the fault has done so far. It must come from the effect, never from the arming. */
  evidence?: () => number | boolean;
  /** The likely cause of a miss, as a sentence. */
  hint?: string;
  /** Given where a sound design may be out of the fault's reach. It completes "… is left out, since". */
  leftOutSince?: string;
  /** Of the faults in one group, it is enough that one strikes. */
  group?: string;
}

export class ArmedFault {
  private counted = 0;
  private logged = false;
  private readonly armedAt: number;

  constructor(
    readonly kind: FaultKind,
    /** A noun phrase: "the cut of every connection". */
    readonly text: string,
    readonly options: FaultOptions,
    private readonly log: EvidenceLog,
  ) {
    this.armedAt = log.position;
  }

  get strikes(): number {
    return this.counted + Number(this.options.evidence?.() ?? 0);
  }

  get struck(): boolean {
    return this.strikes > 0;
  }

  strike(count = 1): void {
    this.counted += count;
    this.logStrike();
  }

  /** Its first effect goes in the log, and no arming does. */
  logStrike(): void {
    if (this.logged || !this.struck) return;
    this.logged = true;
    const { lane = 'fault', repeats = Number(!CAUSE_NO_REPEAT.includes(this.kind)) } = this.options;
    this.log.fault(lane, this.text, { repeats });
  }

  /** For a fault that lasts: it accounts for `repeats` more deliveries of what was under way since it was armed. */
  end(repeats = 1): void {
    if (this.struck)
      this.log.fault(this.options.lane ?? 'fault', `${this.text} ends`, { repeats, since: this.armedAt });
  }

  /** Ends the check where it makes no sense to go on without the fault. The runner would not pass it anyway. */
  confirm(): void {
    if (!this.struck) throw this.miss();
  }

  miss(): LeftOut | FaultMissed {
    const { leftOutSince, hint = '' } = this.options;
    if (leftOutSince !== undefined) return new LeftOut(leftOutSince);
    return new FaultMissed(`The fault never struck: ${this.text}. ${hint}`.trim());
  }
}

export class FaultMissed extends NotRun {}

/** Every fault that one check armed. The runner reads it, and passes no check whose fault did not strike. */
export class FaultLedger {
  /** Those whose effect only shows when it is asked for. */
  private readonly watched: ArmedFault[] = [];

  /** `faults` are shared by the ledgers of one check, each of which writes to its own log. */
  constructor(
    private readonly log: EvidenceLog,
    readonly faults: ArmedFault[] = [],
  ) {
    log.catchUp = () => this.watched.forEach((fault) => fault.logStrike());
  }

  arm(kind: FaultKind, text: string, options: FaultOptions = {}): ArmedFault {
    const fault = new ArmedFault(kind, text, options, this.log);
    if (options.evidence) this.watched.push(fault);
    this.faults.push(fault);
    return fault;
  }

  /** How often faults of these kinds have struck, or of any kind. */
  strikes(...kinds: FaultKind[]): number {
    return this.faults
      .filter(({ kind }) => kinds.length === 0 || kinds.includes(kind))
      .reduce((sum, { strikes }) => sum + strikes, 0);
  }

  /** What stands in the way of a pass. The earliest miss is the cause of any later ones. */
  firstMiss(): LeftOut | FaultMissed | undefined {
    const struckGroups = new Set(
      this.faults.flatMap(({ struck, options }) => (struck && options.group) || []),
    );
    return this.faults
      .find(({ struck, options }) => !struck && !struckGroups.has(options.group ?? ''))
      ?.miss();
  }

  /** Faults of one kind and text are added up. */
  records(): FaultRecord[] {
    const records = new Map<string, FaultRecord>();
    for (const { kind, text, strikes } of this.faults) {
      const key = `${kind} ${text}`;
      records.set(key, { kind, text, strikes: strikes + (records.get(key)?.strikes ?? 0) });
    }
    return [...records.values()];
  }
}
