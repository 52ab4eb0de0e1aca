import { demandUnresolved, warmUp, type AdapterCheck } from './trial/steps';

export const lostReplyChecks: AdapterCheck[] = [
  {
    id: 'adapter/send-after-lost-ack',
    level: 'required',
    seconds: 2.5,
    rule: 'After a send that reached the broker has rejected, a later send that resolves is stored.',
    remedy:
      "Never give a failed send's sequence number to another record. Replace the producer after any failure, or turn idempotence off in a client that reuses them, as kafkajs does.",
    async run(trial) {
      const route = await warmUp(trial, 'brisk');
      const fault = trial.wire.impose('drop-replies');
      demandUnresolved([await route.send('A')], 'although every reply was lost');
      fault.confirm();
      trial.wire.restore();
      const next = await route.sendAgain('B, sent on the same key after A had failed,');
      return { summary: `A rejected; B ${next.outcome}` };
    },
  },
  {
    id: 'adapter/lost-ack',
    level: 'trait',
    rule: 'When one acknowledgement is lost, the send `rejects`, `resends` with a duplicate, `deduplicates` its resend, or `hangs`.',
    remedy:
      'None of these loses a message. Pin the value in the baseline, and let consumers expect duplicates.',
    async run(trial) {
      const route = await warmUp(trial, 'patient');
      const [send, fault] = await route.beginUnder('drop-replies', 'A');
      demandUnresolved([send], 'although its acknowledgement was lost');
      fault.confirm();
      trial.wire.restore();
      const outcome = await send.ended;
      if (outcome !== 'resolved') return { trait: outcome === 'rejected' ? 'rejects' : 'hangs' };
      await trial.readBack();
      return { trait: send.copies.length > 1 ? 'resends' : 'deduplicates' };
    },
  },
  {
    id: 'adapter/late-ack',
    level: 'required',
    seconds: 3,
    rule: 'An acknowledgement that comes after its send has given up does not resolve another send.',
    remedy:
      'Match each acknowledgement to its own message, or drop the connection on which a send timed out.',
    async run(trial) {
      const route = await warmUp(trial, 'brisk');
      const refused = await trial.refused();
      const fault = trial.wire.impose('hold-replies');
      demandUnresolved([await route.send('A')], 'with the replies still held');
      fault.confirm();
      const next = route.begin('B, which the broker refuses,', refused);
      await trial.dwell('a send behind a held acknowledgement', next.ended);
      trial.wire.restore();
      await route.settled([next]);
    },
  },
];
