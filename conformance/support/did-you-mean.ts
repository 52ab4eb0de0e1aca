import { closest, distance } from 'fastest-levenshtein';

/** A sentence, with a leading space, that offers the nearest name. Empty when none is near. */
export function didYouMean(typed: string, names: readonly string[]): string {
  if (names.length === 0) return '';
  const lower = typed.slice(0, 200).toLowerCase();
  const nearest = closest(lower, names);
  const near = distance(lower, nearest.toLowerCase()) <= Math.max(2, lower.length / 4);
  const match = near ? nearest : names.find((name) => lower.length > 2 && name.toLowerCase().includes(lower));
  return match === undefined ? '' : ` Did you mean "${match}"?`;
}
