import type { Harm } from '../../../reports/model';
import { oneLine } from '../../../reports/plain-text';
import type { Journey, JourneyStep, Strike } from './journey';
import { isWrite, type Action, type JourneyName, type Step } from './schedule';
import { doesWork, gistOf } from './statements';

const SQL_LENGTH = 120;
const MOST_SEQUELS = 3;

export interface Story {
  /** `step` is the step of the schedule that a line tells of. */
  readonly lines: readonly { actor: string; text: string; step?: Step }[];
  /** Every step struck. */
  readonly isWhole: boolean;
}

const byWriter = (text: string) => ({ actor: 'writer', text });
const OUTSETS: Record<JourneyName, Story['lines']> = {
  first: [byWriter('appends event A')],
  later: [byWriter('appends event A, the second of its aggregate')],
  repeat: [byWriter('publishes event A a second time')],
  'give-up': [byWriter('commits event A, which the destination refuses every time')],
  replay: [
    byWriter('commits event A, which is refused until it is a dead letter'),
    { actor: 'operator', text: 'runs the replay command' },
  ],
  idle: [],
};
/** What becomes of the statement, and of the send, that a fault meets. */
const RESULTS: Partial<Record<Action, [string, string]>> = {
  error: ['an error', 'rejected'],
  cut: ['the connection closes before it', 'the connection closes before it'],
  'lost-reply': ['it runs, and its reply is lost', 'stored, and the answer is lost'],
};
const DEEDS: Partial<Record<Action, string>> = {
  cut: 'loses its database sessions',
  kill: 'is killed, and started again',
  pause: 'stands still for longer than the lease',
  stop: 'is asked to stop, and started again',
  rival: 'waits, while another takes its next step',
  expire: 'waits for that answer until the lease has run out',
};

const MORALS: Partial<Record<Harm, string>> = {
  lost: 'every event arrives',
  stalled: 'every event arrives in time',
  reordered: 'the order holds',
};

function resultOf({ do: action, status }: Step, isSend: boolean): string | undefined {
  if (status === undefined) return RESULTS[action]?.[Number(isSend)];
  return `answered with ${status}${action === 'error' ? '' : ', and the connection closes in the body'}`;
}

function lineOf({ actor, key, sql, rows }: JourneyStep, fault?: Step) {
  const counted =
    rows === undefined || !doesWork(sql ?? '') ? undefined : `${rows || 'no'} row${rows === 1 ? '' : 's'}`;
  const result = (fault && resultOf(fault, sql === undefined)) ?? counted;
  const what = sql === undefined ? key.replace(/^\w+ /, '').replace(/^sends$/, '$& event A') : gistOf(sql);
  return { actor, text: `${oneLine(what, SQL_LENGTH)}${result ? `  → ${result}` : ''}` };
}

/** What the subject did next, up to its first write. */
function sequelOf(steps: readonly JourneyStep[], { met, position }: Strike): JourneyStep[] {
  const next = steps
    .slice(position)
    .filter((step) => step !== met && step.rows !== undefined && doesWork(step.sql ?? ''))
    .slice(0, MOST_SEQUELS);
  return next.slice(
    0,
    1 +
      Math.max(
        0,
        next.findIndex(({ mayHaveWritten }) => mayHaveWritten),
      ),
  );
}

/** The last write between two strikes, which the second one's statement goes on from. */
function leadUpTo(
  steps: readonly JourneyStep[],
  { met, position }: Strike,
  previous?: Strike,
): JourneyStep[] {
  if (!met || !previous?.met) return [];
  const between = steps.slice(previous.position, position).filter((step) => step !== previous.met);
  return between.filter(({ mayHaveWritten, rows }) => mayHaveWritten && rows).slice(-1);
}

/** A played schedule, in the subject's own SQL. */
export function storyOf({ schedule, strikes, steps, isPlayed, isProbed }: Journey): Story {
  let [events, isOpen] = [Number(schedule.journey !== 'idle'), false];
  const written = (step: Step): string => {
    if (step.do === 'begin') return 'begins another transaction, and does other work in it';
    const event = `event ${String.fromCharCode(64 + (isOpen ? events : ++events))}`;
    isOpen = step.do === 'append';
    const where = step.sameAggregate && schedule.journey !== 'idle' ? ", of A's aggregate" : '';
    const verb = { append: 'appends', rollback: 'rolls back' }[step.do as string] ?? 'commits';
    const dies = schedule.journey === 'replay' ? ', which becomes a dead letter too' : '';
    const fate = step.rejected ? ', whose first send stays open and then fails' : dies;
    return `${verb} ${event}${where}${isOpen ? ', and does not commit yet' : fate}`;
  };
  const placed = strikes.findLast(({ met }) => met);
  const sequels = placed ? sequelOf(steps, placed) : [];
  // A commit that follows the last place at once may come before some of them.
  const strikeBefore = (one: JourneyStep) =>
    strikes.findLast((strike) => strike === placed || strike.position <= steps.indexOf(one));
  const told = strikes.map((strike, index) => [
    ...leadUpTo(steps, strike, strikes[index - 1]).map((one) => lineOf(one)),
    ...linesOf(strike),
  ]);
  function linesOf(strike: Strike): Story['lines'] {
    const { step, met, actor } = strike;
    const sequel = sequels.filter((one) => strikeBefore(one) === strike).map((one) => lineOf(one));
    if (met && step.across) {
      const appends = written({ ...step, do: 'append' });
      return [
        byWriter(appends),
        lineOf(met),
        { ...byWriter(`${written({ do: 'commit' })}, during that statement`), step },
      ];
    }
    if (met && RESULTS[step.do]) return [{ ...lineOf(met, step), step }, ...sequel];
    const deed = isWrite(step)
      ? { actor: 'writer', text: written(step), step }
      : { actor: actor?.role ?? 'relay', text: DEEDS[step.do] ?? step.do, step };
    return [...(met && !step.ahead ? [lineOf(met)] : []), deed, ...sequel];
  }
  const leading = schedule.journey === 'give-up' ? 0 : strikes.findIndex(({ met }) => met);
  told.splice(leading < 0 ? told.length : leading, 0, [...OUTSETS[schedule.journey]]);
  if (isProbed) told.push([byWriter('commits one more event, once all else has arrived')]);
  return { lines: told.flat(), isWhole: isPlayed };
}

/** `needed` are the steps without which the schedule was seen to pass. */
export function storyLines({ lines }: Story, needed: readonly Step[] = [], harm?: Harm): string[] {
  const width = Math.max(0, ...lines.map(({ actor }) => actor.length));
  const numbers = lines.flatMap(({ step }, index) => (step && needed.includes(step) ? index + 1 : []));
  const which = numbers.length > 1 ? `step ${numbers.join(' or step ')}` : `step ${numbers.join()}`;
  return [
    ...lines.map(({ actor, text }, index) => `${index + 1}  ${actor.padEnd(width)}  ${text}`),
    ...(numbers.length > 0
      ? [`Without ${which} at that point, ${(harm && MORALS[harm]) ?? 'this does not happen'}.`]
      : []),
  ];
}
