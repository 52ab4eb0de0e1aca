import { InjectedClock } from '../conformance/checks/relay/scenario/clock';
import { RelayWorker } from '../conformance/checks/relay/scenario/relay-worker';
import { ScriptedBroker } from '../conformance/checks/relay/scenario/scripted-broker';
import { Transcriber } from '../conformance/checks/relay/scenario/transcriber';
import { FaultProxy } from '../conformance/faults/fault-proxy';
import { PostgresProxy } from '../conformance/faults/postgres/postgres-proxy';
import { PostgresSession } from '../conformance/faults/postgres/postgres-session';
import { TestDatabase } from '../conformance/harness/database/test-database';
import { Journey } from '../conformance/harness/sweep/journey';
import { WriteFaults } from '../conformance/harness/database/write-faults';
import { runConformance } from '../conformance/runner/run-conformance';
import { packageFile } from '../conformance/support/package-file';

/** Replaces a method with one that is also given the real one. */
export function around({ prototype }, name, replacement) {
  const real = prototype[name];
  jest.spyOn(prototype, name).mockImplementation(function (...args) {
    return replacement.call(this, () => real.apply(this, args), ...args);
  });
}

/** The sweep's faults go through its journey. */
const inSweep = (...faults) =>
  around(Journey, 'springAt', function (real) {
    return !faults.includes(this.waiting[0]?.do) && real();
  });

const withoutStatements = (skipped, refused = /(?!)/) =>
  around(TestDatabase, 'query', async (real, text) => {
    if (refused.test(text)) throw new Error('disarmed');
    return skipped.test(text) ? { rows: [], rowCount: 0 } : real();
  });

const idleFault = () => ({ active: false, bytes: 0, connections: 0 });

/** For each kind of fault, how to leave its injector in place with no effect. */
export const DISARM = {
  'refuse-write': () => around(WriteFaults, 'raise', (real, action) => action === 'stall' && real()),
  'stall-write': () => around(WriteFaults, 'raise', (real, action) => action !== 'stall' && real()),
  'fail-send': () => around(ScriptedBroker, 'decide', (real) => real().catch(() => undefined)),
  'hold-send': () => around(ScriptedBroker, 'keepOpen', () => undefined),
  'fail-query': () => inSweep('error'),
  pause: () => inSweep('pause'),
  'black-hole': () => around(FaultProxy, 'silence', () => 0),
  'read-only'() {
    around(PostgresSession, 'takePrelude', () => []);
  },
  'drop-replies'() {
    inSweep('lost-reply');
    around(FaultProxy, 'dropReplies', idleFault);
  },
  terminate: () => around(PostgresProxy, 'terminate', () => 0),
  cut() {
    inSweep('cut');
    around(FaultProxy, 'cut', function (real) {
      return this.closed ? real() : idleFault();
    });
  },
  kill() {
    inSweep('kill');
    withoutStatements(/kill -9/);
    around(RelayWorker, 'kill', function (real) {
      jest.spyOn(this.driver, 'kill').mockResolvedValueOnce(undefined);
      return real();
    });
  },
  circumstance() {
    // No claim runs out, no report reaches a reporter, no proxy sees a byte, no row ages, no append stays
    // open, and no dump is made.
    withoutStatements(/^UPDATE/, /pg_dump/);
    const { tryAppend } = RelayWorker.prototype;
    jest.spyOn(RelayWorker.prototype, 'tryAppend').mockImplementation(function (events, end) {
      return tryAppend.call(this, events, end === 'open' ? 'commit' : end);
    });
    around(InjectedClock, 'goPast', () => undefined);
    around(Transcriber, 'report', () => undefined);
    around(PostgresProxy, 'listen', function (real) {
      Object.defineProperty(this.counts, 'requestBytes', { get: () => 0, set: () => undefined });
      return real();
    });
  },
};

/** Runs checks that pass with this kind of fault, now without it. Returns those that still pass. */
export async function passingWithout(kind, relay, only) {
  DISARM[kind]();
  try {
    const { checks, problems } = await runConformance({ relay }, { directory: packageFile(), seed: 2, only });
    // A subject that did not start, or a mock that broke, would pass nothing either.
    expect(problems.filter((text) => !/^No check ran|the database to recover/.test(text))).toEqual([]);
    return checks.filter(({ status }) => status === 'passed').map(({ id }) => id);
  } finally {
    jest.restoreAllMocks();
  }
}

/** The checks of a report that used each kind of fault. */
export function usersOfFaults({ checks }) {
  const users = {};
  for (const { id, faults = [] } of checks)
    for (const kind of new Set(faults.map((fault) => fault.kind))) (users[kind] ??= []).push(id);
  return users;
}
