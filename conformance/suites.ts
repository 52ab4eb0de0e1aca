import { adapterSuite } from './checks/adapter/suite';
import { architectureSuite } from './checks/architecture/suite';
import { blackBoxSuite } from './checks/black-box/suite';
import { relayAndEndToEndSuite } from './checks/end-to-end/suite';
import { consumerAndEndToEndSuite } from './checks/end-to-end/to-effect/suite';
import { contractsSuite } from './checks/contracts/suite';
import { topicsSuite } from './checks/topics/suite';
import type { Suite } from './harness/suite';

/** Every suite, in the order in which they run and are listed. */
export const SUITES: readonly Suite[] = [
  relayAndEndToEndSuite,
  architectureSuite,
  adapterSuite,
  contractsSuite,
  blackBoxSuite,
  consumerAndEndToEndSuite,
  topicsSuite,
];
