import { setTimeout as sleep } from 'node:timers/promises';
import { addressOf, type Destination, type DestinationKind } from '../../../brokers/broker';
import { FaultProxy, type Fault } from '../../../faults/fault-proxy';
import { RefusingProxy } from '../../../faults/refusing-proxy';
import { Mismatch, NotRun } from '../../../harness/check';
import type { Journal } from '../../../harness/journal';
import type { AdapterSettings } from '../../../driver/adapter/adapter-contract';
import { AdapterProcess } from '../../../driver/adapter/adapter-process';
import { freshDestination } from '../../../harness/destinations';
import { MARKER_PREFIX } from './messages';
import { Sender } from './sender';
import type { Stage } from './stage';

/** `patient` is for checks in which no request should time out, even on a busy machine. */
export type Pace = 'patient' | 'brisk';

const PATIENCE = 5;
const START_ATTEMPTS = 3;
const FAULT_TEXT = {
  holdReplies: 'hold the replies, from the next publish on',
  dropReplies: 'drop the replies, from the next publish on',
  blackHole: 'drop all traffic, from the next publish on',
};

/** One check's own proxy, destinations and adapter processes. */
export class Trial {
  private readonly senders: Sender[] = [];
  private readonly destinations: Destination[] = [];

  static async begin(stage: Stage, journal: Journal): Promise<Trial> {
    const { broker, service } = stage;
    const target = addressOf(service.url, broker.defaultPort);
    return new Trial(stage, await (broker.startProxy?.(target) ?? FaultProxy.start(target)), journal);
  }

  private constructor(
    readonly stage: Stage,
    readonly proxy: FaultProxy,
    private readonly journal: Journal,
  ) {}

  async destination(
    kind: DestinationKind = 'open',
    partitions?: number,
    nameEnding?: string,
  ): Promise<Destination> {
    const destination = await freshDestination(this.stage, kind, partitions, { nameEnding });
    this.destinations.push(destination);
    return destination;
  }

  /** A new adapter process that has not been started. */
  async launch(pace: Pace, overrides?: Partial<AdapterSettings>): Promise<Sender> {
    const { launch, timeoutMs, credentials } = this.stage;
    const { host, port } = this.proxy;
    const settings = {
      host,
      port,
      timeoutMs: timeoutMs * (pace === 'patient' ? PATIENCE : 1),
      credentials,
      ...overrides,
    };
    const sender = new Sender(await AdapterProcess.launch(launch), settings, this.journal);
    this.senders.push(sender);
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

  /** Begins at the publish, so that a ping or a look-up before it cannot stand in for the acknowledgement. */
  impose(fault: keyof typeof FAULT_TEXT): Readonly<Fault> {
    this.journal.record('proxy', 'fault', FAULT_TEXT[fault]);
    return this.proxy[fault](this.stage.broker.publishTrigger ?? MARKER_PREFIX);
  }

  cut(): Readonly<Fault> {
    this.journal.record('proxy', 'fault', 'cut every connection, and turn new ones away');
    return this.proxy.cut();
  }

  /** Runs `work` with passing errors in place of acknowledgements, where the proxy can. Returns those it gave. */
  async refusingForNow(work: () => Promise<unknown>): Promise<string[]> {
    const { proxy } = this;
    if (!(proxy instanceof RefusingProxy)) return [];
    this.journal.record('proxy', 'fault', 'turn each acknowledgement into a retriable error');
    proxy.refusesForNow = true;
    await work();
    proxy.refusesForNow = false;
    return [...new Set(proxy.refusals)];
  }

  restore(): void {
    this.journal.record('proxy', 'fault', 'restore');
    this.proxy.restore();
  }

  /** Gives the adapter time to do what it must not. No condition can stand in for that. */
  dwell(): Promise<void> {
    return sleep(this.stage.timeoutMs / 2);
  }

  /** Ends an adapter's process, after which its log is complete. */
  async retire(sender: Sender, graceMs = 0): Promise<boolean> {
    this.senders.splice(this.senders.indexOf(sender), 1);
    const exited = await sender.process.worker.close(graceMs);
    this.journal.logTail = sender.process.worker.log.tail();
    return exited;
  }

  /** A crash that no step happened to meet still fails the check. */
  async demandSurvivors(): Promise<void> {
    await Promise.all(this.senders.map((sender) => sender.process.ping()));
  }

  /** Traffic that the proxy could not read explains a failure better than the adapter does. */
  demandReadableTraffic(): void {
    const [problem] = this.proxy.problems;
    if (problem) throw new NotRun(`The fault proxy could not follow the adapter's traffic. ${problem}`);
  }

  async end(): Promise<void> {
    await Promise.all([...this.senders].map((sender) => this.retire(sender)));
    await this.proxy.close();
    await Promise.all(this.destinations.map((destination) => destination.remove()));
  }
}
