import { DEFAULT_MAX_EVENT_BYTES } from '../postgres/append';
import { DEFAULT_MAX_BATCH_BYTES, type Ordering } from '../postgres/claim-query';
import { DEFAULT_STATEMENT_TIMEOUT_MS } from '../postgres/pool';

export interface RelaySettings {
  readonly batchSize: number;
  /** How many events of a batch are worked on at once. By default, all of them. */
  readonly concurrency: number;
  readonly maxAttempts: number;
  readonly inFlightTimeoutMs: number;
  /** The delay before the first retry. */
  readonly retryDelayMs: number;
  readonly maxRetryDelayMs: number;
  readonly pollIntervalMs: number;
  /** How long a statement may take before its connection is given up. */
  readonly statementTimeoutMs: number;
  readonly ordering: Ordering;
  /** The largest event that `append` takes, as a message: its key, value and headers. */
  readonly maxEventBytes?: number;
  /** How much text one pass holds in memory. */
  readonly maxBatchBytes?: number;
  /** How long published rows are kept. For ever, by default. */
  readonly retentionMs?: number | null;
  /** Whether a commit after `append` ends an idle relay's pause. */
  readonly wakeOnCommit?: boolean;
}

const ORDERINGS: readonly string[] = ['timestamp', 'strict'];
const LARGEST = 2 ** 31 - 1;
/** A string in Node holds at most twice this, and a message is built from several copies of its payload. */
const LARGEST_TEXT = 2 ** 28;
const CENTURY_MS = 36_525 * 86_400_000;

/** Every other number is from 1 to `LARGEST`. */
const RANGES: Record<string, [least: number, most: number]> = {
  retryDelayMs: [0, LARGEST],
  maxRetryDelayMs: [0, LARGEST],
  maxEventBytes: [1, LARGEST_TEXT],
  maxBatchBytes: [1, LARGEST_TEXT],
  retentionMs: [1, CENTURY_MS],
};

/** Fills in the defaults, and refuses a value that the relay could not work with. */
export function resolveSettings(given: Partial<RelaySettings> = {}): Required<RelaySettings> {
  const { retryDelayMs = 1000, ordering = 'strict', retentionMs = null, wakeOnCommit = true } = given;
  const batchSize = given.batchSize ?? 500;
  const maxEventBytes =
    given.maxEventBytes ?? Math.min(DEFAULT_MAX_EVENT_BYTES, given.maxBatchBytes ?? Infinity);
  const numbers = {
    batchSize,
    concurrency: given.concurrency ?? batchSize,
    maxBatchBytes: given.maxBatchBytes ?? Math.max(DEFAULT_MAX_BATCH_BYTES, maxEventBytes),
    maxEventBytes,
    maxAttempts: given.maxAttempts ?? 25,
    inFlightTimeoutMs: given.inFlightTimeoutMs ?? 120_000,
    retryDelayMs,
    maxRetryDelayMs: given.maxRetryDelayMs ?? Math.min(300 * retryDelayMs, LARGEST),
    pollIntervalMs: given.pollIntervalMs ?? 250,
    statementTimeoutMs: given.statementTimeoutMs ?? DEFAULT_STATEMENT_TIMEOUT_MS,
  };
  const settings = { ...numbers, ordering, retentionMs, wakeOnCommit };

  const unknown = Object.keys(given).find((name) => !Object.hasOwn(settings, name));
  if (unknown !== undefined) {
    throw new TypeError(
      `There is no setting "${unknown}". The settings are ${Object.keys(settings).join(', ')}.`,
    );
  }
  // What was given comes first, so that the error does not name a default that follows from it.
  const checked = Object.entries({ ...numbers, retentionMs: retentionMs ?? 1 });
  for (const [name, value] of [...checked.filter(([key]) => key in given), ...checked]) {
    const [least, most] = RANGES[name] ?? [1, LARGEST];
    if (!Number.isInteger(value) || value < least || value > most) {
      throw new RangeError(`The setting ${name} must be a whole number from ${least} to ${most}.`);
    }
  }
  if (numbers.maxBatchBytes < maxEventBytes) {
    throw new RangeError('The setting maxBatchBytes must be at least maxEventBytes.');
  }
  if (numbers.maxRetryDelayMs < retryDelayMs) {
    throw new RangeError('The setting maxRetryDelayMs must be at least retryDelayMs.');
  }
  if (!ORDERINGS.includes(ordering)) {
    throw new RangeError('The setting ordering must be "timestamp" or "strict".');
  }
  if (typeof wakeOnCommit !== 'boolean')
    throw new TypeError('The setting wakeOnCommit must be true or false.');
  return settings;
}
