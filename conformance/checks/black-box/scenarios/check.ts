import { LeftOut, type Check } from '../../../harness/check';
import { leftOutWhen } from '../../../harness/needs';
import type { Settings } from '../config/settings';
import type { Rig } from '../rig/rig';

export interface BlackBoxCheck extends Check<Rig, Settings> {
  /** It crashes or restores PostgreSQL. */
  readonly ownServer?: boolean;
  /** It runs on three Kafka nodes, where the config asks for them. */
  readonly onCluster?: boolean;
}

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

export const deadLetters = unless(
  ({ promises }) => promises.poison !== 'dead-letter' && 'no dead letters are promised',
);
export const replayCommand = unless(
  ({ replay }) => !replay && 'the config names no command that replays dead letters',
);

export const marks = unless(({ relay }) => !relay.marksRows && 'the relay writes nothing to the database');

export const httpSink = unless(
  ({ destination }) => destination.kind !== 'http' && "the suite does not write a broker's errors",
);

export const separateRequests = unless(
  ({ destination }) =>
    destination.kind !== 'http' && 'on a broker, an unanswered send also holds up the retries behind it',
);

const OWN_EVENTS = 'the application makes its own events';
/** The append takes this part of an event from the suite. */
const storing = (name: string) =>
  unless(({ append }) =>
    'http' in append
      ? OWN_EVENTS
      : 'sql' in append &&
        !append.sql.some((sql) => sql.includes(name)) &&
        `the append stores no {{${name}}}`,
  );
export const timestamps = storing('occurredAt');
export const eventTypes = storing('eventType');
export const chosenEvents = unless(({ application }) => !!application && OWN_EVENTS);
export const sharedAggregates = unless(
  ({ sharesAggregates }) => !sharesAggregates && 'no two requests are about one aggregate',
);
export const relayApart = unless(
  ({ relayServes }) => relayServes && 'the application relays in the process that serves requests',
);
export const appendDriver = unless(
  ({ append }) => 'sql' in append && 'the append is SQL, which sends nothing itself',
);

export const restFlows = unless(
  ({ promises: { poison = 'blocks-all' } }) =>
    poison === 'blocks-all' && 'one bad event is allowed to stop the rest',
);

export const outages = unless(
  ({ promises }) => promises.outageMs === 0 && 'no outage is promised to be survived',
);

export const retention = unless(
  ({ promises }) => promises.retentionMs === undefined && 'no retention is promised',
);
export const pooler = unless(({ promises }) => !promises.pooler && 'nothing is promised behind a pooler');

/** For a step that must read the relay's statements. */
export function demandReadableWire({ instances }: Rig): void {
  if (instances.some(({ proxies }) => proxies.database.opaque))
    throw new LeftOut('the relay speaks TLS to PostgreSQL itself, so the suite cannot read its statements');
}
