import { setTimeout as sleep } from 'node:timers/promises';
import { demand } from '../../../harness/check';
import { times } from '../../../support/times';
import { eventually } from '../../../support/waiting';
import { RETRY_PAUSE_MS, type Route } from './route';
import type { AdapterSend } from './sender';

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

  constructor(private readonly route: Route) {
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
    const limitMs = RESUME_LIMITS * this.route.adapter.limitMs;
    await eventually(() => this.failure !== undefined || stuck().length === 0, limitMs);
    if (this.failure) throw this.failure;
    const lanes = stuck();
    const error = lanes.flat().findLast((send) => send.error !== undefined)?.error ?? 'none';
    const observed = `on ${lanes.length} of ${KEYS.length} keys none did in ${limitMs} ms. The last error: ${error}`;
    demand(lanes.length === 0, `sends on every key to resolve ${when}`, observed, 'stalled');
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

  private async keepSending(key: string, sends: AdapterSend[]): Promise<void> {
    while (!this.stopped) {
      const send = this.route.begin(`${key}#${sends.length + 1}`, { key: Buffer.from(key) });
      sends.push(send);
      await this.route.settled([send]);
      await sleep(send.outcome === 'resolved' ? SEND_PAUSE_MS : RETRY_PAUSE_MS);
    }
  }
}
