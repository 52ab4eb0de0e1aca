import type { Policy, Row } from '../../../harness/sweep/frontier';
import { isSend } from '../../../harness/sweep/points';
import { isFault, isWrite, type Schedule, type Step } from '../../../harness/sweep/schedule';
import type { Tactic } from '../../../harness/sweep/tactics';
import type { Settings } from '../config/settings';

export const FOLLOWER: Step = { do: 'commit', sameAggregate: true };

const among = (value: string, ...values: string[]): boolean => values.includes(value);
/** With no event under way. */
const isQuiet = ({ stretch }: Row): boolean => among(stretch, 'tail', 'idle', 'start', 'reconnect');

function makesSense(
  settings: Settings,
  { base, point, stretch }: Row,
  { name, step, lead }: Tactic,
): boolean {
  const { append, promises, relayServes, sharesAggregates } = settings;
  const breaks = among(name, 'error', 'cut', 'lost-reply', 'kill');
  const follows = name === 'commit-same' && sharesAggregates;
  if (base.journey === 'replay') return !isSend(point) && (breaks || follows || name === 'rival');
  if (base.journey === 'give-up') return isSend(point) ? name === 'kill' : breaks || follows;
  // A process that is starting serves no request.
  if (isWrite(step) && relayServes && stretch === 'start') return false;
  if (base.journey === 'idle') return breaks || among(name, 'commit', 'commit-ahead', 'stop');
  const needsStatement = step.ahead ?? step.across;
  if (point.actor === 'writer' && (lead ?? needsStatement ?? among(name, 'rival', 'stop', 'expire')))
    return false;
  if ((step.sameAggregate ?? lead?.sameAggregate) && !sharesAggregates) return false;
  if (name === 'early-begin') return 'sql' in append && promises.ordering !== 'none';
  if (name === 'rival') return promises.instances !== 'one';
  return !(isSend(point) && needsStatement);
}

/** What can wait for `--explore`, since a schedule that every run plays comes close to it. */
function canWait({ relay }: Settings, row: Row, { name, step }: Tactic): boolean {
  const { stretch, point, isRepeat } = row;
  if (stretch === 'replay') return false;
  // So long a wait is a pause, and `competing-instances` has rivals look at a send.
  if (name === 'rival' && (isSend(point) || relay.pollIntervalMs >= 1_000)) return true;
  // What a new process reads may set where it goes on.
  if (name === 'late-commit')
    return !among(stretch, 'first', 'tail') && !(stretch === 'restart' && /^select/i.test(point.sql ?? ''));
  if (name === 'stop') return isRepeat || stretch !== 'first';
  if (name === 'late-commit-ahead') return isRepeat || !among(stretch, 'first', 'retry', 'recovery');
  if (among(name, 'error-beside', 'commit-across')) return isRepeat || !among(stretch, 'first', 'tail');
  if (isQuiet(row))
    return isFault(step) && name !== 'error' && (isRepeat || stretch === 'start') && !point.changes;
  if (isRepeat && stretch === 'recovery') return name !== 'error';
  if (isRepeat && !point.isFirm) return !(stretch === 'first' && name === 'commit');
  // Each of these first waits for every attempt, or for a start and a lease.
  if (stretch === 'give-up') return !among(name, 'error', 'kill', 'commit-same');
  if (stretch === 'restart')
    return isRepeat ? name !== 'error' : among(name, 'pause', 'rival', 'early-begin');
  if (stretch !== 'retry' || !isRepeat) return false;
  return !(among(name, 'error', 'kill', 'commit-same', 'rival') || (isSend(point) && isFault(step)));
}

/** A whole application polls seldom and starts slowly, and has many statements. */
function canWaitInApplication({ promises }: Settings, row: Row, { name }: Tactic): boolean {
  const { stretch, point, isRepeat } = row;
  if (stretch === 'replay') return false;
  if (isRepeat && among(stretch, 'retry', 'restart'))
    return !(isSend(point) && stretch === 'retry' && name === 'error');
  if (name === 'commit-same')
    return promises.ordering === 'none' || !(isSend(point) || among(stretch, 'later', 'retry'));
  if (name === 'commit') return stretch === 'later';
  if (name === 'pause') return !isSend(point);
  if (name === 'cut') return !isSend(point) && !(point.toEnd === 0 && point.changes);
  if (name === 'stop') return !(point.toEnd === 0 && point.changes);
  return among(name, 'late-commit', 'late-commit-ahead', 'rival', 'error-beside', 'commit-across');
}

export function policyOf(settings: Settings): Policy & { lacks(schedule: Schedule): string | false } {
  const { append, application, promises, sharesAggregates } = settings;
  return {
    mostFaults: promises.poison === 'dead-letter' ? 2 : 3,
    weigh(row, tactic, worth) {
      if (!makesSense(settings, row, tactic)) return undefined;
      // The operator's command has few statements, and no other check.
      if (row.stretch === 'replay' && tactic.name === 'rival') return 'now';
      const waits =
        canWait(settings, row, tactic) || (application && canWaitInApplication(settings, row, tactic));
      return worth === 'now' && waits ? 'later' : worth;
    },
    complete(schedule, { base, point, stretch }, { name, step }) {
      const mayFollow = promises.ordering !== 'none' && sharesAggregates && !schedule.steps.some(isWrite);
      // Giving up must free the events that wait behind, and leave alone one that is not yet delivered.
      if (base.journey === 'give-up') {
        const steps = schedule.steps.map((one) =>
          one.at && isWrite(one) ? { ...one, rejected: true } : one,
        );
        return { ...schedule, steps: mayFollow ? [FOLLOWER, ...steps] : steps };
      }
      if (!among(base.journey, 'first', 'later')) return schedule;
      // A second instance is there to take over from one that stands still or is killed.
      const isLeft = name === 'kill' && !application && stretch !== 'restart';
      const hasRival =
        promises.instances !== 'one' &&
        point.actor !== 'writer' &&
        (isLeft || among(name, 'pause', 'rival', 'expire'));
      // A follower tempts the relay to overtake. It would hide a lost wake-up, so a cut, which ends as an error does, has none.
      const isFollowed = isFault(step) && name !== 'cut' && mayFollow;
      // What the first instance writes when it wakes must leave its successor's open send alone.
      const follower = hasRival && name === 'pause' ? { ...FOLLOWER, rejected: true } : FOLLOWER;
      return {
        ...schedule,
        ...(hasRival && { instances: 2 }),
        steps: isFollowed ? [...schedule.steps, follower] : schedule.steps,
      };
    },
    lacks: ({ journey, instances = 1, steps }) =>
      (instances > 1 && promises.instances === 'one' && 'it takes two instances, and one is promised') ||
      (journey === 'repeat' && "it is a consumer's") ||
      (journey === 'later' && !('http' in append && append.http.later) && 'append.http has no "later"') ||
      (journey === 'give-up' && promises.poison !== 'dead-letter' && 'no dead letters are promised') ||
      (journey === 'replay' && !settings.replay && 'the config names no "replay"') ||
      (steps.some((step) => step.do === 'begin') &&
        !('sql' in append) &&
        'only append.sql can begin ahead of its append'),
  };
}
