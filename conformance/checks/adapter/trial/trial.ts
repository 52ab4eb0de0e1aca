import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { addressOf, type Destination, type DestinationKind } from '../../../brokers/broker';
import type { AdapterSettings } from '../../../driver/adapter/adapter-contract';
import { AdapterProcess } from '../../../driver/adapter/adapter-process';
import { FaultProxy } from '../../../faults/fault-proxy';
import { Mismatch, NotRun } from '../../../harness/check';
import { freshDestination } from '../../../harness/destinations';
import { NodeFaults } from '../../../harness/node-faults';
import type { Scope } from '../../../harness/scope';
import { runningMs } from '../../../support/running-time';
import { MARKER_PREFIX, type MessageParts, type TestMessage } from './messages';
import { SendLog, type LoggedSend } from './send-log';
import { Sender } from './sender';
import type { Venue } from './venue';
import { Target } from './target';
import { Wire } from './wire';

/** `patient` is for checks in which no request should time out, even on a busy machine. */
export type Pace = 'patient' | 'brisk';

const PATIENCE = 5;
const LEAD_NOWHERE: readonly DestinationKind[] = ['unroutable', 'undeclared', 'forbidden'];
const START_ATTEMPTS = 3;
/** An acknowledged message is readable at once, but for the moment that a commit marker takes. */
const VISIBLE_WITHIN_MS = 3_000;

/** One check's own proxy, destinations and adapter processes. They end with its scope. */
export class Trial {
  readonly wire: Wire;
  readonly sent: SendLog;
  private readonly running = new Set<Sender>();
  private readonly targets: Target[] = [];
  private readonly missingSince = new Map<LoggedSend, number>();
  private nodes?: NodeFaults;

  static async begin(venue: Venue, scope: Scope): Promise<Trial> {
    const { broker, service } = venue;
    const address = addressOf(service.url, broker.defaultPort);
    return new Trial(venue, await (broker.startProxy?.(address) ?? FaultProxy.start(address)), scope);
  }

  private constructor(
    readonly venue: Venue,
    readonly proxy: FaultProxy,
    readonly scope: Scope,
  ) {
    this.wire = new Wire(scope, proxy, venue.broker.publishTrigger ?? MARKER_PREFIX);
    this.sent = new SendLog(scope);
    if (venue.cluster) this.wire.logProduceErrors();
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
    const destination = await freshDestination(this.venue, kind, partitions, { nameEnding });
    const target = new Target(destination, kind, this.scope);
    this.targets.push(target);
    if (LEAD_NOWHERE.includes(kind))
      target.wasMissing = !(await this.venue.client.exists?.(destination.topic));
    return destination;
  }

  /** What makes a message one that the broker turns down, on a new destination of that kind. */
  async refused(kind: DestinationKind = 'refusing'): Promise<MessageParts> {
    const { topic, oversizeBytes } = await this.destination(kind);
    if (kind !== 'size-limited') return kind === 'refusing' ? { topic, key: null } : { topic };
    if (!oversizeBytes) throw new NotRun("The broker's size-limited destination has no oversizeBytes.");
    // Random bytes, which no compression brings under the limit.
    return { topic, filling: randomBytes(oversizeBytes) };
  }

  async anyOpenDestination(): Promise<Destination> {
    return this.targets.find(({ kind }) => kind === 'open')?.destination ?? this.destination();
  }

  refuses(message: TestMessage): boolean {
    return this.targets.some((target) => target.refuses(message));
  }

  nodesUnder(topic: string): NodeFaults {
    if (!this.venue.cluster) throw new Error('This check does not run on the cluster.');
    return (this.nodes = new NodeFaults(this.venue.cluster, this.scope, () => topic));
  }

  /** A new adapter process that has not been started. */
  async launch(pace: Pace, overrides?: Partial<AdapterSettings>): Promise<Sender> {
    const { launch, credentials } = this.venue;
    const { host, port } = this.proxy;
    const timeoutMs = this.venue.timeoutMs * (pace === 'patient' ? PATIENCE : 1);
    const settings = { host, port, timeoutMs, credentials, ...overrides };
    const sender = new Sender(await AdapterProcess.launch(launch), settings, this);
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

  /** Gives the adapter time to do what it must not, between two proofs that it runs. `what` completes "watched … for". */
  async dwell(what: string, sooner?: Promise<unknown>, timeouts = 0.5): Promise<void> {
    const turn = (): Promise<unknown> => Promise.all([...this.running].map((sender) => sender.takeTurn()));
    await turn();
    if (!(await this.scope.watch(what, timeouts * this.venue.timeoutMs, sooner))) await turn();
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

  /** Only a whole cluster shows what it holds. */
  async heal(): Promise<void> {
    this.wire.restore();
    await this.nodes?.heal();
  }

  /** Finds the copies of the sends that have resolved, and ends the check if one has none. */
  async readBack(): Promise<void> {
    const waitedMs = await this.recount([]);
    if (this.sent.missing.length === 0) return;
    this.wire.restore();
    this.scope.log.deadline(waitedMs, true);
    this.scope.judge();
  }

  /**
   * Reads these destinations with the suite's own client, and any that owes a copy, until each resolved send has shown
   * or has had its time, which it returns. A send that resolves meanwhile gets that time too.
   */
  async recount(due: readonly Target[] = this.targets): Promise<number> {
    const { sent, targets, missingSince } = this;
    for (; ; due = []) {
      const [readAt, owing] = [runningMs(), new Set(sent.missing.map(({ message }) => message.topic))];
      const stale = targets.filter((one) => due.includes(one) || owing.has(one.destination.topic));
      await Promise.all(stale.map(async (one) => (one.records = [...(await one.destination.read())])));
      sent.match(targets.map(({ destination, records }) => [destination.topic, records]));
      for (const target of stale) target.countRefusals(sent.sends);
      for (const send of missingSince.keys()) if (send.copies.length > 0) missingSince.delete(send);
      for (const send of sent.missing) if (!missingSince.has(send)) missingSince.set(send, runningMs());
      if ([...missingSince.values()].every((at) => readAt - at > VISIBLE_WITHIN_MS)) break;
      await sleep(25);
    }
    sent.recount();
    return VISIBLE_WITHIN_MS;
  }
}
