import { InjectedClock } from '../conformance/checks/relay/scenario/clock';
import { RelayWorker } from '../conformance/checks/relay/scenario/relay-worker';
import { ScriptedBroker } from '../conformance/checks/relay/scenario/scripted-broker';
import { Transcriber } from '../conformance/checks/relay/scenario/transcriber';
import { FaultProxy } from '../conformance/faults/fault-proxy';
import { PostgresProxy } from '../conformance/faults/postgres/postgres-proxy';
import { WriteFaults } from '../conformance/harness/database/write-faults';
import { runRelay } from './relay-fixtures';

/** Replaces a method with one that is also given the real one. */
function around({ prototype }, name, replacement) {
  const real = prototype[name];
  jest.spyOn(prototype, name).mockImplementation(function (...args) {
    return replacement.call(this, () => real.apply(this, args), ...args);
  });
}

const idleFault = () => ({ active: false, bytes: 0, connections: 0 });

/** For each kind of fault, how to leave its injector in place with no effect. */
export const DISARM = {
  'refuse-write': () => around(WriteFaults, 'raise', (real, action) => action === 'stall' && real()),
  'stall-write': () => around(WriteFaults, 'raise', (real, action) => action !== 'stall' && real()),
  'fail-send': () => around(ScriptedBroker, 'decide', (real) => real().catch(() => undefined)),
  'hold-send': () => around(ScriptedBroker, 'keepOpen', () => undefined),
  'drop-replies': () => around(FaultProxy, 'dropReplies', idleFault),
  terminate: () => around(PostgresProxy, 'terminate', () => 0),
  cut() {
    around(FaultProxy, 'cut', function (real) {
      return this.closed ? real() : idleFault();
    });
  },
  kill() {
    around(RelayWorker, 'kill', function (real) {
      jest.spyOn(this.driver, 'kill').mockResolvedValueOnce(undefined);
      return real();
    });
  },
  circumstance() {
    // No claim runs out, no report reaches a reporter, and no relay is given a proxy.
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
    const { checks } = await runRelay(relay, { only });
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
