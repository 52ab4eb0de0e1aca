import { setTimeout as sleep } from 'node:timers/promises';
import type { Finding } from '../../../../reports/model';
import type { StoredMessage } from '../../../brokers/broker';
import { demand } from '../../../harness/check';
import { times } from '../../../support/times';
import { eventually } from '../../../support/waiting';
import { testMessage } from './messages';
import { copiesOf } from './read-back';
import type { AdapterSend } from './sender';
import { RETRY_PAUSE_MS, type Warm } from './steps';

/** Enough that each of three partitions has some. */
const KEYS = times(8, (index) => `order-${index + 1}`);
const SEND_PAUSE_MS = 150;
/** An adapter has this many times what one send may take, since its first may be one that meets the fault. */
const RESUME_LIMITS = 1.5;

/** Sends on several keys without end, as a relay would: on each key, one after another. */
export class SendStream {
  private readonly lanes = new Map(KEYS.map((key) => [key, [] as AdapterSend[]]));
  private readonly running: Promise<unknown>;
  private stopped = false;
  /** A crash of the adapter, or a send that hangs. */
  private failure?: Error;

  constructor(private readonly warm: Warm) {
    this.running = Promise.all(
      Array.from(this.lanes, ([key, sends]) =>
        this.keepSending(key, sends).catch((error: unknown) => (this.failure ??= error as Error)),
      ),
    );
  }

  get sends(): AdapterSend[] {
    return [...this.lanes.values()].flat();
  }

  /** Returns once a send that begins from now on has resolved on every key. `when` completes "sends to resolve …". */
  async demandProgress(when: string): Promise<void> {
    const earlier = new Set(this.sends);
    const stuck = (): AdapterSend[][] =>
      [...this.lanes.values()].filter((sends) =>
        sends.every((send) => earlier.has(send) || send.outcome !== 'resolved'),
      );
    const limitMs = RESUME_LIMITS * this.warm.adapter.limitMs;
    await eventually(() => this.failure !== undefined || stuck().length === 0, limitMs);
    if (this.failure) throw this.failure;
    const lanes = stuck();
    const error = lanes.flat().findLast((send) => send.error !== undefined)?.error ?? 'none';
    demand(
      lanes.length === 0,
      `sends on every key to resolve ${when}`,
      `on ${lanes.length} of ${KEYS.length} keys none did in ${limitMs} ms. The last error: ${error}`,
    );
  }

  /** Begins no more sends. */
  abandon(): void {
    this.stopped = true;
  }

  /** Returns once every send has settled. */
  async stop(): Promise<void> {
    this.abandon();
    await this.running;
    if (this.failure) throw this.failure;
  }

  /**
   * Of the resolved sends on a key, the first copies must be in order, in one partition. Where the topic has grown, the
   * key may go on in one other. Returns the breaches, and how many keys moved.
   */
  judgeOrder(
    records: readonly StoredMessage[],
    movesAllowed: number,
  ): { findings: Finding[]; moved: number } {
    const positions = new Map(records.map((record, position) => [record, position]));
    const findings: Finding[] = [];
    let moved = 0;
    for (const [key, sends] of this.lanes) {
      const stored = sends.flatMap(({ message, outcome }) => {
        const [first] = outcome === 'resolved' ? copiesOf(message, records) : [];
        return first
          ? { label: message.label, partition: first.partition, at: positions.get(first) ?? 0 }
          : [];
      });
      const steps = stored.slice(1).map((later, index) => ({ earlier: stored[index] ?? later, later }));
      const moves = steps.filter(({ earlier, later }) => earlier.partition !== later.partition);
      moved += Math.min(1, moves.length);
      const move = moves[movesAllowed];
      if (move)
        findings.push({
          expected: `the messages of ${key} to keep their partition${movesAllowed ? ', but for one move' : ''}`,
          observed: `${move.earlier.label} is in partition ${String(move.earlier.partition)}, and ${move.later.label} in ${String(move.later.partition)}`,
        });
      const swap = steps.find((step) => !moves.includes(step) && step.later.at < step.earlier.at);
      if (swap)
        findings.push({
          expected: `${swap.earlier.label} to be stored before ${swap.later.label}, which was sent after it resolved`,
          observed: 'the opposite order',
        });
    }
    return { findings, moved };
  }

  private async keepSending(key: string, sends: AdapterSend[]): Promise<void> {
    const { adapter, topic } = this.warm;
    while (!this.stopped) {
      const send = adapter.begin(testMessage(`${key}#${sends.length + 1}`, topic, { key: Buffer.from(key) }));
      sends.push(send);
      await adapter.settled(send);
      await sleep(send.outcome === 'resolved' ? SEND_PAUSE_MS : RETRY_PAUSE_MS);
    }
  }
}
