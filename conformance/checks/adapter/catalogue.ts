import { acknowledgementChecks } from './acknowledgement';
import { afterRefusalChecks } from './after-refusal';
import { closingChecks } from './closing';
import { clusterChecks } from './cluster';
import { enduranceChecks } from './endurance';
import { fidelityChecks } from './fidelity';
import { lostReplyChecks } from './lost-replies';
import { oneBrokerChecks } from './one-broker';
import { orderingChecks } from './ordering';
import { outageChecks } from './outages';
import { refusalChecks } from './refusals';
import { secrecyChecks } from './secrecy';
import type { AdapterCheck } from './trial/steps';

export const ADAPTER_CHECKS: readonly AdapterCheck[] = [
  ...acknowledgementChecks,
  ...lostReplyChecks,
  ...secrecyChecks,
  ...refusalChecks,
  ...afterRefusalChecks,
  ...enduranceChecks,
  ...outageChecks,
  ...closingChecks,
  ...fidelityChecks,
  ...orderingChecks,
  ...oneBrokerChecks,
  ...clusterChecks,
];
