import { isSend, type Point } from './points';
import type { Step } from './schedule';
import { doesWork, LISTENS, MAY_WAIT } from './statements';

/** `now` is tried in every run, `later` under `--explore`, and so is `same`, which ends as an order that is tried does. */
export type Worth = 'now' | 'same' | 'later';

/** A column of the sweep: what can be done at a point. */
export interface Tactic {
  readonly name: string;
  /** It is followed by the point. */
  readonly text: string;
  readonly step: Step;
  /** It opens the schedule. */
  readonly lead?: Step;
  worth(point: Point): Worth;
}

const unless = (differs: boolean): Worth => (differs ? 'now' : 'same');
/** Nobody else can tell a BEGIN, a setting or an empty COMMIT from the step before it. */
const isSeen = (point: Point): boolean =>
  isSend(point) || doesWork(point.sql ?? '') || (point.toEnd === 0 && point.changes);
/** A transaction that breaks off leaves the same wherever it does, so that is tried just before its end, and after. */
const leavesState = (point: Point, toEnd: number): boolean =>
  isSend(point) || (point.changes && point.toEnd <= toEnd);
/** The relay cannot see an event before its writer's commit. */
const meetsWriter = (point: Point): Worth =>
  unless(point.actor === 'writer' ? point.toEnd === 1 : isSeen(point));

export const TACTICS: readonly Tactic[] = [
  { name: 'error', text: 'an error at', step: { do: 'error' }, worth: () => 'now' },
  {
    name: 'error-beside',
    text: "an error, while another event's send is open and about to fail, at",
    lead: { do: 'commit', rejected: true },
    step: { do: 'error' },
    worth: (point) => unless(!isSend(point) && isSeen(point)),
  },
  {
    name: 'cut',
    text: 'a cut before',
    step: { do: 'cut' },
    worth: (point) => unless(point.toEnd === 0 || (point.toEnd === 1 && isSeen(point))),
  },
  {
    name: 'lost-reply',
    text: 'a lost reply to',
    step: { do: 'lost-reply' },
    worth: (point) => unless(leavesState(point, 0)),
  },
  {
    name: 'kill',
    text: 'a kill after',
    step: { do: 'kill' },
    worth: (point) => unless(leavesState(point, 1)),
  },
  {
    name: 'pause',
    text: 'a pause past the lease after',
    step: { do: 'pause' },
    worth: (point) => unless(point.isBusy && isSeen(point)),
  },
  { name: 'commit', text: "another event's commit just after", step: { do: 'commit' }, worth: meetsWriter },
  {
    name: 'commit-same',
    text: 'a commit to the same aggregate just after',
    step: { do: 'commit', sameAggregate: true },
    worth: (point) => unless(isSeen(point)),
  },
  {
    name: 'commit-ahead',
    text: "another event's commit just before",
    step: { do: 'commit', ahead: true },
    worth: ({ sql = '' }) => unless(LISTENS.test(sql)),
  },
  {
    name: 'commit-across',
    text: 'a commit to the same aggregate during',
    step: { do: 'commit', sameAggregate: true, across: true },
    // One that has waited for a row sees that row anew, and all else as it was before the commit.
    worth: ({ sql = '' }) => unless(MAY_WAIT.test(sql)),
  },
  {
    name: 'late-commit',
    text: 'the commit of an earlier append just after',
    lead: { do: 'append', sameAggregate: true },
    step: { do: 'commit' },
    worth: meetsWriter,
  },
  {
    name: 'late-commit-ahead',
    text: 'the commit of an earlier append, whose send is about to fail, just before',
    lead: { do: 'append', sameAggregate: true },
    step: { do: 'commit', ahead: true, rejected: true },
    // A write may take in a row that its relay has never sent.
    worth: ({ sql = '', changes }) => unless(changes && MAY_WAIT.test(sql)),
  },
  {
    name: 'early-begin',
    text: 'an append by a transaction that began earlier, just after',
    lead: { do: 'begin' },
    step: { do: 'commit', sameAggregate: true },
    worth: (point) => unless(point.isBusy && isSeen(point)),
  },
  {
    name: 'rival',
    text: "another instance's turn just after",
    step: { do: 'rival' },
    worth: (point) => unless(point.isBusy && isSeen(point)),
  },
  {
    name: 'stop',
    text: 'a stop signal after',
    step: { do: 'stop' },
    worth: (point) => (point.isBusy && isSeen(point) && !isSend(point) ? 'now' : 'later'),
  },
  { name: 'expire', text: 'a reply held past the lease, to', step: { do: 'expire' }, worth: () => 'later' },
  {
    name: 'rollback',
    text: 'the rollback of an earlier append just after',
    lead: { do: 'append', sameAggregate: true },
    step: { do: 'rollback' },
    worth: () => 'later',
  },
];
