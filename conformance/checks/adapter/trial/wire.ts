import type { Fault, FaultProxy, Trigger } from '../../../faults/fault-proxy';
import { KafkaProxy } from '../../../faults/kafka/kafka-proxy';
import { RefusingProxy } from '../../../faults/refusing-proxy';
import type { ArmedFault, FaultOptions } from '../../../harness/fault-ledger';
import type { Scope } from '../../../harness/scope';
import { impose, type WireFault } from '../../../harness/wire-faults';

const AT_PUBLISH = {
  'hold-replies': 'the holding of replies',
  'drop-replies': 'the loss of replies',
  'black-hole': 'the loss of all traffic',
};
const NO_PUBLISH = 'The proxy saw no publish to act on: the adapter gave up before it, or sent it elsewhere.';
const NO_CONNECTION = 'The adapter had no connection through the proxy, and tried to open none.';

/** For a fault on an idle connection. An adapter may well connect for each send. */
export const WHEN_IDLE = { leftOutSince: 'the adapter keeps no idle connection' };

/** Every fault that a check can put between an adapter and its broker. Each goes in the ledger. */
export class Wire {
  /** On a cluster, the code of each send that a node failed, or undefined where it closed the connection. */
  readonly produceErrors: (number | undefined)[] = [];
  private readonly imposed: WireFault[] = [];
  private silenced = 0;

  constructor(
    private readonly scope: Scope,
    private readonly proxy: FaultProxy,
    private readonly publish: Trigger,
  ) {}

  /** How often an acknowledgement may have been kept from the adapter so far. Each is a reason to resend. */
  get disturbances(): number {
    const { proxy, imposed, silenced } = this;
    const refusals = proxy instanceof RefusingProxy ? proxy.refusals.length : 0;
    const connections = imposed.reduce((sum, { effect }) => sum + effect.connections, 0);
    return proxy.withheld + refusals + connections + silenced + this.produceErrors.length;
  }

  countProduceErrors(): void {
    if (this.proxy instanceof KafkaProxy)
      this.proxy.onFailedProduce = (code) => this.produceErrors.push(code);
  }

  /** Begins at the publish, so that a ping or a look-up before it cannot stand in for the acknowledgement. */
  impose(kind: keyof typeof AT_PUBLISH): WireFault {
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
    const text = 'the silence of every open connection';
    this.scope.record('proxy', 'fault', text);
    const links = this.proxy.silence();
    this.silenced += links;
    return this.scope.faults.arm('black-hole', text, { evidence: () => links, ...WHEN_IDLE });
  }

  /** Runs `work` with passing errors in place of acknowledgements, where the proxy can. Returns those it gave. */
  async refusingForNow(work: () => Promise<unknown>): Promise<string[]> {
    const { proxy, scope } = this;
    if (!(proxy instanceof RefusingProxy)) return [];
    const text = 'a retriable error in place of each acknowledgement';
    scope.record('proxy', 'fault', text);
    // On Kafka every acknowledgement has one form. Elsewhere a script may answer as it likes.
    const leftOutSince =
      proxy instanceof KafkaProxy ? undefined : "the proxy does not know this adapter's acknowledgements";
    const fault = scope.faults.arm('fail-send', text, { hint: NO_PUBLISH, leftOutSince });
    const given = await proxy.refusingForNow(work);
    fault.strike(given.length);
    return [...new Set(given)];
  }

  /** Where the proxy answers logins, and the adapter has shown that it logs in. */
  refuseLogins(): void {
    const { proxy, scope } = this;
    if (!(proxy instanceof KafkaProxy) || proxy.logins.accepted === 0) return;
    const text = 'the refusal of a login';
    scope.record('proxy', 'fault', text);
    scope.faults.arm('circumstance', text, { evidence: () => proxy.logins.refused });
    proxy.refuseLogins();
  }

  restore(): void {
    this.scope.record('proxy', 'fault', 'restore');
    this.proxy.restore();
  }

  private put(kind: Fault['kind'], text: string, options: FaultOptions & { trigger?: Trigger }): WireFault {
    this.scope.record('proxy', 'fault', text);
    const fault = impose(this.scope, this.proxy, kind, text, options);
    this.imposed.push(fault);
    return fault;
  }
}
