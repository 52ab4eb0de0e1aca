import type { Ordering } from '../postgres/claim-query';
import { DEFAULT_STATEMENT_TIMEOUT_MS } from '../postgres/pool';

export interface RelaySettings {
  readonly batchSize: number;
  /** How many events of a batch are worked on at once. */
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
}

const ORDERINGS: readonly string[] = ['timestamp', 'strict'];
const LARGEST = 2 ** 31 - 1;

/** Fills in the defaults, and refuses a value that the relay could not work with. */
export function resolveSettings(given: Partial<RelaySettings> = {}): RelaySettings {
  const { retryDelayMs = 1000, ordering = 'timestamp' } = given;
  const numbers = {
    batchSize: given.batchSize ?? 100,
    concurrency: given.concurrency ?? 1,
    maxAttempts: given.maxAttempts ?? 25,
    inFlightTimeoutMs: given.inFlightTimeoutMs ?? 120_000,
    retryDelayMs,
    maxRetryDelayMs: given.maxRetryDelayMs ?? Math.min(300 * retryDelayMs, LARGEST),
    pollIntervalMs: given.pollIntervalMs ?? 250,
    statementTimeoutMs: given.statementTimeoutMs ?? DEFAULT_STATEMENT_TIMEOUT_MS,
  };
  const settings = { ...numbers, ordering };

  const unknown = Object.keys(given).find((name) => !Object.hasOwn(settings, name));
  if (unknown !== undefined) {
    throw new TypeError(
      `There is no setting "${unknown}". The settings are ${Object.keys(settings).join(', ')}.`,
    );
  }
  for (const [name, value] of Object.entries(numbers)) {
    const least = name === 'retryDelayMs' || name === 'maxRetryDelayMs' ? 0 : 1;
    if (!Number.isInteger(value) || value < least || value > LARGEST) {
      throw new RangeError(`The setting ${name} must be a whole number from ${least} to ${LARGEST}.`);
    }
  }
  if (numbers.maxRetryDelayMs < retryDelayMs) {
    throw new RangeError('The setting maxRetryDelayMs must be at least retryDelayMs.');
  }
  if (!ORDERINGS.includes(ordering)) {
    throw new RangeError('The setting ordering must be "timestamp" or "strict".');
  }
  return settings;
}
