import { compareDecimals, decimalParts, isMultiple, type DecimalParts } from '../json/decimal';

/** Doubles order and tell apart all decimals of up to 15 digits, away from the ends of their range. */
const EXACT_DIGITS = 15;
const SMALLEST_EXPONENT = -290;
/** Above every such number, and low enough for a double to still hold halves. */
const FIRST_STAND_IN = 2 ** 51;

/** True for most numbers, and only for those that need no stand-in. */
export function isShortNumber(text: string): boolean {
  return text.length <= EXACT_DIGITS && !text.includes('e') && !text.includes('E');
}

/**
 * Ajv knows only doubles. A number that a double would round gets a stand-in with the same sign that
 * is whole only if the number is. Equal numbers share a stand-in, so `type` and equality stay exact,
 * and the numeric keywords come here for the digits.
 */
export class NumberTable {
  private readonly entries: { key: string; parts: DecimalParts }[] = [];
  private readonly indexes = new Map<string, number>();
  private kept = 0;

  readonly read = (text: string): number => {
    if (isShortNumber(text)) return Number(text);
    const parts = decimalParts(text);
    const { sign, digits, exponent } = parts;
    const fits = digits.length + Math.max(exponent, 0) <= EXACT_DIGITS && exponent >= SMALLEST_EXPONENT;
    if (fits) return Number(text);
    const key = `${sign}:${digits}:${exponent}`;
    const index = this.indexes.get(key) ?? this.entries.push({ key, parts }) - 1;
    this.indexes.set(key, index);
    return sign * (FIRST_STAND_IN + index + (exponent < 0 ? 0.5 : 0));
  };

  /** Makes the numbers read so far, those of the schemas, outlast `forget`. */
  keep(): void {
    this.kept = this.entries.length;
  }

  forget(): void {
    if (this.entries.length === this.kept) return;
    for (const { key } of this.entries.splice(this.kept)) this.indexes.delete(key);
  }

  compare(a: number, b: number): number {
    return isStandIn(a) || isStandIn(b) ? compareDecimals(this.parts(a), this.parts(b)) : a - b;
  }

  isMultiple(value: number, divisor: number): boolean {
    return isMultiple(this.parts(value), this.parts(divisor));
  }

  private parts(value: number): DecimalParts {
    const entry = isStandIn(value) ? this.entries[Math.floor(Math.abs(value) - FIRST_STAND_IN)] : undefined;
    return entry?.parts ?? decimalParts(String(value));
  }
}

function isStandIn(value: number): boolean {
  return Math.abs(value) >= FIRST_STAND_IN;
}
