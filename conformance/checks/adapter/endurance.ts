import { setTimeout as sleep } from 'node:timers/promises';
import { NotRun } from '../../harness/check';
import { runningMs } from '../../support/running-time';
import { RETRY_PAUSE_MS } from './trial/route';
import type { AdapterSend } from './trial/sender';
import { demandStored, demandUnresolved, warmUp, type AdapterCheck } from './trial/steps';

const OUTAGE_MS = 10_000;
const MANY = 3_000;
const LANES = 25;
const TRIES = 3;
const MANY_WITHIN_TIMEOUTS = 120;

export const enduranceChecks: AdapterCheck[] = [
  {
    id: 'adapter/long-outage',
    level: 'hardening',
    seconds: 10,
    rule: 'Through an outage of ten seconds no send resolves, and after it the adapter works again with no restart.',
    remedy: 'Put no limit on the attempts to reconnect, or open a new client when the old one has given up.',
    async run(trial) {
      const route = await warmUp(trial, 'brisk');
      trial.wire.cut();
      const sends: AdapterSend[] = [];
      // A relay goes on trying, which is what uses up a budget of failures.
      const endsAt = runningMs() + OUTAGE_MS;
      while (runningMs() < endsAt) {
        if (sends.at(-1)?.outcome !== 'pending')
          sends.push(route.begin(`send ${sends.length + 1} of the outage`));
        await sleep(RETRY_PAUSE_MS);
      }
      await route.adapter.takeTurn();
      demandUnresolved(sends, 'while the broker was unreachable');
      trial.wire.restore();
      await route.settled(sends);
      await route.demandRecovery('an outage of ten seconds');
      return { summary: `${sends.length} sends during the outage` };
    },
  },
  {
    id: 'adapter/silent-link',
    level: 'hardening',
    seconds: 3,
    rule: 'When its connection goes silent and never closes, the adapter opens another and works again.',
    remedy:
      'Close a connection on which a request has timed out. A host that vanishes sends no reset, and TCP takes many minutes to notice.',
    async run(trial) {
      const route = await warmUp(trial, 'brisk');
      trial.wire.silence().confirm();
      await route.demandRecovery('a connection went silent');
    },
  },
  {
    id: 'adapter/many-sends',
    level: 'hardening',
    rule: 'Three thousand sends through one adapter all resolve, and all can then be read.',
    remedy:
      'Do not trim or cap a destination as you write to it, and release what each send takes: its permit, channel or listener.',
    async run(trial) {
      const route = await warmUp(trial, 'patient');
      const limitMs = MANY_WITHIN_TIMEOUTS * trial.venue.timeoutMs;
      const deadline = runningMs() + limitMs;
      const sends: AdapterSend[] = [];
      let begun = 0;
      let failed: AdapterSend | undefined;
      const lane = async (_: unknown, index: number): Promise<void> => {
        const key = Buffer.from(`order-${index}`);
        while (begun < MANY && !failed && runningMs() < deadline) {
          const send = await route.persist(`send ${++begun}`, (tries) => tries < TRIES, { key });
          sends.push(send);
          if (send.outcome !== 'resolved') failed ??= send;
        }
      };
      await Promise.all(Array.from({ length: LANES }, lane));
      await demandStored(trial, await route.settled(failed ? [failed] : []));
      if (sends.length < MANY)
        throw new NotRun(
          `Only ${sends.length} of ${MANY} sends were made in ${limitMs} ms. Raise timeoutMs.`,
        );
      return { summary: `${MANY} sends, ${LANES} at a time` };
    },
  },
];
