import type { Running } from '../support/process-group';
import { eventually } from '../support/waiting';
import type { ArmedFault } from './fault-ledger';
import type { Scope } from './scope';

/** What can befall a subject's process, in any suite. Each fault is booked by its effect. */
export class ProcessFaults {
  constructor(
    private readonly scope: Scope,
    readonly lane: string,
    private readonly process: Running | undefined,
  ) {}

  /** `end` is for an owner that must know that the end is no crash. Tells whether the process was there to be killed. */
  async kill(end: () => Promise<unknown> | undefined = () => this.process?.kill()): Promise<boolean> {
    const fault = this.arm('kill');
    const wasRunning = this.process?.ending === undefined;
    await end();
    fault.strike(Number(wasRunning && this.process?.ending === 'was ended by SIGKILL'));
    return fault.struck;
  }

  /** Returns a function that lets it go on, or nothing where there was no process to pause. */
  pause(): (() => void) | undefined {
    const fault = this.arm('pause');
    fault.strike(Number(this.process?.signal('SIGSTOP') ?? 0));
    if (!fault.struck) return undefined;
    return () => {
      fault.end();
      this.process?.signal('SIGCONT');
    };
  }

  /** Tells how the process ended, or nothing when it had to be killed. */
  async stop(signal: NodeJS.Signals, graceMs: number): Promise<string | undefined> {
    const { process } = this;
    this.arm('stop').strike(Number(process?.signal(signal) ?? 0));
    // A wrapper such as `sh` or `npm start` ends at once, whatever the subject behind it does.
    const stopped = await eventually(
      () => !process || (process.ending !== undefined && !process.signal(0)),
      graceMs,
    );
    await process?.kill();
    return stopped ? process?.ending : undefined;
  }

  /** One that has just exited by itself is out of reach for a moment, so one strike of a kind is enough. */
  private arm(kind: 'kill' | 'stop' | 'pause'): ArmedFault {
    const options = { lane: this.lane, group: `${kind} a process`, hint: 'It was not running.' };
    return this.scope.faults.arm(kind, `the ${kind} of a process`, options);
  }
}
