import { randomUUID } from 'node:crypto';
import { demand } from '../../harness/check';
import { testMessage, type MessageParts } from './trial/messages';
import { readBack } from './trial/read-back';
import {
  demandFired,
  demandUnresolved,
  sendAgain,
  untilCaught,
  warmUp,
  type AdapterCheck,
  type Warm,
} from './trial/steps';
import type { Trial } from './trial/trial';

const UNREACHABLE = 'while the broker was unreachable';
/** Enough to open a circuit breaker with the usual settings. */
const BREAKER_FAILURES = 20;

/** Where an adapter might look for an id by which to skip a repeat. */
const ID_HEADERS = ['id', 'event-id', 'event_id', 'eventId', 'message-id', 'idempotency-key'];

export async function demandRecovery(
  trial: Trial,
  warm: Warm,
  after: string,
  parts?: MessageParts,
): Promise<void> {
  const send = await sendAgain(trial, warm, `the send after ${after}`, parts);
  demand(
    send.outcome === 'resolved',
    `sends to work again after ${after}`,
    `they still reject: ${send.error ?? ''}`,
  );
  await readBack(warm.destination, [send]);
}

export const unreachableRejects: AdapterCheck = {
  id: 'adapter/unreachable-rejects',
  level: 'required',
  rule: 'While the broker is unreachable a send rejects, within ten times timeoutMs.',
  remedy: "Do not count a client's offline buffer as delivery, and bound the wait for a connection.",
  async run(trial) {
    const { adapter, topic } = await warmUp(trial, 'brisk');
    const fault = trial.cut();
    demandUnresolved([await adapter.send(testMessage('A', topic))], UNREACHABLE);
    // These meet a client that knows that it is offline. An adapter may take them in turn, so only one is timed.
    const next = adapter.begin(testMessage('B', topic));
    const more = Array.from({ length: BREAKER_FAILURES }, (_, n) =>
      adapter.begin(testMessage(`C${n + 1}`, topic)),
    );
    await Promise.all([adapter.settled(next), ...more.map(({ ended }) => ended)]);
    const last = adapter.begin(testMessage('D, after many failures in a row,', topic));
    await Promise.race([last.ended, trial.dwell()]);
    demandUnresolved([next, ...more, last], UNREACHABLE);
    demandFired(fault);
  },
};

export const unreachableAtStart: AdapterCheck = {
  id: 'adapter/unreachable-at-start',
  level: 'required',
  rule: 'With no broker from the start, the start rejects or waits, or else sends reject until the broker is back.',
  remedy: 'Do not fall back to a sender that does nothing, and do not keep a failed attempt to connect.',
  async run(trial) {
    const destination = await trial.destination();
    const fault = trial.cut();
    const adapter = await trial.launch('brisk');
    const starting = adapter.start();
    // Nothing bounds a start, and no send can be lost before it ends.
    const waited = !(await adapter.inTime(starting));
    if (waited) trial.restore();
    if ((await starting) !== undefined) {
      demandFired(fault);
      return { summary: 'the start rejected' };
    }
    const { topic } = destination;
    if (waited) {
      demandFired(fault);
      await demandRecovery(trial, { adapter, destination, topic }, 'the broker came up');
      return { summary: 'the start waited for the broker' };
    }
    const send = await adapter.send(testMessage('A', topic));
    if (send.outcome === 'resolved' && (await destination.read()).length > 0) demandFired(fault);
    demandUnresolved([send], UNREACHABLE);
    demandFired(fault);
    trial.restore();
    await demandRecovery(trial, { adapter, destination, topic }, 'the broker came up');
    return { summary: 'a send rejected, and a later one was stored' };
  },
};

export const sendDuringOutage: AdapterCheck = {
  id: 'adapter/send-during-outage',
  level: 'required',
  rule: 'A send made during a short outage resolves only if the broker has the message.',
  remedy: 'Reconnecting is not delivery. On NATS, publish through JetStream and await its acknowledgement.',
  async run(trial) {
    const { adapter, destination, topic } = await warmUp(trial, 'brisk');
    const fault = trial.cut();
    const sends = [adapter.begin(testMessage('A, sent as the outage began,', topic))];
    await trial.dwell();
    demandUnresolved(sends, UNREACHABLE);
    sends.push(adapter.begin(testMessage('B, sent as the outage ended,', topic)));
    trial.restore();
    await Promise.all(sends.map((send) => adapter.settled(send)));
    await readBack(destination, sends);
    demandFired(fault);
  },
};

export const recoversAfterCut: AdapterCheck = {
  id: 'adapter/recovers-after-cut',
  level: 'required',
  rule: 'After a cut connection, idle or in use, the adapter works again with no restart, for the message that failed too.',
  remedy:
    'Replace a connection, channel or producer that has failed, each time that it fails. Never skip a message for having seen it before.',
  async run(trial) {
    const warm = await warmUp(trial, 'brisk');
    trial.cut();
    trial.restore();
    await demandRecovery(trial, warm, 'an idle connection was cut');

    const fault = trial.impose('blackHole');
    const id = randomUUID();
    const headers = Object.fromEntries(ID_HEADERS.map((name) => [name, id]));
    const send = warm.adapter.begin(testMessage('A', warm.topic, { headers }));
    await untilCaught(warm.adapter, fault, [send]);
    trial.cut();
    // Long enough to use up a few quick attempts to reconnect.
    await Promise.all([send.ended, trial.dwell().then(() => trial.dwell())]);
    trial.restore();
    await demandRecovery(trial, warm, 'a connection was cut under a send');
    // A relay retries with the very same message.
    const { marker, value } = send.message;
    if (send.outcome === 'rejected')
      await demandRecovery(trial, warm, 'A failed, of A again,', { marker, value, headers });
    demandFired(fault);
  },
};

export const survivesFaults: AdapterCheck = {
  id: 'adapter/survives-faults',
  level: 'required',
  rule: 'A connection that breaks while nothing is being sent does not crash the process.',
  remedy: "Listen for the client's `error` events, and handle every promise that runs in the background.",
  async run(trial) {
    const { adapter } = await warmUp(trial, 'brisk');
    const { connections } = trial.cut();
    await trial.dwell();
    await adapter.process.ping();
    trial.restore();
    await trial.dwell();
    return { summary: connections ? `${connections} idle connections cut` : 'it keeps no idle connection' };
  },
};
