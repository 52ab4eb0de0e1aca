import { demand } from '../../harness/check';
import { eventually } from '../../support/waiting';
import { testMessage } from './trial/messages';
import type { Sender } from './trial/sender';
import {
  closeCleanly,
  demandRecovery,
  demandUnresolved,
  refusedMessage,
  sendAgain,
  untilCaught,
  warmUp,
  type AdapterCheck,
} from './trial/steps';
import type { Trial } from './trial/trial';
import { WHEN_IDLE } from './trial/wire';

export const sendAfterClose: AdapterCheck = {
  id: 'adapter/send-after-close',
  level: 'required',
  rule: 'A send after close rejects.',
  remedy: 'Remember that the adapter is closed, so that a send neither reconnects nor returns quietly.',
  async run(trial) {
    const { adapter: used, topic } = await warmUp(trial, 'brisk');
    const unused = await trial.adapter('brisk');
    for (const [adapter, which] of [
      [used, 'had sent'],
      [unused, 'had never sent'],
    ] as const) {
      await closeCleanly(adapter);
      const { outcome } = await adapter.send(testMessage('A', topic));
      demand(
        outcome === 'rejected',
        'a send after close to reject',
        `it resolved, on an adapter that ${which}`,
      );
    }
  },
};

export const closeMidSend: AdapterCheck = {
  id: 'adapter/close-mid-send',
  level: 'required',
  seconds: 2.5,
  rule: 'Closing the adapter does not make an unacknowledged send resolve.',
  remedy: 'On close, wait for open sends or reject them, and reject new ones.',
  async run(trial) {
    const { adapter, topic } = await warmUp(trial, 'brisk');
    const fault = trial.wire.impose('black-hole');
    const send = adapter.begin(testMessage('A', topic));
    await untilCaught(adapter, fault, [send]);
    const closing = adapter.close();
    const late = adapter.begin(testMessage('B, sent as the close began,', topic));
    await Promise.all([closing, send.ended]);
    await trial.dwell('a send made during the close', late.ended);
    demandUnresolved([send, late], 'on close, although nothing reached the broker');
  },
};

async function demandNothingOpen(trial: Trial, adapter: Sender): Promise<void> {
  // A time-out that was never cleared gets as long as a send would.
  const disconnected = await eventually(() => trial.proxy.openConnections === 0, adapter.limitMs);
  demand(
    disconnected,
    'no connection to the broker after close',
    `${trial.proxy.openConnections} still open`,
  );
  await adapter.process.ping();

  const exited = await trial.retire(adapter, adapter.limitMs);
  const { log, process } = adapter.process.worker;
  const open = log.lines.find(({ text }) => text.startsWith('Still open:'))?.text ?? '';
  demand(
    exited,
    'the process to end by itself after close',
    `it was running after ${adapter.limitMs} ms. ${open}`.trim(),
  );
  demand(
    process.ending === 'exited with code 0',
    'the process to end cleanly after close',
    `it ${process.ending ?? ''}`,
  );
}

export const closeLeavesNothingOpen: AdapterCheck = {
  id: 'adapter/close-leaves-nothing-open',
  level: 'required',
  rule: 'After close, no connection to the broker is open and nothing keeps the process alive.',
  remedy: 'Close every client, also those replaced after a failure, and clear every timer.',
  async run(trial) {
    const warm = await warmUp(trial, 'brisk');
    const { adapter } = warm;
    if (trial.wire.cutIfConnected()) await demandRecovery(trial, warm, 'a cut');
    // After the cut, which would hide it: a client that is replaced for a refusal has a live connection.
    await adapter.send(await refusedMessage(trial, 'a refused message'));
    await sendAgain(trial, warm, 'the send after it');
    await closeCleanly(adapter);
    await demandNothingOpen(trial, adapter);
  },
};

export const closeDuringOutage: AdapterCheck = {
  id: 'adapter/close-during-outage',
  level: 'required',
  rule: 'An adapter that is closed while the broker is away does not go on to reconnect.',
  remedy: 'On close, stop the attempts to reconnect too, and do not skip that when there is no connection.',
  async run(trial) {
    const { adapter } = await warmUp(trial, 'brisk');
    trial.wire.cut(WHEN_IDLE);
    await trial.dwell('the adapter during an outage');
    // A polite close may fail, or wait for the broker. Only what it leaves behind is judged.
    const closing = adapter.close();
    await trial.dwell('the adapter during an outage', closing);
    trial.wire.restore();
    await closing;
    await trial.dwell('a closed adapter with its broker back');
    await demandNothingOpen(trial, adapter);
  },
};
