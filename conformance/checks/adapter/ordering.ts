import { NotRun } from '../../harness/check';
import { resolvesWithin } from '../../support/waiting';
import { headerDifferences, keyDifferences } from './trial/compare';
import { testMessage } from './trial/messages';
import type { AdapterSend } from './trial/sender';
import {
  demandProxied,
  demandStored,
  demandUnresolved,
  objectToChanges,
  untilCaught,
  warmUp,
  type AdapterCheck,
} from './trial/steps';

const KEYS = ['order-1', 'order-2', 'order-3', 'order-4'];
const SENDS_PER_KEY = 8;
const AT_ONCE = 20;

export const order: AdapterCheck = {
  id: 'adapter/order',
  level: 'required',
  rule: 'Sends awaited one after another on a key keep their order and their partition.',
  remedy: 'Choose the partition from the key alone, and resolve a send only once it is stored.',
  async run(trial) {
    const { adapter, topic } = await warmUp(trial, 'patient');
    const sends: AdapterSend[] = [];
    for (let turn = 1; turn <= SENDS_PER_KEY; turn++) {
      // An uneven rotation, so that a round-robin cannot fall into step with the keys.
      for (const key of turn % 3 ? KEYS : KEYS.toReversed())
        sends.push(await adapter.send(testMessage(`${key}#${turn}`, topic, { key: Buffer.from(key) })));
    }
    await demandStored(trial, sends);
    return { summary: `${sends.length} sends on ${KEYS.length} keys` };
  },
};

export const concurrentSends: AdapterCheck = {
  id: 'adapter/concurrent-sends',
  level: 'required',
  rule: 'Twenty sends at once, on one key or on many, are twenty records, each with its own key, value and headers.',
  remedy: 'Share no sequence number, buffer or pending result between sends, and connect only once.',
  async run(trial) {
    const destination = await trial.destination();
    const adapter = await trial.adapter('patient');
    const burst = (name: string, keyOf: (n: number) => string = () => 'order-1'): AdapterSend[] =>
      Array.from({ length: AT_ONCE }, (_, n) =>
        adapter.begin(
          testMessage(`${name} ${n + 1}`, destination.topic, {
            key: Buffer.from(keyOf(n)),
            headers: { turn: `${name} ${n}` },
          }),
        ),
      );
    const judge = async (sends: AdapterSend[]): Promise<void> => {
      await demandStored(trial, await Promise.all(sends.map((send) => adapter.settled(send))));
      objectToChanges(trial, sends, (message, record) => [
        ...headerDifferences(message, record),
        ...keyDifferences(message, record, trial.venue.broker.keyInHeader),
      ]);
    };
    // The very first sends race to connect.
    await judge(burst('first send'));
    demandProxied(trial);
    await judge(burst('keyed send', (n) => `order-${n}`));

    // No send can end while the replies are held, so all twenty are open together.
    const fault = trial.wire.impose('hold-replies');
    const overlapping = burst('held send');
    const allTaken = await resolvesWithin(2 * trial.venue.timeoutMs, adapter.process.ping());
    await untilCaught(adapter, fault, overlapping);
    demandUnresolved(overlapping, "while the broker's replies were held");
    trial.wire.restore();
    await judge(overlapping);
    if (!allTaken)
      throw new NotRun(
        'The driver answered no request while sends were open. Run each send on its own thread.',
      );
    return { summary: `${3 * AT_ONCE} sends, in three bursts` };
  },
};

export const identicalMessages: AdapterCheck = {
  id: 'adapter/identical-messages',
  level: 'required',
  rule: 'Identical messages sent twice are two messages.',
  remedy: "Do not derive a de-duplication id from a message's key or content.",
  async run(trial) {
    const { adapter, topic } = await warmUp(trial, 'patient');
    const message = testMessage('A, one of four alike,', topic);
    const sends = [await adapter.send(message), await adapter.send(message)];
    sends.push(...(await Promise.all([adapter.send(message), adapter.send(message)])));
    await demandStored(trial, sends);
  },
};
