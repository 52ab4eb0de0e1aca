import type { CheckResult, Claim, SubjectInfo } from '../model';
import { logText, oneLine, plainText } from '../plain-text';
import type { RunListener } from '../run-listener';
import { duration, gist, statusWord, subjectName } from '../wording';
import { isLive, paletteFor, type Palette, type Screen } from './screen';

const ERASE_LINE = '\r\x1b[2K';

/** One line for each check as it ends. A terminal also gets a last line that shows what is under way. */
export class Progress implements RunListener {
  /** Each planned check as it stands now, for a run that is cut short. */
  results: CheckResult[] = [];
  private readonly palette: Palette;
  private readonly running = new Set<string>();
  private readonly startedAt = performance.now();
  private ticker?: NodeJS.Timeout;
  private ended = 0;
  private activity = 'starting';

  constructor(
    private readonly screen: Screen,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    this.palette = paletteFor(screen, env);
  }

  planned(checks: readonly CheckResult[]): void {
    this.results = [...checks];
    if (isLive(this.screen, this.env)) this.ticker = setInterval(() => this.draw(), 250).unref();
  }

  subjectStarted(subject: SubjectInfo): void {
    this.activity = `starting ${subject.name}`;
    this.print(this.palette.bold(logText(`Checking ${subjectName(subject)}`)));
  }

  checkStarted(id: string): void {
    this.running.add(id);
    this.activity = 'cleaning up';
    this.draw();
  }

  checkEnded(result: CheckResult): void {
    const { id, status, durationMs } = result;
    this.results = this.results.map((earlier) => (earlier.id === id ? result : earlier));
    this.running.delete(id);
    this.ended++;
    const note = status === 'passed' ? oneLine(plainText(gist(result)), 200) : '';
    const aside = [status === 'not-run' ? '' : `(${duration(durationMs)})`, logText(note)].join(' ').trim();
    const word = this.palette[status](statusWord(status).padEnd(7));
    this.print(`  ${word} ${logText(id)}${aside && ` ${this.palette.dim(aside)}`}`);
  }

  checkLeftOut({ id, text }: Claim): void {
    this.running.delete(id);
    this.ended++;
    this.print(this.palette.dim(`  -       ${logText(oneLine(plainText(text), 300))}`));
  }

  baselineUpdated(file: string, changes: readonly string[]): void {
    const title = changes.length
      ? `Updated ${file}. Review each entry and give its reason:`
      : 'The baseline needs no change.';
    this.print(logText(['', title, ...changes.map((change) => `  ${change}`)].join('\n')));
  }

  /** Removes the live line for good. */
  stop(): void {
    if (this.ticker) this.screen.write(ERASE_LINE);
    clearInterval(this.ticker);
    this.ticker = undefined;
  }

  private print(line: string): void {
    this.screen.write(`${this.ticker ? ERASE_LINE : ''}${line}\n`);
    this.draw();
  }

  private draw(): void {
    if (!this.ticker) return;
    const seconds = Math.floor((performance.now() - this.startedAt) / 1000);
    const text = `${this.ended}/${this.results.length}, ${seconds} s: ${[...this.running].join(', ') || this.activity}`;
    // A terminal that does not know its size says 0.
    const { columns = 0 } = this.screen;
    const width = columns > 1 ? columns - 1 : 79;
    this.screen.write(ERASE_LINE + this.palette.dim(oneLine(plainText(text), width)));
  }
}
