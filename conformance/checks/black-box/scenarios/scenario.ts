import type { Check } from '../../../harness/check';
import type { Settings } from '../config/settings';
import type { Rig } from '../rig/rig';

/** Tells why a scenario is not for this subject, or nothing when it is. */
export type Condition = (settings: Settings) => string | false;

export interface Scenario extends Check<Rig> {
  readonly needs?: readonly Condition[];
}

export const ordering: Condition = ({ promises }) =>
  promises.ordering === 'none' && 'no ordering is promised';

export const independentAggregates: Condition = ({ promises }) =>
  promises.ordering === 'global' && 'a global order makes every event wait';

export const twoInstances: Condition = ({ promises }) =>
  promises.instances === 'one' && 'only one instance is promised';

export const sharedWork: Condition = ({ promises }) =>
  promises.instances !== 'several' && 'instances do not promise to share the work';

export const poisonPolicy: Condition = ({ promises }) =>
  !promises.poison && 'nothing is promised of poison messages';

export const marks: Condition = ({ relay }) => !relay.marksRows && 'the relay writes nothing to the database';

export const httpSink: Condition = ({ destination }) =>
  destination.kind !== 'http' && "the suite does not write a Kafka broker's errors";

export const separateRequests: Condition = ({ destination }) =>
  destination.kind !== 'http' && 'on Kafka, an unanswered send also holds up the retries behind it';

export const timestamps: Condition = ({ append }) =>
  'sql' in append &&
  !append.sql.some((sql) => sql.includes('occurredAt')) &&
  'the append stores no {{occurredAt}}';

export function times<T>(count: number, create: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => create(index));
}
