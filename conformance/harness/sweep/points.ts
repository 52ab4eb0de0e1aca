import type { Transaction } from '../../faults/postgres/round-trip';
import { tablesIn } from '../../faults/postgres/statements';
import { excerpt } from '../../support/excerpt';
import type { JourneyStep } from './journey';
import type { Place } from './schedule';
import { ONLY_COMMITS, concerns, doesWork, gistOf } from './statements';

export type Trace = readonly JourneyStep[];

/** A step that the subject was seen to take, with what decides which orders can differ there. */
export interface Point {
  readonly place: Place;
  readonly actor: string;
  /** Absent for a send. */
  readonly sql?: string;
  /** What it is, where it is neither a statement nor a send. */
  readonly act?: string;
  /** Its transaction has a landmark, or its actor does nothing else. The others are polls, and the like. */
  readonly isBusy: boolean;
  /** No journey can do without it. */
  readonly isFirm: boolean;
  /** It is the first of its kind, a send, or follows from its transaction. Two that run side by side may change places. */
  readonly isDependable: boolean;
  /** It or its transaction is about the outbox. */
  readonly matters: boolean;
  /** The same statement is another transition when it meets rows. */
  readonly transition: string;
  /** How many more statements its transaction has. */
  readonly toEnd: number;
  /** Its transaction changes something. */
  readonly changes: boolean;
}

export interface Reading {
  /** Actors that do nothing but the journey. */
  readonly dedicated?: readonly string[];
  /** Those of the outbox. */
  readonly tables?: ReadonlySet<string>;
  /** The keys of what the subject does with nothing to do. */
  readonly polls?: ReadonlySet<string>;
}

export const identityOf = ({ place: { key, within, after } }: Point): string =>
  JSON.stringify([key, within, after?.key, after?.count]);

export const isSend = ({ sql }: Pick<Point, 'sql'>): boolean => sql === undefined;

export const busy = (points: readonly Point[]): Point[] => points.filter(({ isBusy }) => isBusy);

/** The first of each. */
export const distinct = (points: readonly Point[], by = identityOf): Point[] => {
  const seen = new Set<string>();
  return points.filter((point) => !seen.has(by(point)) && seen.add(by(point)));
};

export const tablesOf = (trace: Trace): string[] => trace.flatMap(({ sql = '' }) => tablesIn(sql));

const isFirm = ({ named, mayHaveWritten }: JourneyStep): boolean => named === true || mayHaveWritten === true;

/**
 * The last landmark that must come before a step. A read of another transaction may come sooner or later, and more or
 * less often, and so may any statement beside a send.
 */
function landmarkBefore(trace: Trace, index: number): Place['after'] {
  const { actor, sql, transaction, overlaps = 0 } = trace[index] ?? {};
  const isOwn = (one: JourneyStep): boolean => transaction !== undefined && one.transaction === transaction;
  const earlier = trace
    .slice(0, index)
    .filter((one, position) => one.landmark && (position < index - overlaps || isOwn(one)));
  const last = earlier.findLast(
    (one) => isSend(one) || (sql !== undefined && one.actor === actor && (isFirm(one) || isOwn(one))),
  );
  const count = earlier.filter((one) => one.key === last?.key).length;
  return last && { key: last.key, count, sameTransaction: isOwn(last) };
}

/** One point for each step. */
export function pointsIn(trace: Trace, { dedicated = [], tables = new Set(), polls }: Reading = {}): Point[] {
  const transactions = new Map<Transaction | JourneyStep, JourneyStep[]>();
  for (const step of trace) {
    const members = transactions.get(step.transaction ?? step) ?? [];
    transactions.set(step.transaction ?? step, members);
    members.push(step);
  }
  const [seen, seenBusy] = [new Set<string>(), new Set<string>()];
  return trace.map((step, index) => {
    const { actor, key, sql, landmark, transaction, rows } = step;
    const members = transactions.get(transaction ?? step) ?? [];
    const isBusy = dedicated.includes(actor) || members.some((one) => one.landmark);
    // The first of its kind is known without a landmark, and so whatever a mend does to the steps before it.
    const isPlain = !seen.has(key) && isBusy && doesWork(sql ?? '') && !polls?.has(key);
    const after = isPlain ? undefined : landmarkBefore(trace, index);
    const isDependable = !seenBusy.has(key) || sql === undefined || after?.sameTransaction === true;
    seen.add(key);
    if (isBusy) seenBusy.add(key);
    const commits = ONLY_COMMITS.test(sql ?? '');
    const isAbout = (one: JourneyStep): boolean =>
      one.sql === undefined ||
      (doesWork(one.sql) &&
        (one.named === true ||
          (dedicated.includes(actor) && !!one.mayHaveWritten) ||
          concerns(one.sql, tables)));
    const within = commits && !after?.sameTransaction ? step.within : undefined;
    const empty = rows === 0 && !isBusy && !commits;
    const changes = members.some((one) => one.mayHaveWritten);
    return {
      place: {
        key,
        ...(landmark && { landmark }),
        ...(empty && { empty }),
        ...(within && { within }),
        ...(after && { after }),
      },
      actor,
      sql: sql && excerpt(gistOf(sql), 400),
      isBusy,
      isDependable,
      isFirm: dedicated.includes(actor) || members.some(isFirm),
      matters:
        sql === undefined ||
        (rows !== undefined && (commits ? changes && members.some(isAbout) : isAbout(step))),
      transition: commits ? `${key} ${step.within ?? ''}` : `${key} ${Boolean(rows)}`,
      toEnd: members.length - 1 - members.indexOf(step),
      changes,
    };
  });
}

/** What every recording has, so that housekeeping which happened to run in one is not taken for a part of the journey. */
export function sharedPoints(recordings: readonly Trace[], reading?: Reading): Point[] {
  const keys = recordings.map(
    (trace) => new Set(trace.flatMap(({ key, landmark }) => (landmark ? key : []))),
  );
  const isShared = (step: JourneyStep): boolean => step.landmark && keys.every((one) => one.has(step.key));
  const [first = [], ...others] = recordings.map((trace) =>
    distinct(
      pointsIn(
        trace.map((step) => ({ ...step, landmark: isShared(step) })),
        reading,
      ),
      (point) => `${point.isBusy} ${identityOf(point)}`,
    ),
  );
  // A poll comes anywhere, so only a busy step is held to its landmark.
  const isAlike = (one: Point, other: Point): boolean =>
    one.isBusy ? other.isBusy && identityOf(one) === identityOf(other) : one.place.key === other.place.key;
  return first.filter((point) => others.every((points) => points.some((other) => isAlike(point, other))));
}

/** A statement that is new needs no landmark to be known again. */
export const loosely = (point: Point): Point =>
  point.place.after?.sameTransaction && !doesWork(point.sql ?? '')
    ? point
    : { ...point, place: { ...point.place, after: undefined } };

export const describePoint = ({ actor, sql, act = 'send' }: Pick<Point, 'actor' | 'sql' | 'act'>): string =>
  sql === undefined ? `the ${actor}'s ${act}` : `the ${actor}'s statement "${sql}"`;
