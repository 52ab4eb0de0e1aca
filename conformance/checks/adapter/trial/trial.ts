import { addressOf, type Destination, type DestinationKind } from '../../../brokers/broker';
import type { AdapterSettings } from '../../../driver/adapter/adapter-contract';
import { AdapterProcess } from '../../../driver/adapter/adapter-process';
import { FaultProxy } from '../../../faults/fault-proxy';
import { Mismatch, NotRun } from '../../../harness/check';
import { NodeFaults } from '../../../harness/node-faults';
import type { Scope } from '../../../harness/scope';
import type { Account } from './audit';
import { MARKER_PREFIX } from './messages';
import { readUntilStored } from './read-back';
import { Sender, type AdapterSend } from './sender';
import type { Stage } from './stage';
import { Target } from './target';
import { Wire } from './wire';

/** `patient` is for checks in which no request should time out, even on a busy machine. */
export type Pace = 'patient' | 'brisk';

const PATIENCE = 5;
const START_ATTEMPTS = 3;

/** One check's own proxy, destinations and adapter processes. They end with its scope. */
export class Trial {
  readonly wire: Wire;
  private readonly senders: Sender[] = [];
  private readonly running = new Set<Sender>();
  private readonly targets: Target[] = [];
  private firstOpen?: Destination;

  static async begin(stage: Stage, scope: Scope): Promise<Trial> {
    const { broker, service } = stage;
    const address = addressOf(service.url, broker.defaultPort);
    return new Trial(stage, await (broker.startProxy?.(address) ?? FaultProxy.start(address)), scope);
  }

  private constructor(
    readonly stage: Stage,
    readonly proxy: FaultProxy,
    readonly scope: Scope,
  ) {
    this.wire = new Wire(scope, proxy, stage.broker.publishTrigger ?? MARKER_PREFIX);
    if (stage.cluster) this.wire.countProduceErrors();
    // Destinations go last, since a running adapter might create one again.
    scope.defer(() => Promise.all(this.targets.map(({ destination }) => destination.remove())));
    scope.defer(() => proxy.close());
    scope.defer(() => Promise.all([...this.running].map((sender) => this.retire(sender))));
  }

  get openAdapters(): Sender[] {
    return [...this.running].filter(({ isOpen }) => isOpen);
  }

  async destination(
    kind: DestinationKind = 'open',
    partitions?: number,
    nameEnding?: string,
  ): Promise<Destination> {
    const target = await Target.create(this.stage, this.scope, kind, partitions, nameEnding);
    this.targets.push(target);
    if (kind === 'open') this.firstOpen ??= target.destination;
    return target.destination;
  }

  async anyOpenDestination(): Promise<Destination> {
    return this.firstOpen ?? this.destination();
  }

  nodesUnder(topic: string): NodeFaults {
    if (!this.stage.cluster) throw new Error('This check does not run on the cluster.');
    return new NodeFaults(this.stage.cluster, this.scope, topic);
  }

  /** A new adapter process that has not been started. */
  async launch(pace: Pace, overrides?: Partial<AdapterSettings>): Promise<Sender> {
    const { launch, timeoutMs, credentials, carries } = this.stage;
    const { host, port } = this.proxy;
    const settings = {
      host,
      port,
      timeoutMs: timeoutMs * (pace === 'patient' ? PATIENCE : 1),
      credentials,
      ...overrides,
    };
    const surroundings = { journal: this.scope, wire: this.wire, carries };
    const sender = new Sender(await AdapterProcess.launch(launch), settings, surroundings);
    this.senders.push(sender);
    this.running.add(sender);
    return sender;
  }

  /** A started adapter. A busy machine can make a start time out, so it is tried again in a new process. */
  async adapter(pace: Pace): Promise<Sender> {
    for (let attempt = 1; ; attempt++) {
      const sender = await this.launch(pace);
      const error = await sender.start();
      if (error === undefined) return sender;
      if (attempt === START_ATTEMPTS)
        throw new Mismatch({ expected: 'the adapter to start on a healthy broker', observed: error });
      await this.retire(sender);
    }
  }

  /** Gives the adapter time to do what it must not. `what` completes "watched … for". */
  async dwell(what: string, sooner?: Promise<unknown>): Promise<void> {
    await this.scope.watch(what, this.stage.timeoutMs / 2, sooner);
  }

  /** Ends an adapter's process, after which its log is complete. */
  async retire(sender: Sender, graceMs = 0): Promise<boolean> {
    this.running.delete(sender);
    const exited = await sender.process.worker.close(graceMs);
    this.scope.logTail = sender.process.worker.log.tail();
    return exited;
  }

  /** A crash that no step happened to meet still fails the check. */
  async demandSurvivors(): Promise<void> {
    await Promise.all([...this.running].map((sender) => sender.process.ping()));
  }

  /** Traffic that the proxy could not read explains a failure better than the adapter does. */
  demandReadableTraffic(): void {
    const [problem] = this.proxy.problems;
    if (problem) throw new NotRun(`The fault proxy could not follow the adapter's traffic. ${problem}`);
  }

  /** Reads every destination at the end, which also shows whether its refusal struck. */
  settleAccounts(): Promise<Account[]> {
    const all = this.senders.flatMap(({ sends }) => sends);
    const refused = all.filter((send) => this.targets.some((target) => target.refuses(send)));
    // A client may repeat a whole batch for the sake of one refused message, as often as it likes.
    const copiesAllowed = (send: AdapterSend): number =>
      refused.some((other) => send.span.overlaps(other.span)) ? Infinity : 1 + send.span.reasonsToResend;
    return Promise.all(
      this.targets.map(async (target) => {
        const sends = all.filter(({ message }) => message.topic === target.destination.topic);
        const resolved = sends.filter(({ outcome }) => outcome === 'resolved');
        const records = await readUntilStored(target.destination, resolved);
        target.countRefusals(sends, records);
        return { records, sends, resolved, copiesAllowed };
      }),
    );
  }
}
