import { finished } from 'node:stream/promises';
import { environment, fill, type Values } from '../driver/placeholders';
import { startFenced } from '../fence/fence';
import { OutputTail } from '../services/local/output-tail';
import type { ProcessGroup } from '../support/process-group';
import { resolvesWithin } from '../support/waiting';
import type { ArmedFault, FaultLedger } from './fault-ledger';

const RESTART_DELAY_MS = 250;

/** How a subject that runs by itself is started and stopped. */
export interface Launch {
  readonly command: readonly string[];
  readonly env: Values;
  readonly stopSignal: NodeJS.Signals;
  readonly directory: string;
}

/** Hears what happens to an instance, as in "is killed". */
export interface InstanceNotes {
  note(text: string): void;
  /** The returned function is told how it ended. */
  lasting(text: string): (ending: string) => void;
}

/** One process of a subject at a time, which can be paused, stopped, killed and started again. */
export class Instance {
  /** How it ended, each time that nobody had asked it to. */
  readonly crashes: string[] = [];
  /** Restarts it after a crash, as a service manager would. */
  supervised = false;
  readonly output = new OutputTail();
  /** Is given the output as it comes. */
  onOutput?: (text: string) => void;
  /** Applies from the next start. */
  extraEnv: Values = {};
  private process?: ProcessGroup;
  private restart?: NodeJS.Timeout;

  constructor(
    private readonly launch: Launch,
    private readonly values: Values,
    private readonly notes: InstanceNotes,
    private readonly faults: FaultLedger,
  ) {}

  get running(): boolean {
    return this.process !== undefined;
  }

  /** Does nothing while it runs. */
  start(): void {
    clearTimeout(this.restart);
    if (this.process) return;
    const { command, env, directory } = this.launch;
    const process = startFenced(
      command.map((word) => fill(word, this.values)),
      { cwd: directory, env: { ...environment(this.values, env), ...this.extraEnv } },
    );
    this.process = process;
    this.output.follow(process.stdout, process.stderr);
    for (const stream of [process.stdout, process.stderr])
      stream.on('data', (text: string) => this.onOutput?.(text));
    this.notes.note('starts');
    void process.ended.then(async (ending) => {
      if (this.process !== process) return;
      this.process = undefined;
      this.crashes.push(ending);
      this.notes.note(ending);
      if (this.supervised) this.restart = setTimeout(() => this.start(), RESTART_DELAY_MS);
      await process.kill();
    });
  }

  /** Returns a function that lets it go on. */
  pause(): () => void {
    const { process } = this;
    const ending = this.notes.lasting('is paused');
    this.arm('pause').strike(Number(process?.signal('SIGSTOP') ?? 0));
    return () => {
      ending('resumes');
      process?.signal('SIGCONT');
    };
  }

  async kill(): Promise<void> {
    const process = this.release('is killed');
    await process?.kill();
    this.arm('kill').strike(Number(process?.ending === 'was ended by SIGKILL'));
  }

  /** Sends the stop signal. Tells how the process ended, or nothing when it had to be killed. */
  async stop(graceMs: number): Promise<string | undefined> {
    const { stopSignal } = this.launch;
    const process = this.release(`is sent ${stopSignal}`);
    this.arm('stop').strike(Number(process?.signal(stopSignal) ?? 0));
    if (!process) return undefined;
    // A wrapper such as `npm start` may end before the subject does. The output ends with the last of them.
    await resolvesWithin(graceMs, Promise.allSettled([process.ended, finished(process.stdout)]));
    const { ending } = process;
    await process.kill();
    return ending;
  }

  /** Ends it for good. That is no fault: the check is over, or an operator steps in. */
  async dispose(): Promise<void> {
    await this.release('is ended')?.kill();
  }

  /** One that has just exited by itself is out of reach for a moment, so one strike of a kind is enough. */
  private arm(kind: 'kill' | 'stop' | 'pause'): ArmedFault {
    return this.faults.arm(kind, `the ${kind} of an instance`, {
      group: `${kind} an instance`,
      hint: 'It was not running.',
    });
  }

  private release(text: string): ProcessGroup | undefined {
    clearTimeout(this.restart);
    const { process } = this;
    this.process = undefined;
    if (process) this.notes.note(text);
    return process;
  }
}
