import type { Check } from '../../../harness/check';
import { leftOutWhen } from '../../../harness/needs';
import type { Settings } from '../config/settings';
import type { Rig } from '../rig/rig';

export type Scenario = Check<Rig, Settings>;

const unless = leftOutWhen<Settings>;

export const ordering = unless(({ promises }) => promises.ordering === 'none' && 'no ordering is promised');

export const independentAggregates = unless(
  ({ promises }) => promises.ordering === 'global' && 'a global order makes every event wait',
);

export const twoInstances = unless(
  ({ promises }) => promises.instances === 'one' && 'only one instance is promised',
);

export const sharedWork = unless(
  ({ promises }) => promises.instances !== 'several' && 'instances do not promise to share the work',
);

export const poisonPolicy = unless(
  ({ promises }) => !promises.poison && 'nothing is promised of poison messages',
);

export const marks = unless(({ relay }) => !relay.marksRows && 'the relay writes nothing to the database');

export const httpSink = unless(
  ({ destination }) => destination.kind !== 'http' && "the suite does not write a Kafka broker's errors",
);

export const separateRequests = unless(
  ({ destination }) =>
    destination.kind !== 'http' && 'on Kafka, an unanswered send also holds up the retries behind it',
);

export const timestamps = unless(
  ({ append }) =>
    'sql' in append &&
    !append.sql.some((sql) => sql.includes('occurredAt')) &&
    'the append stores no {{occurredAt}}',
);

export function times<T>(count: number, create: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => create(index));
}
