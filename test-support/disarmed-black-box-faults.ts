import { Gate } from '../conformance/checks/black-box/destination/gate';
import { PostgresProxy } from '../conformance/faults/postgres/postgres-proxy';
import { KeptGroup } from '../conformance/fence/kept-group';
import { ProcessGroup } from '../conformance/support/process-group';
import { around, DISARM as SHARED } from './disarmed-relay-faults';
import { runBlackBox } from './run-black-box';

const withoutSignal = (dropped) => () =>
  [ProcessGroup, KeptGroup].forEach((kind) =>
    around(kind, 'signal', (real, signal) => signal !== dropped && real()),
  );

/** For each kind of fault, how to leave its injector in place with no effect. */
const DISARM = {
  ...SHARED,
  'hold-send': () => around(Gate, 'consult', () => 'accept'),
  'fail-send': () => around(Gate, 'consult', () => 'accept'),
  'fail-query': () => around(PostgresProxy, 'intercept', () => () => undefined),
  pause: withoutSignal('SIGSTOP'),
  stop: withoutSignal('SIGTERM'),
  // The process is asked to end, where it should have been killed.
  kill() {
    SHARED.kill();
    around(ProcessGroup, 'kill', async function (real) {
      for (const signal of ['SIGCONT', 'SIGHUP']) this.signal(signal);
      await this.ended;
      return real();
    });
  },
};
delete DISARM.circumstance;

export const KINDS = Object.keys(DISARM);

/** Runs checks that pass with this kind of fault, now without it. Returns those that still pass. */
export async function passingWithout(kind, config, names) {
  DISARM[kind]();
  try {
    const { checks } = await runBlackBox({ ...config, concurrency: 8 }, names);
    return checks.filter(({ status }) => status === 'passed').map(({ id }) => id);
  } finally {
    jest.restoreAllMocks();
  }
}
