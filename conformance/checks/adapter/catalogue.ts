import {
  blackHoleRejects,
  crowdedSends,
  cutMidSend,
  givingUpRejects,
  pendingSendSettles,
  waitsForAck,
} from './acknowledgement';
import { cutDuringRefusal, sendAfterRefusal } from './after-refusal';
import { closeDuringOutage, closeLeavesNothingOpen, closeMidSend, sendAfterClose } from './closing';
import { CLUSTER_CHECKS } from './cluster';
import { longOutage, manySends, silentLink } from './endurance';
import { destinationAskedFor, headers, keyBytes, valueBytes } from './fidelity';
import type { AdapterCheck } from './trial/steps';
import { lateAck, lostAck, sendAfterLostAck } from './lost-replies';
import { acksAll, deliveryMode, keyHashing } from './one-broker';
import { concurrentSends, identicalMessages, order } from './ordering';
import {
  recoversAfterCut,
  sendDuringOutage,
  survivesFaults,
  unreachableAtStart,
  unreachableRejects,
} from './outages';
import { oversizeRejects, refusedRejects, unroutableRejects } from './refusals';
import { noCredentialInOutput, noPayloadInOutput } from './secrecy';

export const ADAPTER_CHECKS: readonly AdapterCheck[] = [
  waitsForAck,
  acksAll,
  givingUpRejects,
  blackHoleRejects,
  crowdedSends,
  cutMidSend,
  pendingSendSettles,
  sendAfterLostAck,
  lateAck,
  lostAck,
  deliveryMode,
  noPayloadInOutput,
  noCredentialInOutput,
  refusedRejects,
  unroutableRejects,
  oversizeRejects,
  sendAfterRefusal,
  cutDuringRefusal,
  longOutage,
  silentLink,
  unreachableRejects,
  unreachableAtStart,
  sendDuringOutage,
  recoversAfterCut,
  survivesFaults,
  sendAfterClose,
  closeMidSend,
  closeLeavesNothingOpen,
  closeDuringOutage,
  destinationAskedFor,
  valueBytes,
  keyBytes,
  headers,
  order,
  keyHashing,
  concurrentSends,
  identicalMessages,
  manySends,
  ...CLUSTER_CHECKS,
];
