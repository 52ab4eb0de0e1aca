import { testMessage } from './trial/messages';
import { demandUnresolved, sendAgain, untilCaught, warmUp, type AdapterCheck } from './trial/steps';

export const sendAfterLostAck: AdapterCheck = {
  id: 'adapter/send-after-lost-ack',
  level: 'required',
  seconds: 2.5,
  rule: 'After a send that reached the broker has rejected, a later send that resolves is stored.',
  remedy:
    "Never give a failed send's sequence number to another record. Replace the producer after any failure, or turn idempotence off in a client that reuses them, as kafkajs does.",
  async run(trial) {
    const warm = await warmUp(trial, 'brisk');
    const fault = trial.wire.impose('drop-replies');
    demandUnresolved(
      [await warm.adapter.send(testMessage('A', warm.topic))],
      'although every reply was lost',
    );
    fault.confirm();
    trial.wire.restore();
    const next = await sendAgain(trial, warm, 'B, sent on the same key after A had failed,');
    return { summary: `A rejected; B ${next.outcome}` };
  },
};

export const lostAck: AdapterCheck = {
  id: 'adapter/lost-ack',
  level: 'trait',
  rule: 'When one acknowledgement is lost, the send `rejects`, `resends` with a duplicate, `deduplicates` its resend, or `hangs`.',
  remedy:
    'None of these loses a message. Pin the value in the baseline, and let consumers expect duplicates.',
  async run(trial) {
    const { adapter, topic } = await warmUp(trial, 'patient');
    const fault = trial.wire.impose('drop-replies');
    const send = adapter.begin(testMessage('A', topic));
    await untilCaught(adapter, fault, [send]);
    demandUnresolved([send], 'although its acknowledgement was lost');
    fault.confirm();
    trial.wire.restore();
    const outcome = await send.ended;
    if (outcome !== 'resolved') return { trait: outcome === 'rejected' ? 'rejects' : 'hangs' };
    await trial.readBack();
    return { trait: send.copies.length > 1 ? 'resends' : 'deduplicates' };
  },
};

export const lateAck: AdapterCheck = {
  id: 'adapter/late-ack',
  level: 'required',
  seconds: 3,
  rule: 'An acknowledgement that comes after its send has given up does not resolve another send.',
  remedy: 'Match each acknowledgement to its own message, or drop the connection on which a send timed out.',
  async run(trial) {
    const { adapter, topic } = await warmUp(trial, 'brisk');
    const refusing = await trial.destination('refusing');
    const fault = trial.wire.impose('hold-replies');
    demandUnresolved([await adapter.send(testMessage('A', topic))], 'with the replies still held');
    fault.confirm();
    const next = adapter.begin(testMessage('B, which the broker refuses,', refusing.topic, { key: null }));
    await trial.dwell('a send behind a held acknowledgement', next.ended);
    trial.wire.restore();
    await adapter.settled(next);
  },
};
