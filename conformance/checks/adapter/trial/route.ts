import { setTimeout as sleep } from 'node:timers/promises';
import { demand } from '../../../harness/check';
import type { ArmedFault } from '../../../harness/fault-ledger';
import { runningMs } from '../../../support/running-time';
import { eventually } from '../../../support/waiting';
import { testMessage, type MessageParts } from './messages';
import type { AdapterSend, Sender } from './sender';
import type { Trial } from './trial';
import type { AtPublish } from './wire';

export const RETRY_PAUSE_MS = 200;
/** Clients commonly wait a few seconds before they reconnect. */
const RECOVERY_TIMEOUTS = 20;

/** An adapter, and the open destination to which it sends whatever names no other `topic`. */
export class Route {
  constructor(
    private readonly trial: Trial,
    readonly adapter: Sender,
    readonly topic: string,
  ) {}

  begin(label: string, parts?: MessageParts): AdapterSend {
    return this.adapter.begin(testMessage(label, this.topic, parts));
  }

  /** Fails the check for a send that is still open when its time is up. */
  send(label: string, parts?: MessageParts): Promise<AdapterSend> {
    return this.adapter.settled(this.begin(label, parts));
  }

  settled(sends: readonly AdapterSend[]): Promise<AdapterSend[]> {
    return Promise.all(sends.map((send) => this.adapter.settled(send)));
  }

  /** Waits until the fault has caught traffic, or the sends have ended without it. */
  async untilCaught(fault: ArmedFault, sends: readonly AdapterSend[]): Promise<void> {
    const { process, limitMs } = this.adapter;
    await eventually(() => {
      if (process.worker.fault) throw process.worker.fault;
      return fault.struck || sends.every(({ outcome }) => outcome !== 'pending');
    }, limitMs);
  }

  /** Begins a send under a new fault, and returns both once the one has met the other. */
  async beginUnder(kind: AtPublish, label: string, parts?: MessageParts): Promise<[AdapterSend, ArmedFault]> {
    const fault = this.trial.wire.impose(kind);
    const send = this.begin(label, parts);
    await this.untilCaught(fault, [send]);
    return [send, fault];
  }

  /** Sends new messages, as a relay would, until one resolves or hangs, or `goOn` says to stop. Returns the last. */
  async persist(label: string, goOn: (tries: number) => boolean, parts?: MessageParts): Promise<AdapterSend> {
    for (let tries = 1; ; tries++) {
      const send = this.begin(tries > 1 ? `${label} (try ${tries})` : label, parts);
      if ((await send.ended) !== 'rejected' || !goOn(tries)) return send;
      await sleep(RETRY_PAUSE_MS);
    }
  }

  /** Between faults, so that the next one meets an adapter that is sending. It judges nothing. */
  regain(label: string, parts?: MessageParts): Promise<AdapterSend> {
    const deadline = runningMs() + RECOVERY_TIMEOUTS * this.trial.venue.timeoutMs;
    return this.persist(label, () => runningMs() < deadline, parts);
  }

  /** After a fault: the first send that resolves, or the last that was tried. One that hangs fails the check. */
  async sendAgain(label: string, parts?: MessageParts): Promise<AdapterSend> {
    return this.adapter.settled(await this.regain(label, parts));
  }

  async demandRecovery(after: string, parts?: MessageParts): Promise<void> {
    const { outcome, error = '' } = await this.sendAgain(`the send after ${after}`, parts);
    const expected = `sends to work again after ${after}`;
    demand(outcome === 'resolved', expected, `they still reject: ${error}`, 'stalled');
    await this.trial.readBack();
  }
}
