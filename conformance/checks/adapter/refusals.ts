import { randomBytes } from 'node:crypto';
import type { Destination } from '../../brokers/broker';
import { NotRun } from '../../harness/check';
import { testMessage, type TestMessage } from './trial/messages';
import type { AdapterSend } from './trial/sender';
import { demandUnresolved, regain, warmUp, type AdapterCheck } from './trial/steps';
import type { Trial } from './trial/trial';

const HUGE_BYTES = 4 * 1024 * 1024;

/** Random bytes, which no compression brings under the limit. */
export function oversizeMessage(label: string, { topic, oversizeBytes }: Destination): TestMessage {
  if (!oversizeBytes) throw new NotRun("The broker's size-limited destination has no oversizeBytes.");
  return testMessage(label, topic, { filling: randomBytes(oversizeBytes) });
}

/** Beyond the usual limits of clients too, where an adapter may have a size test of its own. */
export function hugeMessage(topic: string): TestMessage {
  return testMessage('a message of several megabytes', topic, { filling: randomBytes(HUGE_BYTES) });
}

/** For sends that the broker should have turned down. One that it stored whole proves nothing. */
async function demandRefused(trial: Trial, bad: readonly AdapterSend[]): Promise<void> {
  await trial.readBack();
  trial.scope.judge();
  const stored = bad.find(({ outcome }) => outcome === 'resolved');
  if (stored) throw new NotRun(`The broker stored ${stored.message.label}, which it was set up to refuse.`);
}

export const refusedRejects: AdapterCheck = {
  id: 'adapter/refused-rejects',
  level: 'required',
  rule: 'A send that the broker refuses rejects, whether the refusal is for good or for now.',
  remedy:
    'Look at what the broker answered: an error or a negative confirm is a reply too, even one that is called retriable.',
  async run(trial) {
    const warm = await warmUp(trial, 'brisk');
    const { adapter, topic } = warm;
    const destination = await trial.destination('refusing');
    const sends: AdapterSend[] = [];
    for (const label of ['the first refused message', 'the second refused message'])
      sends.push(await adapter.send(testMessage(label, destination.topic, { key: null })));
    await demandRefused(trial, sends);

    await regain(trial, warm, 'the send after a refusal');
    const untimely: AdapterSend[] = [];
    const errors = await trial.wire.refusingForNow(() => {
      untimely.push(...['A', 'B'].map((label) => adapter.begin(testMessage(label, topic))));
      return Promise.all(untimely.map(({ ended }) => ended));
    });
    if (errors.length === 0) return { summary: 'refused for good only' };
    demandUnresolved(untimely, `although the only answer was ${errors.join(' or ')}`);
    return { summary: `refused for good, and with ${errors.join(' and ')}` };
  },
};

export const unroutableRejects: AdapterCheck = {
  id: 'adapter/unroutable-rejects',
  level: 'required',
  rule: 'A send to a destination that leads nowhere rejects, unless the destination is created and stores it.',
  remedy:
    'Let "no such destination" through. On RabbitMQ, publish with `mandatory` and reject what is returned.',
  async run(trial) {
    const { adapter, topic } = await warmUp(trial, 'brisk');
    const nowhere = await trial.destination('unroutable');
    const alone = await adapter.send(testMessage('the unroutable message', nowhere.topic));
    // A return must be matched to its own message, not to whichever is confirmed next.
    const messages = [
      testMessage('A', topic),
      testMessage('the unroutable message between A and B', nowhere.topic),
      testMessage('B', topic),
    ];
    await Promise.all(messages.map((message) => adapter.send(message)));
    return {
      summary: alone.outcome === 'rejected' ? 'it rejected' : 'the destination was created, and stored it',
    };
  },
};

export const oversizeRejects: AdapterCheck = {
  id: 'adapter/oversize-rejects',
  level: 'required',
  rule: 'An oversize send rejects, and each small send around it is stored or rejects.',
  remedy:
    'Never skip, shorten or set aside a message that is too large. Reject, so that the relay reports it.',
  async run(trial) {
    const { adapter, topic } = await warmUp(trial, 'brisk');
    const destination = await trial.destination('size-limited');
    const trio = (when: string): TestMessage[] => [
      testMessage(`the small message before it (${when})`, destination.topic),
      oversizeMessage(`the oversize message (${when})`, destination),
      testMessage(`the small message after it (${when})`, destination.topic),
    ];
    const sends: AdapterSend[] = [];
    for (const message of trio('in turn')) sends.push(await adapter.send(message));
    sends.push(...(await Promise.all(trio('at once').map((message) => adapter.send(message)))));
    await demandRefused(
      trial,
      sends.filter((_, index) => index % 3 === 1),
    );

    // Where there is room for a shortened copy. Some brokers have room for all of it.
    await adapter.send(hugeMessage(topic));
  },
};
