import { spawn, type ChildProcessByStdio } from 'node:child_process';
import type { Readable } from 'node:stream';
import { onExit } from 'signal-exit';
import { resolvesWithin } from './waiting';
import { watchGroup } from './watchdog';

export interface ProcessOptions {
  cwd?: string;
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  uid?: number;
  gid?: number;
  /** What the group gets if this process is killed, a few seconds ahead of SIGKILL. */
  orphanSignal?: NodeJS.Signals;
}

/** A command and everything that it starts. The group never outlives this process. */
export class ProcessGroup {
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Resolves, never rejects, with how the command ended: `exited with code 1`, say. */
  readonly ended: Promise<string>;
  /** The same text, once the command has ended. */
  ending?: string;
  private readonly child: ChildProcessByStdio<null, Readable, Readable>;
  private readonly forgetOnExit = onExit(() => this.killNow());
  private readonly unwatch?: () => void;
  private reaped = false;

  constructor([program = '', ...args]: readonly string[], options: ProcessOptions = {}) {
    this.child = spawn(program, args, {
      ...options,
      env: { ...process.env, ...options.env },
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    if (this.child.pid) this.unwatch = watchGroup(this.child.pid, options.orphanSignal ?? 'SIGKILL');
    this.stdout = this.child.stdout;
    this.stderr = this.child.stderr;
    this.ended = new Promise<string>((resolve) => {
      const fix = program.includes(' ') ? '. If that holds arguments, give each its own string' : '';
      this.child.once('error', (error) => resolve(`could not be started (${error.message}${fix})`));
      this.child.once('exit', (code, signal) => {
        this.signal(0);
        resolve(signal ? `was ended by ${signal}` : `exited with code ${String(code)}`);
      });
    }).then((ending) => (this.ending = ending));
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  /** Tells whether any of the group was there to get it. 0 finds out only that. */
  signal(signal: NodeJS.Signals | 0): boolean {
    // Once the group is gone, its id may belong to someone else.
    if (this.child.pid === undefined || this.reaped) return false;
    try {
      return process.kill(-this.child.pid, signal);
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

  private killNow(): void {
    this.signal('SIGKILL');
    this.markReaped();
  }

  private markReaped(): void {
    this.reaped = true;
    this.unwatch?.();
  }
}
