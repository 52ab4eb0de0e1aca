import type { StartParams } from '../../../driver/relay-protocol';

export type Settings = Omit<StartParams, 'databaseUrl'>;

/** Not the name of a real broker, so that a relay which knows only one shows it. */
export const BROKER_ID = 'conformance';

export const MESSAGING_OFF = { selectedBroker: '', providedBroker: null };
export const usingBroker = (id: string) => ({ selectedBroker: id, providedBroker: id });

export const DEFAULT_SETTINGS: Settings = {
  batchSize: 10,
  maxAttempts: 3,
  // Long enough never to run out, unless a check sets it.
  inFlightTimeoutMs: 900_000,
  retryDelayMs: 1_000,
  ...usingBroker(BROKER_ID),
  reporter: 'production',
};
