import type { Check } from '../../../harness/check';
import { leftOutWhen } from '../../../harness/needs';
import type { ConsumerRig } from '../rig/rig';
import type { Settings } from '../settings';

export type ConsumerCheck = Check<ConsumerRig, Settings>;

const unless = leftOutWhen<Settings>;

export const twoInstances = unless(
  ({ promises }) => promises.instances === 'one' && 'only one instance is promised',
);

export const outages = unless(
  ({ promises }) => promises.outageMs === 0 && 'no outage is promised to be survived',
);

export const restFlows = unless(
  ({ promises }) => promises.poison === 'blocks-all' && 'one bad message is allowed to stop the rest',
);

export const UNSEEN_ID = 'No statement of the consumer held the id of the event.';
