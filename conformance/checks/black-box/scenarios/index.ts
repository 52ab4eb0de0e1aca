import { randomRun } from '../random-run/random-run';
import { crashMidSend, failedSend, lostCommitReply, orderBehindSlowSend } from '../sweep/named';
import { replayCheck, sweepCheck } from '../sweep/sweep';
import { largeBacklog, serverTimeLimits, slowBacklog } from './backlogs';
import { CLUSTER_SCENARIOS } from './cluster';
import * as database from './database-faults';
import { burst, deliversCommitted, exactJson, lateCommit } from './delivery';
import * as destination from './destination-faults';
import { finishedRows, lookAlikes, oldRows, unknownEventType } from './events';
import { databaseCrash, databaseRestore, readOnlySessions, silentLink } from './failover';
import { idleSlot, transactionPooler } from './hosting';
import * as instances from './instances';
import { metadata } from './metadata';
import { orderAfterRetry, orderOfCloseTimestamps } from './order';
import type { BlackBoxCheck } from './check';
import { gracefulShutdown } from './shutdown';
import { finishedWork, repeatedFaults } from './wear';
import { writerSends, writersMeet } from './writers';

export const SCENARIOS: readonly BlackBoxCheck[] = [
  deliversCommitted,
  lateCommit,
  burst,
  failedSend,
  destination.timedOutSend,
  crashMidSend,
  instances.competingInstances,
  orderAfterRetry,
  orderBehindSlowSend,
  randomRun,
  database.pollError,
  database.failingMarks,
  destination.shortOutage,
  gracefulShutdown,
  database.droppedConnections,
  lostCommitReply,
  database.payloadInLogs,
  destination.poison,
  destination.hostileErrorText,
  destination.timeZones,
  exactJson,
  orderOfCloseTimestamps,
  instances.hungSend,
  instances.batchLease,
  instances.staleWrite,
  sweepCheck,
  writerSends,
  writersMeet,
  instances.lostSessions,
  instances.selfOvertake,
  slowBacklog,
  serverTimeLimits,
  destination.longOutage,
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
  replayCheck,
  ...CLUSTER_SCENARIOS,
];
