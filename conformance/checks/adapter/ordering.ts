import { TryAgain } from '../../harness/scope';
import { times } from '../../support/times';
import { resolvesWithin } from '../../support/waiting';
import { headerDifferences, keyDifferences } from './trial/compare';
import { Route } from './trial/route';
import type { AdapterSend } from './trial/sender';
import { demandProxied, demandStored, demandUnresolved, objectToChanges, warmUp } from './trial/steps';
import type { AdapterCheck } from './trial/steps';

const KEYS = ['order-1', 'order-2', 'order-3', 'order-4'];
const SENDS_PER_KEY = 8;
const AT_ONCE = 20;

export const orderingChecks: AdapterCheck[] = [
  {
    id: 'adapter/order',
    level: 'required',
    rule: 'Sends awaited one after another on a key keep their order and their partition.',
    remedy: 'Choose the partition from the key alone, and resolve a send only once it is stored.',
    async run(trial) {
      const route = await warmUp(trial, 'patient');
      const sends: AdapterSend[] = [];
      for (let turn = 1; turn <= SENDS_PER_KEY; turn++) {
        // An uneven rotation, so that a round-robin cannot fall into step with the keys.
        for (const key of turn % 3 ? KEYS : KEYS.toReversed())
          sends.push(await route.send(`${key}#${turn}`, { key: Buffer.from(key) }));
      }
      await demandStored(trial, sends);
      return { summary: `${sends.length} sends on ${KEYS.length} keys` };
    },
  },
  {
    id: 'adapter/concurrent-sends',
    level: 'required',
    rule: 'Twenty sends at once, on one key or on many, are twenty records, each with its own key, value and headers.',
    remedy: 'Share no sequence number, buffer or pending result between sends, and connect only once.',
    async run(trial) {
      const { topic } = await trial.destination();
      const route = new Route(trial, await trial.adapter('patient'), topic);
      const burst = (name: string, keyOf: (n: number) => string = () => 'order-1'): AdapterSend[] =>
        times(AT_ONCE, (n) =>
          route.begin(`${name} ${n + 1}`, { key: Buffer.from(keyOf(n)), headers: { turn: `${name} ${n}` } }),
        );
      const judge = async (sends: AdapterSend[]): Promise<void> => {
        await demandStored(trial, await route.settled(sends));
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
      const allTaken = await resolvesWithin(2 * trial.venue.timeoutMs, route.adapter.process.ping());
      await route.untilCaught(fault, overlapping);
      demandUnresolved(overlapping, "while the broker's replies were held");
      trial.wire.restore();
      await judge(overlapping);
      if (!allTaken)
        throw new TryAgain(
          'The driver answered no request while sends were open. Run each send on its own thread.',
        );
      return { summary: `${3 * AT_ONCE} sends, in three bursts` };
    },
  },
  {
    id: 'adapter/identical-messages',
    level: 'required',
    rule: 'Identical messages sent twice are two messages.',
    remedy: "Do not derive a de-duplication id from a message's key or content.",
    async run(trial) {
      const route = await warmUp(trial, 'patient');
      const first = await route.send('A, one of four alike,');
      const again = (): Promise<AdapterSend> => route.send(first.message.label, first.message);
      const sends = [first, await again(), ...(await Promise.all([again(), again()]))];
      await demandStored(trial, sends);
    },
  },
];
