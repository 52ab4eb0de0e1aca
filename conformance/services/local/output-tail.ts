import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { stripVTControlCharacters } from 'node:util';
import { ERROR_LINE, logExcerpt } from '../../../reports/log-excerpt';
import { resolvesWithin } from '../../support/waiting';

const KEPT_CHARACTERS = 50_000;

/** Drains a program's output and keeps its first error and its end. */
export class OutputTail {
  private kept = '';
  private readonly endings: Promise<unknown>[] = [];

  follow(...streams: Readable[]): this {
    for (const stream of streams) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        this.kept += text;
        if (this.kept.length > 3 * KEPT_CHARACTERS) this.shorten();
      });
      this.endings.push(finished(stream).catch(() => undefined));
    }
    return this;
  }

  get text(): string {
    return logExcerpt(stripVTControlCharacters(this.kept).trim().split(/\r?\n/));
  }

  /** The text of a program that has ended, whose last output may still be on its way. */
  async final(): Promise<string> {
    await resolvesWithin(2000, Promise.all(this.endings));
    return this.text;
  }

  private shorten(): void {
    const whole = stripVTControlCharacters(this.kept);
    const error = whole.search(ERROR_LINE);
    const rest = error < 0 ? whole.slice(-KEPT_CHARACTERS) : whole.slice(whole.lastIndexOf('\n', error) + 1);
    const isLong = rest.length > 2 * KEPT_CHARACTERS;
    this.kept = isLong ? `${rest.slice(0, KEPT_CHARACTERS)}\n…\n${rest.slice(-KEPT_CHARACTERS)}` : rest;
  }
}
