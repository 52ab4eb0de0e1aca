import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { stripVTControlCharacters } from 'node:util';
import { resolvesWithin } from '../../support/waiting';

const KEPT_CHARACTERS = 6000;

/** Drains a program's output and keeps the end of it. */
export class OutputTail {
  private kept = '';
  private readonly endings: Promise<unknown>[] = [];

  follow(...streams: Readable[]): this {
    for (const stream of streams) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        this.kept = (this.kept + text).slice(-KEPT_CHARACTERS);
      });
      this.endings.push(finished(stream).catch(() => undefined));
    }
    return this;
  }

  get text(): string {
    return stripVTControlCharacters(this.kept).trim();
  }

  /** The text of a program that has ended, whose last output may still be on its way. */
  async final(): Promise<string> {
    await resolvesWithin(2000, Promise.all(this.endings));
    return this.text;
  }
}
