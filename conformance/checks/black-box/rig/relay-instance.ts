import { finished } from 'node:stream/promises';
import type { FaultProxy } from '../../../faults/fault-proxy';
import type { PostgresProxy } from '../../../faults/postgres/postgres-proxy';
import type { ArmedFault, FaultLedger } from '../../../harness/fault-ledger';
import { OutputTail } from '../../../services/local/output-tail';
import { ProcessGroup } from '../../../support/process-group';
import { resolvesWithin } from '../../../support/waiting';
import { environment, fill, type Values } from '../config/placeholders';
import type { Settings } from '../config/settings';
import type { Recorder } from './recorder';

const RESTART_DELAY_MS = 250;

/** One relay process at a time, with its own ways to the database and to the destination. */
export class RelayInstance {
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
    readonly number: number,
    readonly proxies: { readonly database: PostgresProxy; readonly destination: FaultProxy },
    private readonly values: Values,
    private readonly settings: Settings,
    private readonly recorder: Recorder,
    private readonly faults: FaultLedger,
  ) {}

  get running(): boolean {
    return this.process !== undefined;
  }

  /** Does nothing while it runs. */
  start(): void {
    clearTimeout(this.restart);
    if (this.process) return;
    const { relay, project } = this.settings;
    const process = new ProcessGroup(
      relay.command.map((word) => fill(word, this.values)),
      { cwd: project.directory, env: { ...environment(this.values, relay.env), ...this.extraEnv } },
    );
    this.process = process;
    this.output.follow(process.stdout, process.stderr);
    for (const stream of [process.stdout, process.stderr])
      stream.on('data', (text: string) => this.onOutput?.(text));
    this.note('starts');
    void process.ended.then(async (ending) => {
      if (this.process !== process) return;
      this.process = undefined;
      this.crashes.push(ending);
      this.note(ending);
      if (this.supervised) this.restart = setTimeout(() => this.start(), RESTART_DELAY_MS);
      await process.kill();
    });
  }

  /** Returns a function that lets it go on. */
  pause(): () => void {
    const { process } = this;
    const ending = this.recorder.lasting(`relay ${this.number}`, 'is paused');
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

  /** Sends the stop signal. Tells how the relay ended, or nothing when it had to be killed. */
  async stop(graceMs: number): Promise<string | undefined> {
    const { stopSignal } = this.settings.relay;
    const process = this.release(`is sent ${stopSignal}`);
    this.arm('stop').strike(Number(process?.signal(stopSignal) ?? 0));
    if (!process) return undefined;
    // A wrapper such as `npm start` may end before the relay does. The output ends with the last of them.
    await resolvesWithin(graceMs, Promise.allSettled([process.ended, finished(process.stdout)]));
    const { ending } = process;
    await process.kill();
    return ending;
  }

  /** Ends it for good. That is no fault: the check is over, or an operator steps in. */
  async dispose(): Promise<void> {
    await this.release('is ended')?.kill();
  }

  /** A relay that has just exited by itself is out of reach for a moment, so one strike of a kind is enough. */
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
    if (process) this.note(text);
    return process;
  }

  private note(text: string): void {
    this.recorder.fault(`relay ${this.number}`, text);
  }
}
