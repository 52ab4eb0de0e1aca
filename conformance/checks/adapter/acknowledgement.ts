import { randomBytes } from 'node:crypto';
import { times } from '../../support/times';
import { demandUnresolved, warmUp, type AdapterCheck } from './trial/steps';

/** Beyond the usual limits on open sends: 32, 64, 100, 128 and 256. */
const CROWD = 300;

export const acknowledgementChecks: AdapterCheck[] = [
  {
    id: 'adapter/waits-for-ack',
    level: 'required',
    rule: 'A send resolves only after the broker has acknowledged the message.',
    remedy: "Wait for the broker's acknowledgement of each message: the future, the confirm or the reply.",
    async run(trial) {
      const route = await warmUp(trial, 'patient');
      const unused = await trial.destination();
      // A client may take a shortcut for one kind of message only.
      const rounds = [
        () => [route.begin('A')],
        () => [
          route.begin('B, with no key or headers', { key: null, headers: {} }),
          route.begin('C, of 100 KB', { filling: randomBytes(100_000) }),
          route.begin('D, the first on its topic', { topic: unused.topic }),
        ],
      ];
      for (const begin of rounds) {
        const fault = trial.wire.impose('hold-replies');
        const sends = begin();
        await route.untilCaught(fault, sends);
        await trial.dwell('sends whose replies were held');
        demandUnresolved(sends, "while the broker's replies were held");
        fault.confirm();
        trial.wire.restore();
        await route.settled(sends);
      }
      return { summary: '4 sends stayed open while their acknowledgements were held' };
    },
  },
  {
    id: 'adapter/giving-up-rejects',
    level: 'required',
    seconds: 3,
    rule: 'A send whose acknowledgement is held past timeoutMs rejects, within ten times timeoutMs.',
    remedy: 'Bound the whole send, retries included, and reject when the time is up.',
    async run(trial) {
      const route = await warmUp(trial, 'brisk');
      trial.wire.impose('hold-replies');
      demandUnresolved([await route.send('A')], 'when it gave up, with the replies still held');
      // The acknowledgement now comes to a sender that has stopped waiting for it.
      trial.wire.restore();
      await trial.dwell('the adapter after a late acknowledgement');
    },
  },
  {
    id: 'adapter/black-hole-rejects',
    level: 'required',
    seconds: 3,
    rule: 'A send into a connection that stays open and carries nothing rejects, within ten times timeoutMs.',
    remedy: 'A write to a socket is not delivery. Wait for the acknowledgement, with a time-out.',
    async run(trial) {
      const route = await warmUp(trial, 'brisk');
      trial.wire.impose('black-hole');
      demandUnresolved([await route.send('A')], 'although nothing reached the broker');
    },
  },
  {
    id: 'adapter/crowded-sends',
    level: 'required',
    seconds: 2.5,
    rule: 'Of 300 sends of all kinds that time out together, none resolves.',
    remedy: 'When a queue is full, wait or reject. When a batch fails, reject every send in it.',
    async run(trial) {
      const route = await warmUp(trial, 'brisk');
      // Alone at first: in the crowd, an adapter that connects for each send might never get to publish.
      const [first] = await route.beginUnder('black-hole', 'A');
      const sends = [
        first,
        route.begin('B, with no key or headers,', { key: null, headers: {} }),
        route.begin('C, of 300 KB,', { filling: randomBytes(300_000) }),
        ...times(CROWD - 3, (n) => route.begin(`send ${n + 4} of ${CROWD}`)),
      ];
      // An adapter may take them in turn, so none is timed, and those still open end with the process.
      await Promise.all(sends.map(({ ended }) => ended));
      const resolved = sends.filter(({ outcome }) => outcome === 'resolved');
      const when = `although nothing reached the broker (${resolved.length} did so)`;
      demandUnresolved(resolved.slice(0, 1), when);
      await trial.retire(route.adapter);
    },
  },
  {
    id: 'adapter/cut-mid-send',
    level: 'required',
    rule: 'A send that is open when its connection breaks resolves only if the broker has the message.',
    remedy: 'When a connection closes, reject or resend what was waiting on it.',
    async run(trial) {
      const route = await warmUp(trial, 'brisk');
      const fault = trial.wire.impose('black-hole');
      const sends = ['A', 'B', 'C'].map((label) => route.begin(label));
      await route.untilCaught(fault, sends);
      demandUnresolved(sends, 'although nothing reached the broker');
      fault.confirm();
      trial.wire.cut();
      trial.wire.restore();
      // Whether a send that is left open ever settles is for the next check to say.
      await Promise.all(sends.map(({ ended }) => ended));
    },
  },
  {
    id: 'adapter/pending-send-settles',
    level: 'hardening',
    rule: 'A send that waits for its acknowledgement rejects in time when the socket closes for good.',
    remedy: "Reject every open send in the connection's close handler.",
    async run(trial) {
      const route = await warmUp(trial, 'brisk');
      const [send] = await route.beginUnder('hold-replies', 'A');
      trial.wire.cut();
      demandUnresolved(await route.settled([send]), 'although its acknowledgement never came');
    },
  },
];
