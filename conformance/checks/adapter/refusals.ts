import { NotRun } from '../../harness/check';
import { huge, type MessageParts } from './trial/messages';
import type { AdapterSend } from './trial/sender';
import { demandUnresolved, warmUp, type AdapterCheck } from './trial/steps';
import type { Trial } from './trial/trial';

/** For sends that the broker should have turned down. One that it stored whole proves nothing. */
async function demandRefused(trial: Trial, bad: readonly AdapterSend[]): Promise<void> {
  await trial.readBack();
  trial.scope.judge();
  const stored = bad.find(({ outcome }) => outcome === 'resolved');
  if (stored) throw new NotRun(`The broker stored ${stored.message.label}, which it was set up to refuse.`);
}

export const refusalChecks: AdapterCheck[] = [
  {
    id: 'adapter/refused-rejects',
    level: 'required',
    rule: 'A send that the broker refuses rejects, whether the refusal is for good or for now.',
    remedy:
      'Look at what the broker answered: an error or a negative confirm is a reply too, even one that is called retriable.',
    async run(trial) {
      const route = await warmUp(trial, 'brisk');
      const refused = await trial.refused();
      const sends: AdapterSend[] = [];
      for (const label of ['the first refused message', 'the second refused message'])
        sends.push(await route.send(label, refused));
      await demandRefused(trial, sends);

      await route.regain('the send after a refusal');
      const forNow = await trial.wire.refusingForNow(() => [route.begin('A'), route.begin('B')]);
      const { errors } = forNow;
      if (errors.length === 0) return { summary: 'refused for good only' };
      demandUnresolved(forNow.sends, `although the only answer was ${errors.join(' or ')}`);
      return { summary: `refused for good, and with ${errors.join(' and ')}` };
    },
  },
  {
    id: 'adapter/unroutable-rejects',
    level: 'required',
    rule: 'A send to a destination that leads nowhere rejects, unless the destination is created and stores it.',
    remedy:
      'Let "no such destination" through. On RabbitMQ, publish with `mandatory` and reject what is returned.',
    async run(trial) {
      const route = await warmUp(trial, 'brisk');
      const nowhere = await trial.refused('unroutable');
      const alone = await route.send('the unroutable message', nowhere);
      // A return must be matched to its own message, not to whichever is confirmed next.
      const between = 'the unroutable message between A and B';
      await Promise.all([route.send('A'), route.send(between, nowhere), route.send('B')]);
      if (alone.outcome === 'rejected') return { summary: 'it rejected' };
      return { summary: 'the destination was created, and stored it' };
    },
  },
  {
    id: 'adapter/oversize-rejects',
    level: 'required',
    rule: 'An oversize send rejects, and each small send around it is stored or rejects.',
    remedy:
      'Never skip, shorten or set aside a message that is too large. Reject, so that the relay reports it.',
    async run(trial) {
      const route = await warmUp(trial, 'brisk');
      const oversize = await trial.refused('size-limited');
      const trio = (when: string): [string, MessageParts][] => [
        [`the small message before it (${when})`, { topic: oversize.topic }],
        [`the oversize message (${when})`, oversize],
        [`the small message after it (${when})`, { topic: oversize.topic }],
      ];
      const sends: AdapterSend[] = [];
      for (const message of trio('in turn')) sends.push(await route.send(...message));
      sends.push(...(await Promise.all(trio('at once').map((message) => route.send(...message)))));
      const oversizeSends = sends.filter((_, index) => index % 3 === 1);
      await demandRefused(trial, oversizeSends);

      // Where there is room for a shortened copy. Some brokers have room for all of it.
      await route.send('a message of several megabytes', huge());
    },
  },
];
