import { leftOutWhen, type Need } from '../../harness/needs';
import type { Carries } from './trial/carries';

/** What the config says of an adapter. */
export interface AdapterFacts {
  readonly brokerLocation: string;
  readonly hasCredentials: boolean;
  readonly carries: Carries;
  readonly cluster?: boolean;
}

export const onBroker = (name: string): Need<AdapterFacts> =>
  leftOutWhen(({ brokerLocation }) => brokerLocation !== name && `it is for the broker "${name}" only`);

export const CREDENTIALS = leftOutWhen<AdapterFacts>(
  ({ hasCredentials }) => !hasCredentials && 'the config does not set "credentials"',
);

export const CLUSTER = leftOutWhen<AdapterFacts>(
  ({ cluster }) => !cluster && 'the config does not set "cluster"',
);

export const HEADERS = leftOutWhen<AdapterFacts>(
  ({ carries }) => !carries.headers && 'the config says that the adapter carries no headers',
);
