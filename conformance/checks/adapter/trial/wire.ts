import { setTimeout as sleep } from 'node:timers/promises';
import type { Fault, FaultProxy, Trigger } from '../../../faults/fault-proxy';
import { KafkaProxy } from '../../../faults/kafka/kafka-proxy';
import { RefusingProxy } from '../../../faults/refusing-proxy';
import type { ArmedFault, FaultOptions } from '../../../harness/fault-ledger';
import type { Scope } from '../../../harness/scope';
import { impose, type WireFault } from '../../../harness/wire-faults';
import type { AdapterSend } from './sender';

const LANE = 'proxy';
const AT_PUBLISH = {
  'hold-replies': 'the holding of replies',
  'drop-replies': 'the loss of replies',
  'black-hole': 'the loss of all traffic',
};
export type AtPublish = keyof typeof AT_PUBLISH;
const NO_PUBLISH = 'The proxy saw no publish to act on: the adapter gave up before it, or sent it elsewhere.';
const NO_CONNECTION = 'The adapter had no connection through the proxy, and tried to open none.';

/** For a fault on an idle connection. An adapter may well connect for each send. */
export const WHEN_IDLE = { leftOutSince: 'the adapter keeps no idle connection' };

/** Every fault that a check can put between an adapter and its broker. Each goes in the ledger. */
export class Wire {
  /** On a cluster, the code of each send that a node failed, or undefined where it closed the connection. */
  readonly produceErrors: (number | undefined)[] = [];
  /** Since when, by the wall clock, nothing has stood in the traffic's way. */
  calmSince = 0;
  /** The faults since the last `restore`, and where the log and the proxy stood before them. */
  private spell?: { faults: ArmedFault[]; since: number; withheld: number };

  constructor(
    private readonly scope: Scope,
    private readonly proxy: FaultProxy,
    private readonly publish: Trigger,
  ) {}

  logProduceErrors(): void {
    if (!(this.proxy instanceof KafkaProxy)) return;
    this.proxy.onFailedProduce = (code) => {
      this.produceErrors.push(code);
      const text = `fails a send with ${code ?? 'a closed connection'}`;
      this.scope.log.fault('cluster', text, { ofOneSend: true });
    };
  }

  /** Every reply on a connection that opens from now on takes that much longer, as from a broker far away. */
  addDistance(ms: number): void {
    this.proxy.wrapTap = (tap) => ({
      requests: (chunk) => tap.requests(chunk),
      replies: async (chunk) => sleep(ms, await tap.replies(chunk)),
    });
  }

  /** Begins at the publish, so that a ping or a look-up before it cannot stand in for the acknowledgement. */
  impose(kind: AtPublish): WireFault {
    const text = `${AT_PUBLISH[kind]}, from the next publish on`;
    return this.put(kind, text, { trigger: this.publish, hint: NO_PUBLISH });
  }

  /** Loses the request that `trigger` picks, and all traffic after it. */
  loseFrom(trigger: Trigger, options: FaultOptions): WireFault {
    return this.put('black-hole', 'the loss of one request and all after it', { trigger, ...options });
  }

  /** Closes every connection, and turns new ones away. */
  cut(options?: FaultOptions): WireFault {
    return this.put('cut', 'the cut of every connection', { hint: NO_CONNECTION, ...options });
  }

  /** For a check in which this is one step of many: with no connection open, there is no fault to arm. */
  cutIfConnected(): boolean {
    if (this.proxy.openConnections === 0) return false;
    this.cut();
    this.restore();
    return true;
  }

  /** The connections that are open carry nothing more, and never close. New ones work. */
  silence(): ArmedFault {
    const links = this.proxy.silence();
    const options = { lane: LANE, evidence: () => links, ...WHEN_IDLE };
    return this.during(this.scope.faults.arm('black-hole', 'the silence of every open connection', options));
  }

  /** Answers the sends with passing errors in place of acknowledgements, where the proxy can. */
  async refusingForNow(begin: () => AdapterSend[]): Promise<{ sends: AdapterSend[]; errors: string[] }> {
    const { proxy, scope } = this;
    if (!(proxy instanceof RefusingProxy)) return { sends: [], errors: [] };
    const text = 'a retriable error in place of each acknowledgement';
    const since = scope.log.position;
    let sends: AdapterSend[] = [];
    const given = await proxy.refusingForNow(() => Promise.all((sends = begin()).map(({ ended }) => ended)));
    // On Kafka every acknowledgement has one form. Elsewhere a script may answer as it likes, which a time-out does not show.
    const slipped = !(proxy instanceof KafkaProxy) && sends.some(({ outcome }) => outcome === 'resolved');
    const leftOutSince = slipped ? "the proxy does not know this adapter's acknowledgements" : undefined;
    const fault = scope.faults.arm('fail-send', text, { lane: LANE, hint: NO_PUBLISH, leftOutSince });
    fault.strike(given.length);
    if (fault.struck)
      scope.log.fault(LANE, `${text} ends`, { since, repeats: given.length, ofOneSend: true });
    return { sends, errors: [...new Set(given)] };
  }

  /** Where the proxy answers logins, and the adapter has shown that it logs in. */
  refuseLogins(): void {
    const { proxy, scope } = this;
    if (!(proxy instanceof KafkaProxy) || proxy.logins.accepted === 0) return;
    const text = 'the refusal of a login';
    scope.faults.arm('circumstance', text, { evidence: () => proxy.logins.refused });
    proxy.refuseLogins();
  }

  /** Each reply that was withheld accounts for a repeat of the sends that were open, as each fault does. */
  restore(): void {
    const { spell, proxy } = this;
    proxy.restore();
    if (!spell) return;
    [this.spell, this.calmSince] = [undefined, performance.now()];
    const reach = { since: spell.since, repeats: proxy.withheld - spell.withheld, ofOneSend: true };
    if (spell.faults.some(({ struck }) => struck)) this.scope.log.fault(LANE, 'the fault ends', reach);
  }

  private put(kind: Fault['kind'], text: string, options: FaultOptions & { trigger?: Trigger }): WireFault {
    this.calmSince = Infinity;
    return this.during(impose(this.scope, this.proxy, kind, text, { lane: LANE, ...options }));
  }

  private during<T extends ArmedFault>(fault: T): T {
    this.spell ??= { faults: [], since: this.scope.log.position, withheld: this.proxy.withheld };
    this.spell.faults.push(fault);
    return fault;
  }
}
