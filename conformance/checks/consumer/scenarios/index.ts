import type { ConsumerCheck } from './check';
import { failureChecks } from './failures';
import { groupChecks } from './groups';
import { interruptionChecks } from './interruptions';
import { messageChecks } from './messages';
import { sweepCheck } from './sweep';

export const CONSUMER_CHECKS: readonly ConsumerCheck[] = [
  ...messageChecks,
  ...interruptionChecks,
  ...failureChecks,
  ...groupChecks,
  sweepCheck,
];
