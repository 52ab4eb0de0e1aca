import { randomRun } from '../random-run/random-run';
import {
  droppedConnections,
  failingMarks,
  lostCommitReply,
  payloadInLogs,
  pollError,
} from './database-faults';
import { burst, crashMidSend, deliversCommitted, exactJson, lateCommit } from './delivery';
import {
  failedSend,
  hostileErrorText,
  poison,
  shortOutage,
  timedOutSend,
  timeZones,
} from './destination-faults';
import { batchLease, competingInstances, hungSend, staleWrite } from './instances';
import { orderAfterRetry, orderBehindSlowSend, orderOfCloseTimestamps } from './order';
import type { Scenario } from './scenario';
import { gracefulShutdown } from './shutdown';

export const SCENARIOS: readonly Scenario[] = [
  deliversCommitted,
  lateCommit,
  burst,
  failedSend,
  timedOutSend,
  crashMidSend,
  competingInstances,
  orderAfterRetry,
  orderBehindSlowSend,
  randomRun,
  pollError,
  failingMarks,
  shortOutage,
  gracefulShutdown,
  droppedConnections,
  lostCommitReply,
  payloadInLogs,
  poison,
  hostileErrorText,
  timeZones,
  exactJson,
  orderOfCloseTimestamps,
  hungSend,
  batchLease,
  staleWrite,
];
