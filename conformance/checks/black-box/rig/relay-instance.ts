import { finished } from 'node:stream/promises';
import type { FaultProxy } from '../../../faults/fault-proxy';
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
    readonly proxies: { readonly database: FaultProxy; readonly destination: FaultProxy },
    private readonly values: Values,
    private readonly settings: Settings,
    private readonly recorder: Recorder,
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

  pause(): void {
    this.note('is paused');
    this.process?.signal('SIGSTOP');
  }

  resume(): void {
    this.note('resumes');
    this.process?.signal('SIGCONT');
  }

  async kill(): Promise<void> {
    await this.release('is killed')?.kill();
  }

  /** Sends the stop signal. Tells how the relay ended, or nothing when it had to be killed. */
  async stop(graceMs: number): Promise<string | undefined> {
    const { stopSignal } = this.settings.relay;
    const process = this.release(`is sent ${stopSignal}`);
    if (!process) return undefined;
    process.signal(stopSignal);
    // A wrapper such as `npm start` may end before the relay does. The output ends with the last of them.
    await resolvesWithin(graceMs, Promise.allSettled([process.ended, finished(process.stdout)]));
    const { ending } = process;
    await process.kill();
    return ending;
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
