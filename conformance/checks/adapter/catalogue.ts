import {
  blackHoleRejects,
  crowdedSends,
  cutMidSend,
  givingUpRejects,
  pendingSendSettles,
  waitsForAck,
} from './acknowledgement';
import { closeDuringOutage, closeLeavesNothingOpen, closeMidSend, sendAfterClose } from './closing';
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
];

const ONLY_ON = new Map([
  [acksAll, 'kafka'],
  [keyHashing, 'kafka'],
  [deliveryMode, 'rabbitmq'],
]);

/** The checks that an adapter must go through to be certified. */
export function checksOwed(broker: string, hasCredentials: boolean): AdapterCheck[] {
  return ADAPTER_CHECKS.filter(
    (check) =>
      (ONLY_ON.get(check) ?? broker) === broker && (hasCredentials || check !== noCredentialInOutput),
  );
}
