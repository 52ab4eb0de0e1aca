import type { Readable } from 'node:stream';
import split from 'split2';
import { logExcerpt, withoutRoutine } from '../../reports/log-excerpt';
import { DRIVER_LIMITS } from './limits';

export interface LogLine {
  readonly stream: 'stdout' | 'stderr';
  readonly text: string;
}

/** A process's stdout and stderr as lines, within the limits. */
export class ProcessLog {
  lines: LogLine[] = [];
  /** Resolves when both streams have ended and their last lines are in. */
  readonly ended: Promise<unknown>;
  private bytes = 0;
  private overflowed = false;

  constructor(
    streams: Record<LogLine['stream'], Readable>,
    private readonly onOverflow: (limit: string) => void,
  ) {
    const { stdout, stderr } = streams;
    this.ended = Promise.all([this.capture('stdout', stdout), this.capture('stderr', stderr)]);
  }

  /** Forgets the lines so far, and starts the limits afresh. */
  clear(): void {
    this.lines = [];
    this.bytes = 0;
  }

  /** The lines that may explain a failure. */
  tail(): string {
    return logExcerpt(withoutRoutine(this.lines.map(({ text }) => text)));
  }

  /** With the routine lines, which show how far a start got. */
  end(): string {
    return logExcerpt(this.lines.map(({ text }) => text));
  }

  private capture(stream: LogLine['stream'], source: Readable): Promise<void> {
    source.on('data', (chunk: Buffer) => {
      this.bytes += chunk.length;
      if (this.bytes > DRIVER_LIMITS.logBytes) this.overflow(`${DRIVER_LIMITS.logBytes} bytes of log`);
    });
    const lines = source.pipe(split('\n', { maxLength: DRIVER_LIMITS.lineCharacters }));
    lines.on('error', () => this.overflow(`${DRIVER_LIMITS.lineCharacters} characters in one log line`));
    lines.on('data', (text: string) => {
      if (this.lines.length >= DRIVER_LIMITS.logLines) this.overflow(`${DRIVER_LIMITS.logLines} log lines`);
      if (!this.overflowed) this.lines.push({ stream, text: text.trimEnd() });
    });
    return new Promise((resolve) => lines.once('close', resolve));
  }

  private overflow(limit: string): void {
    if (this.overflowed) return;
    this.overflowed = true;
    this.onOverflow(limit);
  }
}
