import { invalidArgument } from '../arguments';

const JSON_NUMBER = /^(-?)(0|[1-9]\d*)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/;

/** The value `sign × digits × 10^exponent`, with no zero at either end of `digits`. Zero has no digits. */
export interface DecimalParts {
  readonly sign: -1 | 0 | 1;
  readonly digits: string;
  readonly exponent: number;
}

/** A number that keeps its digits: `new Decimal('19.90')` is written as `19.90`. */
export class Decimal {
  readonly text: string;
  readonly #checked = true;

  constructor(text: string) {
    if (typeof text !== 'string' || !JSON_NUMBER.test(text)) {
      throw invalidArgument('Decimal', 'takes the text of a finite JSON number, such as "19.90"');
    }
    this.text = text;
    Object.freeze(this);
  }

  /** The digits of a true `Decimal`, and undefined for anything else, subclasses included. */
  static textOf(value: unknown): string | undefined {
    const genuine = typeof value === 'object' && value !== null && #checked in value;
    return genuine && Object.getPrototypeOf(value) === Decimal.prototype ? value.text : undefined;
  }

  toString(): string {
    return this.text;
  }

  /** How far the first digit is from the units. For zero, how far its written exponent reaches. */
  exponentSize(): number {
    const { digits, exponent } = decimalParts(this.text);
    return Math.abs(digits ? exponent + digits.length - 1 : Number(this.text.split(/e/i)[1] ?? 0));
  }
}

export function decimalParts(text: string): DecimalParts {
  const [, minus, whole = '', fraction = '', power = '0'] = JSON_NUMBER.exec(text) ?? [];
  const all = whole + fraction;
  let start = 0;
  let end = all.length;
  while (all[start] === '0') start++;
  if (start === end) return { sign: 0, digits: '', exponent: 0 };
  while (all[end - 1] === '0') end--;
  return {
    sign: minus ? -1 : 1,
    digits: all.slice(start, end),
    exponent: Number(power) + whole.length - end,
  };
}

export function compareDecimals(a: DecimalParts, b: DecimalParts): number {
  if (a.sign !== b.sign) return a.sign - b.sign;
  const magnitude = a.digits.length + a.exponent - (b.digits.length + b.exponent);
  return a.sign * (magnitude || Number(a.digits > b.digits) - Number(a.digits < b.digits));
}

export function isMultiple(value: DecimalParts, divisor: DecimalParts): boolean {
  if (value.sign === 0) return true;
  // The digits end in no zero, so a further power of ten cannot divide them.
  if (value.exponent < divisor.exponent) return false;
  if (divisor.digits === '1') return true;
  const scaled = BigInt(value.digits) * 10n ** BigInt(value.exponent - divisor.exponent);
  return scaled % BigInt(divisor.digits) === 0n;
}
