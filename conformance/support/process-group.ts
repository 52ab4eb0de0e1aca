import { spawn, type ChildProcessByStdio } from 'node:child_process';
import type { Readable } from 'node:stream';
import { onExit } from 'signal-exit';
import { deferred, resolvesWithin } from './waiting';
import { watchGroup } from './watchdog';

export interface ProcessOptions {
  cwd?: string;
  /** Added to this process's environment. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  uid?: number;
  gid?: number;
  /** What the group gets if this process is killed, a few seconds ahead of SIGKILL. */
  orphanSignal?: NodeJS.Signals;
}

export const endingOf = (code: number | null, signal?: string | null): string =>
  signal ? `was ended by ${signal}` : `exited with code ${String(code)}`;

export const notStarted = (program: string, cause: string): string =>
  `could not be started (${cause}${program.includes(' ') ? '. If that holds arguments, give each its own string' : ''})`;

/** A process group, or a container that is handled as one. */
export type Running = Pick<ProcessGroup, 'stdout' | 'stderr' | 'ended' | 'ending' | 'signal' | 'kill'>;

/** A command and everything that it starts. The group never outlives this process. */
export class ProcessGroup {
  readonly stdout: Readable;
  readonly stderr: Readable;
  protected readonly outcome = deferred<string>();
  /** Resolves, never rejects, with how the command ended: `exited with code 1`, say. */
  readonly ended = this.outcome.promise.then((ending) => (this.ending = ending));
  /** The same text, once the command has ended. */
  ending?: string;
  protected readonly child: ChildProcessByStdio<null, Readable, Readable>;
  private readonly forgetOnExit = onExit(() => this.killNow());
  protected readonly unwatch?: () => void;
  private reaped = false;

  /** A keeper gets only `keeperEnv`, and a channel on descriptor 3. */
  constructor(
    [program = '', ...args]: readonly string[],
    options: ProcessOptions = {},
    keeperEnv?: NodeJS.ProcessEnv,
  ) {
    this.child = spawn(program, args, {
      ...options,
      env: keeperEnv ?? { ...process.env, ...options.env },
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe', keeperEnv ? 'pipe' : 'ignore'],
    }) as typeof this.child;
    if (this.child.pid) this.unwatch = watchGroup(this.child.pid, options.orphanSignal ?? 'SIGKILL');
    this.stdout = this.child.stdout;
    this.stderr = this.child.stderr;
    this.child.once('error', (error) => this.childEnded(notStarted(program, error.message)));
    this.child.once('exit', (code, signal) => this.childEnded(endingOf(code, signal)));
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  /** Tells whether any of the group was there to get it. 0 finds out only that. */
  signal(signal: NodeJS.Signals | 0): boolean {
    // Once the group is gone, its id may belong to someone else.
    if (this.pid === undefined || this.reaped) return false;
    try {
      return process.kill(-this.pid, signal);
    } catch {
      this.markReaped();
      return false;
    }
  }

  /** Ends the whole group at once. */
  async kill(): Promise<void> {
    this.killNow();
    this.forgetOnExit();
    await this.ended;
  }

  /** Asks the group to stop, and ends whatever is left after the grace period. */
  async stop(graceMs: number, signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    this.signal(signal);
    await resolvesWithin(graceMs, this.ended);
    await this.kill();
  }

  protected childEnded(ending: string): void {
    this.signal(0);
    this.outcome.resolve(ending);
  }

  private killNow(): void {
    this.signal('SIGKILL');
    this.markReaped();
  }

  private markReaped(): void {
    this.reaped = true;
    this.unwatch?.();
  }
}
