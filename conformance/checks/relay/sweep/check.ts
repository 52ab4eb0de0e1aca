import { Explorer, plainly } from '../../../harness/sweep/explorer';
import type { Policy } from '../../../harness/sweep/frontier';
import { busy, isSend } from '../../../harness/sweep/points';
import type { Schedule } from '../../../harness/sweep/schedule';
import type { RelayCheck } from '../scenario/scenario';
import { trackOf } from './track';

/** A driver polls when it is told to, and so has no wake-up to lose, no loop to stop, no second pass under way and no transaction before its append, which locks no row. */
const NO_SENSE = [
  'error-beside',
  'commit-ahead',
  'commit-across',
  'late-commit-ahead',
  'early-begin',
  'stop',
  'expire',
];

const POLICY: Policy = {
  mostFaults: 3,
  weigh({ base, point, isRepeat, stretch }, { name, step, lead }, worth) {
    const isMove = name === 'rival' || name === 'pause' || step.do === 'commit' || lead !== undefined;
    // An append holds no lease, and a send that is cut off or loses its reply just throws.
    if (NO_SENSE.includes(name) || (isMove && point.actor !== 'relay')) return undefined;
    if (isSend(point) && (name === 'cut' || name === 'lost-reply')) return undefined;
    if (base.journey === 'idle' && isMove && name !== 'commit') return undefined;
    // A new process is dear, so a kill is tried only where it leaves a state of its own.
    if (name === 'kill' && point.toEnd > 0) return 'same';
    const canWait = isRepeat && (stretch !== 'retry' || name === 'cut' || (isMove && name !== 'commit-same'));
    return worth === 'now' && canWait ? 'later' : worth;
  },
};

export const sweepCheck: RelayCheck = {
  id: 'relay/sweep',
  level: 'hardening',
  seconds: 7,
  rule: 'Whichever statement or send a fault, another commit or another worker meets, nothing is lost, invented, reordered, or repeated beyond that fault.',
  remedy: 'Read what the relay does at the step in the story.',
  async run(scenario) {
    const { context, scope } = scenario;
    const explorer = new Explorer(await trackOf(scenario), {
      ...POLICY,
      check: 'relay/sweep',
      run: context.run,
      lanes: 1,
      dedicated: ['writer'],
      another: async () => trackOf(await context.another(scope.root)),
      lacks: ({ journey }) =>
        journey !== 'first' && journey !== 'idle' && `a driver has no journey "${journey}"`,
    });
    const read = scope.faults.arm('circumstance', "the reading of the relay's statements", {
      hint: 'Turn off its own TLS in the driver.',
    });
    await explorer.learnIdling();
    read.strike(explorer.idling.length);
    read.confirm();
    return explorer.explore(async () => {
      const atTheSend = (action: 'error' | 'kill'): Schedule => ({
        journey: 'first',
        steps: [{ do: action, at: { key: 'relay sends' } }],
      });
      explorer.add('first', plainly('first'), busy(await explorer.survey(undefined, plainly('first'))), true);
      if (explorer.wants('retry'))
        explorer.add(
          'retry',
          atTheSend('error'),
          busy(await explorer.survey('retry', atTheSend('error'))),
          true,
        );
      if (explorer.wants('restart'))
        explorer.add(
          'restart',
          atTheSend('kill'),
          busy(explorer.pointsIn(await explorer.record('restart', atTheSend('kill')))),
        );
      explorer.add('idle', plainly('idle'), explorer.pointsIn(explorer.idling));
    });
  },
};
