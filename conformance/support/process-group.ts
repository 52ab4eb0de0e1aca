import { spawn, type ChildProcessByStdio } from 'node:child_process';
import type { Readable } from 'node:stream';
import { onExit } from 'signal-exit';
import { resolvesWithin } from './waiting';

export interface ProcessOptions {
  cwd?: string;
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  uid?: number;
  gid?: number;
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
  private readonly forgetOnExit = onExit(() => this.signal('SIGKILL'));
  private reaped = false;

  constructor([program = '', ...args]: readonly string[], options: ProcessOptions = {}) {
    this.child = spawn(program, args, {
      ...options,
      env: { ...process.env, ...options.env },
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    this.stdout = this.child.stdout;
    this.stderr = this.child.stderr;
    this.ended = new Promise<string>((resolve) => {
      const fix = program.includes(' ') ? '. If that holds arguments, give each its own string' : '';
      this.child.once('error', (error) => resolve(`could not be started (${error.message}${fix})`));
      this.child.once('exit', (code, signal) => {
        resolve(signal ? `was ended by ${signal}` : `exited with code ${String(code)}`);
      });
    }).then((ending) => (this.ending = ending));
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  signal(signal: NodeJS.Signals): void {
    // Once the group is gone, its id may belong to someone else.
    if (this.child.pid === undefined || this.reaped) return;
    try {
      process.kill(-this.child.pid, signal);
    } catch {
      this.reaped = true;
    }
  }

  /** Ends the whole group at once. */
  async kill(): Promise<void> {
    this.signal('SIGKILL');
    this.reaped = true;
    this.forgetOnExit();
    await this.ended;
  }

  /** Asks the group to stop, and ends whatever is left after the grace period. */
  async stop(graceMs: number, signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    this.signal(signal);
    await resolvesWithin(graceMs, this.ended);
    await this.kill();
  }
}
