import type { Observation } from '../../../harness/check';
import { plainly } from '../../../harness/sweep/explorer';
import { describePoint } from '../../../harness/sweep/points';
import type { Schedule, Step } from '../../../harness/sweep/schedule';
import type { Rig } from '../rig/rig';
import { demandReadableWire, marks, ordering, type BlackBoxCheck } from '../scenarios/check';
import { relayRoleOf } from './cast';
import { explorerOf } from './explorer-of';
import { FOLLOWER } from './policy';

type Explorer = ReturnType<typeof explorerOf>['explorer'];
/** By what a finding calls each. */
type Named = Record<string, Schedule>;

/** Beside the usual 503. None of these says that the message is at fault, and a gateway's does not say that it arrived. */
const HTTP_FAILURES: Record<string, Step> = {
  ...Object.fromEntries(
    [429, 500, 502, 504].map((status) => [`a send that is answered with ${status}`, { do: 'error', status }]),
  ),
  'a rejection that breaks off after its headers': { do: 'cut', status: 503 },
  'an acknowledgement that breaks off after its headers': { do: 'lost-reply', status: 200 },
};

const atTheSend = (rig: Rig, step: Step, ...more: Step[]): Schedule => ({
  journey: 'first',
  steps: [{ ...step, at: { key: `${relayRoleOf(rig)} sends` } }, ...more],
});

/** Schedules that have an id of their own, for a level or a remedy of their own. */
const playing =
  (schedulesOf: (rig: Rig, explorer: Explorer) => Named | Promise<Named>) =>
  async (rig: Rig): Promise<Observation> => {
    await rig.start();
    const { explorer } = explorerOf(rig, { lanes: 1 });
    const named = Object.entries(await schedulesOf(rig, explorer));
    await explorer.playAll(named.map(([text, schedule]) => ({ schedule, text, tries: 3, isOwed: true })));
    const summary = `${named.length} schedules played`;
    return rig.parts.scope.closed ? { summary } : rig.conclude(summary);
  };

export const failedSend: BlackBoxCheck = {
  id: 'black-box/failed-send',
  level: 'required',
  rule: 'An event arrives although its first send was rejected, cut off, or never acknowledged.',
  remedy:
    'Count a send as done only when it is acknowledged. Retry after an error, a 429 or any 5xx included, and after a connection that breaks, in the answer too.',
  run: playing((rig) => ({
    'a rejected send': atTheSend(rig, { do: 'error' }),
    'a send that is cut off': atTheSend(rig, { do: 'cut' }),
    'a lost acknowledgement': atTheSend(rig, { do: 'lost-reply' }),
    ...Object.fromEntries(
      Object.entries(rig.parts.settings.destination.kind === 'http' ? HTTP_FAILURES : {}).map(
        ([text, step]) => [text, atTheSend(rig, step)],
      ),
    ),
  })),
};

export const crashMidSend: BlackBoxCheck = {
  id: 'black-box/crash-mid-send',
  level: 'required',
  rule: 'An event arrives although the relay was killed or stopped while sending it.',
  remedy: 'Mark an event, or confirm a log position, only after the send is acknowledged. Let claims expire.',
  run: playing((rig) => ({
    'a kill in mid-send': atTheSend(rig, { do: 'kill', late: true }, { do: 'commit' }),
    // Shutdown has code of its own, which may settle a send that did not succeed.
    'a stop signal during a send that then fails': atTheSend(rig, { do: 'stop', late: true }),
  })),
};

export const orderBehindSlowSend: BlackBoxCheck = {
  id: 'black-box/order-behind-slow-send',
  level: 'required',
  rule: 'No event overtakes an earlier one that is still being sent, by this instance or by another.',
  remedy:
    'Claim only the head of each aggregate. SKIP LOCKED alone skips a locked head and takes the row behind it.',
  needs: [ordering],
  run: playing((rig) => ({
    'a commit to its aggregate during a slow send': {
      ...atTheSend(rig, { ...FOLLOWER, late: true }),
      instances: 2,
    },
  })),
};

export const lostCommitReply: BlackBoxCheck = {
  id: 'black-box/lost-commit-reply',
  level: 'hardening',
  rule: "Nothing is lost or stuck when one of the relay's writes commits and its reply is lost.",
  remedy: 'Treat a write whose reply is lost as perhaps done. Let claims expire.',
  needs: [marks],
  run: playing(async (rig, explorer) => {
    demandReadableWire(rig);
    await explorer.learnIdling();
    const points = await explorer.survey(undefined, plainly('first'));
    const commits = points.filter(
      ({ actor, isBusy, changes, toEnd }) => actor !== 'writer' && isBusy && changes && toEnd === 0,
    );
    rig.parts.scope.faults.arm('circumstance', 'a write by the relay', {
      evidence: () => commits.length,
      hint: 'If the relay writes nothing to the database, set blackBox.relay.marksRows to false.',
    });
    return Object.fromEntries(
      commits.map((point, index) => [
        `a lost reply to write ${index + 1}, ${describePoint(point)}`,
        { journey: 'first', steps: [{ do: 'lost-reply', at: point.place }] },
      ]),
    );
  }),
};
