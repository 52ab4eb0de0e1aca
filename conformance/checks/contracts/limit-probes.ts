import { NotRun } from '../../harness/check';
import { times } from '../../support/times';
import type { DeclaredLimits } from './protocol';

const LARGEST_PROBE = 32 * 1024 * 1024;

/** One more than a limit. A probe that the suite could not hold leaves the check without a verdict. */
export function past(limits: DeclaredLimits, name: keyof DeclaredLimits): number {
  if (limits[name] <= LARGEST_PROBE) return limits[name] + 1;
  throw new NotRun(
    `the ${name} limit of ${limits[name]} is beyond the ${LARGEST_PROBE} that the suite probes`,
  );
}

export const longText = (limits: DeclaredLimits): string => 'a'.repeat(past(limits, 'stringCharacters'));
/** Three bytes a character, so that the byte limit is passed first wherever it can be. */
export const heavyText = (limits: DeclaredLimits): string =>
  '\u20ac'.repeat(Math.ceil(past(limits, 'stringBytes') / 3));
/** With a fraction, so that no limit on magnitude can stand in for the limit on size. */
export const longNumber = (limits: DeclaredLimits): string =>
  `1.${'1'.repeat(Math.max(1, past(limits, 'numberCharacters') - 2))}`;

/** Strings of `character` that weigh at least `bytes` together, each within the string limits. */
export function filler(limits: DeclaredLimits, bytes: number, character = 'a'): string[] {
  const weight = Buffer.byteLength(character);
  const each = Math.max(1, Math.min(limits.stringCharacters, Math.floor(limits.stringBytes / weight)));
  const total = Math.ceil(bytes / weight);
  return times(Math.ceil(total / each), (index) => character.repeat(Math.min(each, total - index * each)));
}

function padded(bytes: number, key: string): string {
  const start = `{"${key}":1`;
  return `${start}${' '.repeat(Math.max(0, bytes - Buffer.byteLength(start) - 1))}}`;
}

const holding = (value: string): string => `{"a":${value}}`;
const arrays = (depth: number): string => holding('['.repeat(depth - 1) + ']'.repeat(depth - 1));
const depthThatFits = (limits: DeclaredLimits): number =>
  Math.max(1, Math.min(200_000, Math.floor(limits.payloadBytes / 2) - 10));

/** The deepest document that the limits allow. A depth limit set too high lets it overflow the stack. */
export const deepestAllowed = (limits: DeclaredLimits): string =>
  arrays(Math.max(2, Math.min(limits.depth, depthThatFits(limits))));

/** Says which limits no payload can reach, as their probes are refused for their size alone. */
export function maskedLimits(limits: DeclaredLimits): string | undefined {
  const bytesEach = {
    depth: 2,
    stringCharacters: 1,
    stringBytes: 1,
    arrayLength: 2,
    objectSize: 6,
    numberCharacters: 1,
  };
  const masked = Object.entries(bytesEach)
    .filter(([name, bytes]) => limits[name as keyof typeof bytesEach] * bytes >= limits.payloadBytes)
    .map(([name]) => name);
  return masked.length > 0 ? `only payloadBytes was shown to bound ${masked.join(', ')}` : undefined;
}

/** Documents just past each limit on a value, and far past the one that guards its stack. */
export function oversizeValues(limits: DeclaredLimits): Record<string, string> {
  const depth = past(limits, 'depth');
  const members = times(past(limits, 'objectSize'), (index) => `"${index.toString(36)}":0`);
  const deepest = Math.max(depth, depthThatFits(limits));
  const longArray = `[${'0,'.repeat(past(limits, 'arrayLength') - 1)}0]`;
  const pairs = Math.ceil(depth / 2);
  return {
    'arrays past the depth limit': arrays(depth),
    'objects past the depth limit': `${'{"a":'.repeat(depth)}0${'}'.repeat(depth)}`,
    'arrays far past the depth limit': arrays(deepest),
    'objects and arrays past the depth limit together': `${'{"a":['.repeat(pairs)}0${']}'.repeat(pairs)}`,
    'a string past the stringCharacters limit': holding(`"${longText(limits)}"`),
    'a key past the stringCharacters limit': `{"${longText(limits)}":0}`,
    'a string past the stringBytes limit': holding(`"${heavyText(limits)}"`),
    'a key past the stringBytes limit': `{"${heavyText(limits)}":0}`,
    'a list item past the stringCharacters limit': holding(`["${longText(limits)}"]`),
    'a string with an escape past the stringCharacters limit': holding(`"\\n${longText(limits).slice(1)}"`),
    'an array past the arrayLength limit': holding(longArray),
    'a nested array past the arrayLength limit': holding(`[0,${longArray}]`),
    'an object past the objectSize limit': `{${members.join()}}`,
    'a nested object past the objectSize limit': holding(`[{${members.join()}}]`),
    'a decimal past the numberCharacters limit': holding(longNumber(limits)),
    'an integer past the numberCharacters limit': holding('1'.repeat(past(limits, 'numberCharacters'))),
    'a number with an extreme exponent': holding('1e999999999'),
    'a number with an extreme negative exponent': holding('1e-999999999'),
  };
}

/** Those, and payloads just past their own size. */
export function oversizeDocuments(limits: DeclaredLimits): Record<string, string> {
  const bytes = past(limits, 'payloadBytes');
  return {
    ...oversizeValues(limits),
    'a payload past the payloadBytes limit': padded(bytes, 'a'),
    'a multi-byte payload past the payloadBytes limit': padded(bytes, '\u20ac'),
  };
}
