import { ContractRefusal, type RefusalCode } from '../refusal';
import { Decimal } from './decimal';
import type { LimitName, Limits } from './limits';
import { formatPath, type Segment } from './path';

/** A place in a JSON document, and the limits that the writer and the parser share. */
export class Cursor {
  protected readonly path: Segment[] = [];

  constructor(protected readonly limits: Limits) {}

  protected refusal(code: RefusalCode, problem: string): ContractRefusal {
    return new ContractRefusal(code, formatPath(this.path), problem);
  }

  protected exceeded(limit: LimitName): ContractRefusal {
    return this.refusal('LIMIT_EXCEEDED', `exceeds the ${limit} limit of ${this.limits[limit]}`);
  }

  protected checkDepth(): void {
    if (this.path.length >= this.limits.depth) throw this.exceeded('depth');
  }

  /** A UTF-16 unit is at least half a character and at most three bytes, which settles most strings uncounted. */
  protected checkStringSize(text: string): void {
    const { stringCharacters, stringBytes } = this.limits;
    if (text.length > stringCharacters) {
      if (text.length > 2 * stringCharacters || countCodePoints(text) > stringCharacters) {
        throw this.exceeded('stringCharacters');
      }
    }
    if (3 * text.length > stringBytes && Buffer.byteLength(text) > stringBytes)
      throw this.exceeded('stringBytes');
  }

  protected checkWellFormed(text: string): void {
    if (!text.isWellFormed()) throw this.refusal('LONE_SURROGATE', 'holds a lone surrogate');
  }

  protected checkNumberSize(text: string): void {
    const { numberCharacters, numberExponent } = this.limits;
    if (text.length > numberCharacters) throw this.exceeded('numberCharacters');
    const mayBeExtreme = text.length > numberExponent || text.includes('e') || text.includes('E');
    if (mayBeExtreme && new Decimal(text).exponentSize() > numberExponent)
      throw this.exceeded('numberExponent');
  }
}

function countCodePoints(text: string): number {
  let count = 0;
  for (let index = 0; index < text.length; count++) index += (text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1;
  return count;
}
