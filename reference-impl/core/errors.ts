import { storableExcerpt } from './text';

const MAX_MESSAGE_LENGTH = 2000;
const MAX_CAUSES = 5;

/** Wraps a thrown value that is not an `Error`, and keeps it as the cause. */
export function toError(thrown: unknown): Error {
  if (thrown instanceof Error) return thrown;
  return new Error(`A value that is not an Error was thrown: ${summarize(thrown)}`, { cause: thrown });
}

/**
 * An error and its causes as bounded text that is safe to store. Only names, messages and stack frames
 * are read, because clients hang whole requests on the other properties of their errors.
 */
export function describeError(error: unknown, { frames = false } = {}): string {
  const lines: string[] = [];
  let link = error;
  do {
    lines.push(summarize(link) + (frames ? framesOf(link) : ''));
    // Node reports a refused connection as an AggregateError with no message of its own.
    link = read(link, 'cause') ?? read(read(link, 'errors'), '0');
  } while (link != null && lines.length < MAX_CAUSES);
  return lines.join('\nCaused by: ');
}

function summarize(value: unknown): string {
  const isObject = (typeof value === 'object' && value !== null) || typeof value === 'function';
  const parts = isObject ? [read(value, 'name'), read(value, 'message')] : [String(value)];
  const text = parts.filter((part) => typeof part === 'string' && part !== '').join(': ');
  return storableExcerpt(text || '(no message)', MAX_MESSAGE_LENGTH);
}

function framesOf(error: unknown): string {
  const stack = read(error, 'stack');
  if (typeof stack !== 'string') return '';
  const frames = stack.slice(-4 * MAX_MESSAGE_LENGTH).match(/\n {4}at .*/g) ?? [];
  return storableExcerpt(frames.join(''), MAX_MESSAGE_LENGTH);
}

function read(value: unknown, property: string): unknown {
  try {
    return Reflect.get(Object(value) as object, property);
  } catch {
    return undefined; // A getter that throws must not stop the failure from being recorded.
  }
}
