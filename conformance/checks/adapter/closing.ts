import { demand, LeftOut } from '../../harness/check';
import { eventually } from '../../support/waiting';
import { Route } from './trial/route';
import type { Sender } from './trial/sender';
import { demandUnresolved, warmUp, type AdapterCheck } from './trial/steps';
import type { Trial } from './trial/trial';
import { WHEN_IDLE } from './trial/wire';

/** With nothing to close, these checks would pass or fail whatever the adapter did. */
async function closable(trial: Trial): Promise<Route> {
  const route = await warmUp(trial, 'brisk');
  if (route.adapter.process.closes === 'nothing') throw new LeftOut('the adapter has no close');
  return route;
}

async function closeCleanly(adapter: Sender): Promise<void> {
  const { outcome, error } = await adapter.close();
  const observed =
    error === undefined ? `it was still pending after ${adapter.limitMs} ms` : `it rejected: ${error}`;
  demand(outcome === 'resolved', 'close to resolve', observed);
}

async function demandNothingOpen(trial: Trial, adapter: Sender): Promise<void> {
  // A time-out that was never cleared gets as long as a send would.
  const disconnected = await eventually(() => trial.proxy.openConnections === 0, adapter.limitMs);
  const expected = 'no connection to the broker after close';
  demand(disconnected, expected, `${trial.proxy.openConnections} still open`);
  await adapter.process.ping();

  const exited = await trial.retire(adapter, adapter.limitMs);
  const { log, process } = adapter.process.worker;
  const open = log.lines.find(({ text }) => text.startsWith('Still open:'))?.text ?? '';
  const lingering = `it was running after ${adapter.limitMs} ms. ${open}`.trim();
  demand(exited, 'the process to end by itself after close', lingering);
  const { ending = '' } = process;
  demand(ending === 'exited with code 0', 'the process to end cleanly after close', `it ${ending}`);
}

export const closingChecks: AdapterCheck[] = [
  {
    id: 'adapter/send-after-close',
    level: 'required',
    rule: 'A send after close rejects.',
    remedy: 'Remember that the adapter is closed, so that a send neither reconnects nor returns quietly.',
    async run(trial) {
      const used = await closable(trial);
      if (used.adapter.process.closes === 'container')
        throw new LeftOut('the sender has no close of its own, so it cannot know that its client was closed');
      const unused = new Route(trial, await trial.adapter('brisk'), used.topic);
      for (const [which, route] of Object.entries({ 'had sent': used, 'had never sent': unused })) {
        await closeCleanly(route.adapter);
        const { outcome } = await route.send('A');
        const expected = 'a send after close to reject';
        demand(outcome === 'rejected', expected, `it resolved, on an adapter that ${which}`);
      }
    },
  },
  {
    id: 'adapter/close-mid-send',
    level: 'required',
    seconds: 2.5,
    rule: 'Closing the adapter does not make an unacknowledged send resolve.',
    remedy: 'On close, wait for open sends or reject them, and reject new ones.',
    async run(trial) {
      const route = await closable(trial);
      const [send] = await route.beginUnder('black-hole', 'A');
      const closing = route.adapter.close();
      const late = route.begin('B, sent as the close began,');
      await Promise.all([closing, send.ended]);
      await trial.dwell('a send made during the close', late.ended);
      demandUnresolved([send, late], 'on close, although nothing reached the broker');
    },
  },
  {
    id: 'adapter/close-leaves-nothing-open',
    level: 'required',
    rule: 'After close, no connection to the broker is open and nothing keeps the process alive.',
    remedy: 'Close every client, also those replaced after a failure, and clear every timer.',
    async run(trial) {
      const route = await closable(trial);
      if (trial.wire.cutIfConnected()) await route.demandRecovery('a cut');
      // After the cut, which would hide it: a client that is replaced for a refusal has a live connection.
      await route.send('a refused message', await trial.refused());
      await route.sendAgain('the send after it');
      await closeCleanly(route.adapter);
      await demandNothingOpen(trial, route.adapter);
    },
  },
  {
    id: 'adapter/close-during-outage',
    level: 'required',
    rule: 'An adapter that is closed while the broker is away does not go on to reconnect.',
    remedy: 'On close, stop the attempts to reconnect too, and do not skip that when there is no connection.',
    async run(trial) {
      const route = await closable(trial);
      trial.wire.cut(WHEN_IDLE);
      await trial.dwell('the adapter during an outage');
      // A polite close may fail, or wait for the broker. Only what it leaves behind is judged.
      const closing = route.adapter.close();
      await trial.dwell('the adapter during an outage', closing);
      trial.wire.restore();
      await closing;
      await trial.dwell('a closed adapter with its broker back');
      await demandNothingOpen(trial, route.adapter);
    },
  },
];
