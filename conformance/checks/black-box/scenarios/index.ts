import { randomRun } from '../random-run/random-run';
import { sweepCheck } from '../sweep/sweep';
import { largeBacklog, serverTimeLimits, slowBacklog } from './backlogs';
import { CLUSTER_SCENARIOS } from './cluster';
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
  longOutage,
  poison,
  shortOutage,
  timedOutSend,
  timeZones,
} from './destination-faults';
import { finishedRows, lookAlikes, oldRows, unknownEventType } from './events';
import { databaseCrash, databaseRestore, readOnlySessions, silentLink } from './failover';
import { idleSlot, transactionPooler } from './hosting';
import {
  batchLease,
  competingInstances,
  hungSend,
  lostSessions,
  selfOvertake,
  staleWrite,
} from './instances';
import { metadata } from './metadata';
import { orderAfterRetry, orderBehindSlowSend, orderOfCloseTimestamps } from './order';
import type { BlackBoxCheck } from './check';
import { gracefulShutdown } from './shutdown';
import { finishedWork, repeatedFaults } from './wear';
import { writerSends, writersMeet } from './writers';

export const SCENARIOS: readonly BlackBoxCheck[] = [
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
  sweepCheck,
  writerSends,
  writersMeet,
  lostSessions,
  selfOvertake,
  slowBacklog,
  serverTimeLimits,
  longOutage,
  largeBacklog,
  oldRows,
  finishedRows,
  lookAlikes,
  unknownEventType,
  metadata,
  readOnlySessions,
  silentLink,
  databaseCrash,
  databaseRestore,
  transactionPooler,
  idleSlot,
  finishedWork,
  repeatedFaults,
  ...CLUSTER_SCENARIOS,
];
