import type { JourneyStep } from './journey';

/** A `commit` is no fault but another actor's move: a writer commits an event just there, and none follows it. */
export const SWEEP_FAULTS = ['error', 'cut', 'lost-reply', 'kill', 'pause', 'commit'] as const;
export type SweepFault = (typeof SWEEP_FAULTS)[number];

/** An event's first send succeeds, or it fails once, or its sender dies in it. To a consumer, it is new or a repeat. `later` is an application's second request about an aggregate. */
export type JourneyName = 'first' | 'retry' | 'restart' | 'repeat' | 'later';

/** A step of a recorded journey, and how to know it again. */
export interface Point extends Pick<JourneyStep, 'actor' | 'key' | 'sql' | 'landmark'> {
  /** As in `retry/3`. */
  readonly id: string;
  readonly journey: JourneyName;
  /** What it is, where it is neither a statement nor a send. */
  readonly act?: string;
  /** The last landmark before it, and how often that had been passed. */
  readonly after?: { key: string; count: number; sameTransaction: boolean };
}

type Place = Omit<Point, 'id' | 'journey'>;

const isSend = ({ sql }: JourneyStep): boolean => sql === undefined;
const identity = ({ key, after }: Place): string => `${key}\n${after?.key ?? ''}\n${after?.count ?? 0}`;

/** Idle polls are left out: a step counts when its transaction has a landmark, or its actor does nothing else. */
function placesOf(
  steps: readonly JourneyStep[],
  journey: JourneyName,
  dedicated: readonly string[],
): Place[] {
  const busy = new Set(steps.flatMap(({ landmark, transaction }) => (landmark && transaction) || []));
  const from = journey === 'retry' || journey === 'restart' ? steps.findIndex(isSend) + 1 : 0;
  return steps.flatMap((step, index) => {
    const { actor, key, sql, landmark, transaction } = step;
    if (index < from || !(landmark || dedicated.includes(actor) || (transaction && busy.has(transaction))))
      return [];
    const earlier = steps
      .slice(0, index)
      .filter((one) => one.landmark && (one.actor === actor || isSend(one)));
    const last = earlier.at(-1);
    const after = last && {
      key: last.key,
      count: earlier.filter((one) => one.key === last.key).length,
      sameTransaction: transaction !== undefined && last.transaction === transaction,
    };
    return [{ actor, key, sql, landmark, after }];
  });
}

/**
 * The points that every recording of a journey has, so that housekeeping which happened to run in one is not
 * taken for a part of it. A retry's points begin after its failed send.
 */
export function pointsOf(
  journey: JourneyName,
  recordings: readonly (readonly JourneyStep[])[],
  dedicatedActors: readonly string[] = [],
): Point[] {
  const keysOf = recordings.map(
    (steps) => new Set(steps.flatMap(({ key, landmark }) => (landmark ? key : []))),
  );
  const [first = [], ...others] = recordings.map((steps) =>
    placesOf(
      steps.map((step) => ({
        ...step,
        landmark: step.landmark && keysOf.every((keys) => keys.has(step.key)),
      })),
      journey,
      dedicatedActors,
    ),
  );
  return [...new Map(first.map((place) => [identity(place), place]))]
    .filter(([known]) => others.every((places) => places.some((place) => identity(place) === known)))
    .map(([, place], index) => ({ ...place, journey, id: `${journey}/${index + 1}` }));
}

export const describePoint = ({ actor, sql, act = 'send' }: Point): string =>
  sql === undefined ? `the ${actor}'s ${act}` : `the ${actor}'s statement "${sql}"`;
