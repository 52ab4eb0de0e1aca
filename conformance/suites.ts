import { adapterSuite } from './checks/adapter/suite';
import { architectureSuite } from './checks/architecture/suite';
import { blackBoxSuite } from './checks/black-box/suite';
import { relaySuite } from './checks/relay/relay-suite';
import { contractsSuite } from './checks/contracts/suite';
import type { Suite } from './harness/suite';

/** Every suite, in the order in which they run and are listed. */
export const SUITES: readonly Suite[] = [
  relaySuite,
  architectureSuite,
  adapterSuite,
  contractsSuite,
  blackBoxSuite,
];
