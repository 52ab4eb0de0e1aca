import { describeError } from '../core/errors';

/** Shorter runs match by chance, and would hide the broker's own words. */
const RUN = 12;
const SHORTEST_SECRET = 5;

/** A client may quote what it was given, and its error is logged and stored. An error that does not is kept as it is. */
export function unquoted(error: Error, ...secrets: unknown[]): Error {
  // Without backslashes, a text that was escaped once more still matches.
  const text = describeError(error).replaceAll('\\', '');
  const quoted = new Uint8Array(text.length);
  for (const secret of secrets.map((one) => String(one).replaceAll('\\', ''))) {
    const width = Math.min(RUN, Math.max(SHORTEST_SECRET, secret.length));
    const runs = new Map<string, boolean>();
    for (let at = 0; at + width <= text.length; at++) runs.set(text.slice(at, at + width), false);
    for (let at = 0; at + width <= secret.length; at++) {
      const run = secret.slice(at, at + width);
      if (runs.has(run)) runs.set(run, true);
    }
    for (let at = 0; at < text.length; at++)
      if (runs.get(text.slice(at, at + width))) quoted.fill(1, at, at + width);
  }
  if (!quoted.includes(1)) return error;
  return new Error(
    text.replace(/./gs, (unit, at: number) => (!quoted[at] ? unit : quoted[at - 1] ? '' : '[withheld]')),
  );
}
