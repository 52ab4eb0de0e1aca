import { randomUUID } from 'node:crypto';
import { times } from '../../support/times';
import { Route } from './trial/route';
import { demandUnresolved, warmUp, type AdapterCheck } from './trial/steps';
import { WHEN_IDLE } from './trial/wire';

const UNREACHABLE = 'while the broker was unreachable';
/** Enough to open a circuit breaker with the usual settings. */
const BREAKER_FAILURES = 20;

/** Where an adapter might look for an id by which to skip a repeat. */
const ID_HEADERS = ['id', 'event-id', 'event_id', 'eventId', 'message-id', 'idempotency-key'];

export const outageChecks: AdapterCheck[] = [
  {
    id: 'adapter/unreachable-rejects',
    level: 'required',
    rule: 'While the broker is unreachable a send rejects, within ten times timeoutMs.',
    remedy: "Do not count a client's offline buffer as delivery, and bound the wait for a connection.",
    async run(trial) {
      const route = await warmUp(trial, 'brisk');
      trial.wire.cut();
      demandUnresolved([await route.send('A')], UNREACHABLE);
      // These meet a client that knows that it is offline. An adapter may take them in turn, so only one is timed.
      const next = route.begin('B');
      const more = times(BREAKER_FAILURES, (n) => route.begin(`C${n + 1}`));
      await Promise.all([route.settled([next]), ...more.map(({ ended }) => ended)]);
      const last = route.begin('D, after many failures in a row,');
      await trial.dwell('a send after many failures', last.ended);
      demandUnresolved([next, ...more, last], UNREACHABLE);
    },
  },
  {
    id: 'adapter/unreachable-at-start',
    level: 'required',
    rule: 'With no broker from the start, the start rejects or waits, or else sends reject until the broker is back.',
    remedy: 'Do not fall back to a sender that does nothing, and do not keep a failed attempt to connect.',
    async run(trial) {
      const destination = await trial.destination();
      const fault = trial.wire.cut();
      const adapter = await trial.launch('brisk');
      const starting = adapter.start();
      // Nothing bounds a start, and no send can be lost before it ends.
      const waited = !(await adapter.startsInTime(starting, () => fault.struck));
      if (waited) trial.wire.restore();
      if ((await starting) !== undefined) return { summary: 'the start rejected' };
      const route = new Route(trial, adapter, destination.topic);
      if (waited) {
        await route.demandRecovery('the broker came up');
        return { summary: 'the start waited for the broker' };
      }
      const send = await route.send('A');
      if (send.outcome === 'resolved' && (await destination.read()).length > 0) fault.confirm();
      demandUnresolved([send], UNREACHABLE);
      fault.confirm();
      trial.wire.restore();
      await route.demandRecovery('the broker came up');
      return { summary: 'a send rejected, and a later one was stored' };
    },
  },
  {
    id: 'adapter/send-during-outage',
    level: 'required',
    rule: 'A send made during a short outage resolves only if the broker has the message.',
    remedy:
      'Reconnecting is not delivery. On NATS, publish through JetStream and wait for its acknowledgement.',
    async run(trial) {
      const route = await warmUp(trial, 'brisk');
      trial.wire.cut();
      const sends = [route.begin('A, sent as the outage began,')];
      await trial.dwell('a send during an outage');
      demandUnresolved(sends, UNREACHABLE);
      sends.push(route.begin('B, sent as the outage ended,'));
      trial.wire.restore();
      await route.settled(sends);
    },
  },
  {
    id: 'adapter/recovers-after-cut',
    level: 'required',
    rule: 'After a cut connection, idle or in use, the adapter works again with no restart, for the message that failed too.',
    remedy:
      'Replace a connection, channel or producer that has failed, each time that it fails. Never skip a message for having seen it before.',
    async run(trial) {
      const route = await warmUp(trial, 'brisk');
      if (trial.wire.cutIfConnected()) await route.demandRecovery('an idle connection was cut');

      const id = randomUUID();
      const headers = Object.fromEntries(ID_HEADERS.map((name) => [name, id]));
      const [send] = await route.beginUnder('black-hole', 'A', { headers });
      trial.wire.cut();
      // Long enough to use up a few quick attempts to reconnect.
      await Promise.all([send.ended, trial.dwell('the adapter during an outage', undefined, 1)]);
      trial.wire.restore();
      await route.demandRecovery('a connection was cut under a send');
      // A relay retries with the very same message.
      const { marker, value } = send.message;
      if (send.outcome === 'rejected')
        await route.demandRecovery('A failed, of A again,', { marker, value, headers });
    },
  },
  {
    id: 'adapter/survives-faults',
    level: 'required',
    rule: 'A connection that breaks while nothing is being sent does not crash the process.',
    remedy:
      'Handle the errors that the client raises outside a send: in its events, its callbacks and its background tasks.',
    async run(trial) {
      await warmUp(trial, 'brisk');
      const fault = trial.wire.cut(WHEN_IDLE);
      await trial.dwell('the adapter during an outage');
      trial.wire.restore();
      await trial.dwell('the adapter with its broker back');
      return { summary: `${fault.strikes} connections cut or turned away` };
    },
  },
];
