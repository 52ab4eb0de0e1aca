import type { Finding } from '../../../../reports/model';
import { settle } from '../../../harness/aftermath';
import type { Action, Schedule, Step } from '../../../harness/sweep/schedule';
import type { Rig } from '../rig/rig';
import { startWithWriters } from '../scenarios/steps';
import { relayRoleOf } from '../sweep/cast';
import { explorerOf } from '../sweep/explorer-of';
import type { PlannedFault } from './plan';

/** What each random fault does to an event that is being sent. */
const AT_A_SEND: Partial<Record<PlannedFault['kind'], Action>> = {
  reject: 'error',
  'lose-ack': 'lost-reply',
  kill: 'kill',
  restart: 'stop',
  pause: 'pause',
};

/** One schedule for each kind of fault that has struck, and for the writers' own late commits. */
function suspectsOf(rig: Rig, struck: readonly PlannedFault['kind'][], { harm }: Finding): Schedule[] {
  const at = { key: `${rig.parts.gate.writersSend ? 'writer' : relayRoleOf(rig)} sends` };
  const follower: Step[] = harm === 'reordered' ? [{ do: 'commit', sameAggregate: true }] : [];
  const suspects: Step[][] = [
    ...Object.entries(AT_A_SEND).flatMap(([kind, action]) =>
      struck.some((one) => one === kind) ? [[{ do: action, at }, ...follower]] : [],
    ),
    [{ do: 'append' }, { do: 'commit', at }],
    ...follower.map((step) => [{ ...step, at, late: true }]),
  ];
  return suspects.map((steps) => ({ journey: 'first', instances: rig.instances.length, steps }));
}

/** Cuts a failed run down to a schedule of a few steps, where one of its faults does the same harm alone. */
export async function reproduce(rig: Rig, struck: readonly PlannedFault['kind'][]): Promise<void> {
  const { onCluster, scope } = rig.parts;
  if (onCluster) return;
  await settle(scope);
  const finding = scope.findings.find(({ harm }) => harm !== 'duplicated');
  if (!finding) return;
  // The relay may not bear another beside it.
  await scope.close();
  const fresh = await rig.parts.another();
  await startWithWriters(fresh);
  await explorerOf(fresh).explorer.reproduce(finding, suspectsOf(rig, struck, finding));
}
