import type { Values } from '../driver/placeholders';
import type { FaultProxy } from '../faults/fault-proxy';
import { OutputTail } from '../services/local/output-tail';
import type { Running } from '../support/process-group';
import { runningMs } from '../support/running-time';
import { Launcher, type Program } from './launcher';
import { ProcessFaults } from './process-faults';
import type { Scope } from './scope';

const RESTART_DELAY_MS = 250;
const MOST_OUTPUT = 8_000_000;

/** How a subject that runs by itself is started and stopped. */
export interface Launch extends Program {
  readonly stopSignal: NodeJS.Signals;
  readonly directory: string;
}

/** One process of a subject at a time, which can be paused, stopped, killed and started again. */
export class Instance {
  /** How it ended, each time that nobody had asked it to. */
  readonly crashes: string[] = [];
  /** Restarts it after a crash, as a service manager would. */
  supervised = false;
  readonly output = new OutputTail();
  /** All of its output, up to a limit. */
  said = '';
  /** Applies from the next start. */
  extraEnv: Values = {};
  startedAt = -Infinity;
  /** Lets it go on, while it is paused. */
  resume?: () => void;
  protected readonly launcher: Launcher;
  private process?: Running;
  private restart?: NodeJS.Timeout;

  constructor(
    private readonly launch: Launch,
    values: Values,
    readonly lane: string,
    private readonly scope: Scope,
    proxies?: readonly FaultProxy[],
  ) {
    this.launcher = new Launcher(launch, values, scope, proxies);
    if (launch.image) scope.defer(() => this.dispose().finally(() => this.launcher.close()));
  }

  get running(): boolean {
    return this.process !== undefined;
  }

  /** Does nothing while it runs. */
  start(): void {
    clearTimeout(this.restart);
    if (this.process) return;
    const process = this.launcher.start(this.extraEnv);
    this.process = process;
    this.output.follow(process.stdout, process.stderr);
    for (const stream of [process.stdout, process.stderr])
      stream.on(
        'data',
        (text: string) => (this.said += text.slice(0, Math.max(0, MOST_OUTPUT - this.said.length))),
      );
    this.startedAt = runningMs();
    // It may send again what its predecessor had not recorded.
    this.scope.log.fault(this.lane, 'starts');
    void process.ended.then(async (ending) => {
      if (this.process !== process) return;
      this.process = undefined;
      this.crashes.push(ending);
      this.scope.log.fault(this.lane, ending);
      if (this.supervised) this.restart = setTimeout(() => this.start(), RESTART_DELAY_MS);
      await process.kill();
    });
  }

  /** Returns a function that lets it go on, or nothing where it was not running. */
  pause(): (() => void) | undefined {
    const resume = new ProcessFaults(this.scope, this.lane, this.process).pause();
    const goOn = (): void => {
      this.resume = undefined;
      resume?.();
    };
    return (this.resume = resume && goOn);
  }

  kill(): Promise<boolean> {
    return new ProcessFaults(this.scope, this.lane, this.release()).kill();
  }

  /** Sends the stop signal. Tells how the process ended, or nothing when it had to be killed. */
  stop(graceMs: number): Promise<string | undefined> {
    return new ProcessFaults(this.scope, this.lane, this.release()).stop(this.launch.stopSignal, graceMs);
  }

  /** Ends it. That is no fault: the check is over, or an operator steps in. */
  async dispose(): Promise<void> {
    await this.release()?.kill();
  }

  private release(): Running | undefined {
    clearTimeout(this.restart);
    const { process } = this;
    this.process = this.resume = undefined;
    return process;
  }
}
