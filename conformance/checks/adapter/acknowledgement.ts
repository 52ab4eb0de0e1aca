import { randomBytes } from 'node:crypto';
import { testMessage } from './trial/messages';
import { demandUnresolved, untilCaught, warmUp, type AdapterCheck } from './trial/steps';

/** Beyond the usual limits on open sends: 32, 64, 100, 128 and 256. */
const CROWD = 300;

export const waitsForAck: AdapterCheck = {
  id: 'adapter/waits-for-ack',
  level: 'required',
  rule: 'A send resolves only after the broker has acknowledged the message.',
  remedy: "Wait for the broker's acknowledgement of each message: the future, the confirm or the reply.",
  async run(trial) {
    const { adapter, topic } = await warmUp(trial, 'patient');
    const unused = await trial.destination();
    // A client may take a shortcut for one kind of message only.
    const rounds = [
      [testMessage('A', topic)],
      [
        testMessage('B, with no key or headers', topic, { key: null, headers: {} }),
        testMessage('C, of 100 KB', topic, { filling: randomBytes(100_000) }),
        testMessage('D, the first on its topic', unused.topic),
      ],
    ];
    for (const messages of rounds) {
      const fault = trial.wire.impose('hold-replies');
      const sends = messages.map((message) => adapter.begin(message));
      await untilCaught(adapter, fault, sends);
      await trial.dwell('sends whose replies were held');
      demandUnresolved(sends, "while the broker's replies were held");
      fault.confirm();
      trial.wire.restore();
      await Promise.all(sends.map((send) => adapter.settled(send)));
    }
    return { summary: '4 sends stayed open while their acknowledgements were held' };
  },
};

export const givingUpRejects: AdapterCheck = {
  id: 'adapter/giving-up-rejects',
  level: 'required',
  seconds: 3,
  rule: 'A send whose acknowledgement is held past timeoutMs rejects, within ten times timeoutMs.',
  remedy: 'Bound the whole send, retries included, and reject when the time is up.',
  async run(trial) {
    const { adapter, topic } = await warmUp(trial, 'brisk');
    trial.wire.impose('hold-replies');
    demandUnresolved(
      [await adapter.send(testMessage('A', topic))],
      'when it gave up, with the replies still held',
    );
    // The acknowledgement now comes to a sender that has stopped waiting for it.
    trial.wire.restore();
    await trial.dwell('the adapter after a late acknowledgement');
  },
};

export const blackHoleRejects: AdapterCheck = {
  id: 'adapter/black-hole-rejects',
  level: 'required',
  seconds: 3,
  rule: 'A send into a connection that stays open and carries nothing rejects, within ten times timeoutMs.',
  remedy: 'A write to a socket is not delivery. Wait for the acknowledgement, with a time-out.',
  async run(trial) {
    const { adapter, topic } = await warmUp(trial, 'brisk');
    trial.wire.impose('black-hole');
    demandUnresolved([await adapter.send(testMessage('A', topic))], 'although nothing reached the broker');
  },
};

export const crowdedSends: AdapterCheck = {
  id: 'adapter/crowded-sends',
  level: 'required',
  seconds: 2.5,
  rule: 'Of 300 sends of all kinds that time out together, none resolves.',
  remedy: 'When a queue is full, wait or reject. When a batch fails, reject every send in it.',
  async run(trial) {
    const { adapter, topic } = await warmUp(trial, 'brisk');
    const fault = trial.wire.impose('black-hole');
    // Alone at first: in the crowd, an adapter that connects for each send might never get to publish.
    const first = adapter.begin(testMessage('A', topic));
    await untilCaught(adapter, fault, [first]);
    const kinds = [
      testMessage('B, with no key or headers,', topic, { key: null, headers: {} }),
      testMessage('C, of 300 KB,', topic, { filling: randomBytes(300_000) }),
    ];
    const others = Array.from({ length: CROWD - 3 }, (_, n) =>
      testMessage(`send ${n + 4} of ${CROWD}`, topic),
    );
    const sends = [first, ...[...kinds, ...others].map((message) => adapter.begin(message))];
    // An adapter may take them in turn, so none is timed, and those still open end with the process.
    await Promise.all(sends.map(({ ended }) => ended));
    const resolved = sends.filter(({ outcome }) => outcome === 'resolved');
    demandUnresolved(resolved.slice(0, 1), `although nothing reached the broker (${resolved.length} did so)`);
    await trial.retire(adapter);
  },
};

export const cutMidSend: AdapterCheck = {
  id: 'adapter/cut-mid-send',
  level: 'required',
  rule: 'A send that is open when its connection breaks resolves only if the broker has the message.',
  remedy: 'When a connection closes, reject or resend what was waiting on it.',
  async run(trial) {
    const { adapter, topic } = await warmUp(trial, 'brisk');
    const fault = trial.wire.impose('black-hole');
    const sends = ['A', 'B', 'C'].map((label) => adapter.begin(testMessage(label, topic)));
    await untilCaught(adapter, fault, sends);
    demandUnresolved(sends, 'although nothing reached the broker');
    fault.confirm();
    trial.wire.cut();
    trial.wire.restore();
    // Whether a send that is left open ever settles is for the next check to say.
    await Promise.all(sends.map(({ ended }) => ended));
  },
};

export const pendingSendSettles: AdapterCheck = {
  id: 'adapter/pending-send-settles',
  level: 'hardening',
  rule: 'A send that waits for its acknowledgement rejects in time when the socket closes for good.',
  remedy: "Reject every open send in the connection's close handler.",
  async run(trial) {
    const { adapter, topic } = await warmUp(trial, 'brisk');
    const fault = trial.wire.impose('hold-replies');
    const send = adapter.begin(testMessage('A', topic));
    await untilCaught(adapter, fault, [send]);
    trial.wire.cut();
    demandUnresolved([await adapter.settled(send)], 'although its acknowledgement never came');
  },
};
