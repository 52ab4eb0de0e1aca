import { closedObject, invalidArgument } from '../arguments';

export const DEFAULT_LIMITS = Object.freeze({
  /** Arrays and objects inside one another. `[]` has depth 1. */
  depth: 32,
  /** Code points in one string or key. */
  stringCharacters: 65_536,
  /** UTF-8 bytes in one string or key, with escapes resolved. */
  stringBytes: 131_072,
  arrayLength: 10_000,
  objectSize: 256,
  /** Characters in one number as written. */
  numberCharacters: 100,
  /** The size of the exponent in scientific notation. Every double fits. */
  numberExponent: 400,
  payloadBytes: 786_432,
  envelopeBytes: 1_000_000,
});

export type LimitName = keyof typeof DEFAULT_LIMITS;
export type Limits = Readonly<Record<LimitName, number>>;

const MEBIBYTE = 1024 * 1024;

/** Past these the call stack, the heap or big-integer arithmetic would give way before the limit. */
const CEILINGS: Readonly<Record<string, number>> = {
  depth: 64,
  numberCharacters: 1000,
  numberExponent: 10_000,
};
const SIZE_CEILING = 16 * MEBIBYTE;

export function resolveLimits(overrides: Partial<Limits> = {}): Limits {
  const limits = { ...DEFAULT_LIMITS, ...closedObject(overrides, 'limits', Object.keys(DEFAULT_LIMITS)) };
  for (const [name, value] of Object.entries(limits)) {
    const ceiling = CEILINGS[name] ?? SIZE_CEILING;
    if (!Number.isInteger(value) || value < 1 || value > ceiling) {
      throw invalidArgument(`limits.${name}`, `must be a whole number from 1 to ${ceiling}`);
    }
  }
  return Object.freeze(limits);
}
