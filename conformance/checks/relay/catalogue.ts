import { claimChecks } from './claims';
import { deliveryChecks } from './delivery';
import { failOpenChecks } from './fail-open';
import { awkwardDataChecks } from './hardening/awkward-data';
import { databaseTroubleChecks } from './hardening/database-trouble';
import { lostClaimChecks } from './hardening/lost-claims';
import { pacingChecks } from './hardening/pacing';
import { schedulerChecks } from './hardening/scheduler';
import { timeZoneCheck } from './hardening/time-zones';
import type { RelayCheck } from './scenario/scenario';
import { logChecks } from './logs';
import { openTraitChecks } from './open-traits';
import { orderingChecks } from './ordering';
import { outcomeChecks } from './outcomes';
import { backlogChecks } from './production/backlogs';
import { failoverChecks } from './production/failovers';
import { oddEventChecks } from './production/odd-events';
import { slowSendChecks } from './production/slow-sends';
import { r0TraitChecks } from './r0-traits';
import { raceChecks } from './races';
import { randomWalkCheck } from './random-walk';
import { reclaimChecks } from './reclaims';
import { reportChecks } from './reports';
import { retryChecks } from './retries';
import { storeErrorChecks } from './store-errors';
import { sweepCheck } from './sweep/check';
import { wiringChecks } from './wiring';

/** The plainest rules come first, so that the first failure is the most telling. */
export const RELAY_CHECKS: readonly RelayCheck[] = [
  ...deliveryChecks,
  ...outcomeChecks,
  ...claimChecks,
  ...retryChecks,
  ...storeErrorChecks,
  ...reclaimChecks,
  ...raceChecks,
  ...orderingChecks,
  ...reportChecks,
  ...logChecks,
  ...wiringChecks,
  ...failOpenChecks,
  randomWalkCheck,
  ...r0TraitChecks,
  ...openTraitChecks,
  ...failoverChecks,
  ...lostClaimChecks,
  ...awkwardDataChecks,
  ...pacingChecks,
  ...schedulerChecks,
  timeZoneCheck,
  ...databaseTroubleChecks,
  ...oddEventChecks,
  ...slowSendChecks,
  ...backlogChecks,
  sweepCheck,
];
