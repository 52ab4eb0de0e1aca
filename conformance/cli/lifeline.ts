import { constants } from 'node:os';
import { problemText } from '../runner/attempt';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const CLEAN_UP_MS = 5000;
/** npm passes Ctrl-C on to a child that the terminal has already signalled. */
const ECHO_MS = 1000;

/**
 * Keeps a run honest about how it ends. A signal or a stray error aborts it, so that it can clean up
 * and report. If the process exits first, `lastWords` still reports, and the exit code is never 0.
 */
export class Lifeline {
  private readonly controller = new AbortController();
  readonly signal: AbortSignal = this.controller.signal;
  /** Set when a signal ended the run. */
  exitCode?: number;
  private abortedAt = Infinity;
  private deadline?: NodeJS.Timeout;

  constructor(private readonly lastWords: (problem: string) => void) {
    for (const name of SIGNALS) process.on(name, this.onSignal);
    process.on('uncaughtException', this.onStrayError).on('exit', this.onExit);
  }

  release(): void {
    for (const name of SIGNALS) process.off(name, this.onSignal);
    process.off('uncaughtException', this.onStrayError).off('exit', this.onExit);
    clearTimeout(this.deadline);
  }

  private abort(problem: string): void {
    if (this.signal.aborted) return;
    this.abortedAt = performance.now();
    this.controller.abort(problem);
    this.deadline = setTimeout(() => this.exitNow(), CLEAN_UP_MS);
  }

  /** Exit hooks end every child process and remove temporary folders. */
  private exitNow(): never {
    process.exit(this.exitCode ?? 2);
  }

  private readonly onSignal = (name: NodeJS.Signals): void => {
    this.exitCode ??= 128 + constants.signals[name];
    if (performance.now() - this.abortedAt > ECHO_MS) this.exitNow();
    this.abort(`The run was interrupted by ${name}.`);
  };

  private readonly onStrayError = (error: unknown): void => this.abort(problemText(error, 'the run'));

  private readonly onExit = (): void => {
    process.exitCode = this.exitCode ?? 2;
    this.lastWords(
      this.signal.aborted ? String(this.signal.reason) : 'The process ended before the run did.',
    );
  };
}
