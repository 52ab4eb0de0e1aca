import type { Finding, TimelineEntry } from '../../reports/model';
import { withoutIds } from '../../reports/plain-text';
import { excerpt } from '../support/excerpt';
import { nameOf, short, witness } from './anomaly';
import type { Totals, Violation } from './check-history';
import type { Entry, HistoryEvent, Terms } from './history';

const NAMED_EVENTS = 4;
const RECENT_STEPS = 150;
const SHOWN_FAULTS = 12;

const faultText = (entry?: Entry): string | undefined =>
  entry?.type === 'fault' || (entry?.type === 'note' && entry.kind === 'fault') ? entry.text : undefined;

/** Baselines waive by key, and a consumer's findings have names of their own. */
const CONSUMER_KEYS: Partial<Record<Violation['kind'], string>> = { missing: 'lost', duplicated: 'repeated' };

/** An operator's commands count down from here, far below any writer. */
export const FIRST_OPERATOR = -1_000_000_000;

export const senderName = (from: number): string =>
  from <= FIRST_OPERATOR ? 'operator' : from < 0 ? `writer ${-from}` : `relay ${from}`;

/** The entries at these positions, in words. */
export function describeEntries(
  entries: readonly Entry[],
  positions: readonly number[],
  { role }: Pick<Terms, 'role'> = {},
): TimelineEntry[] {
  const begun = new Map(
    entries.flatMap((entry) => (entry.type === 'begin' ? [[entry.tx, entry.events]] : [])),
  );
  const labels = new Map([...begun.values()].flat().map(({ id, label }) => [id, label]));
  const eventsOf = (tx: number): string => {
    const events = begun.get(tx) ?? [];
    const named = (event: HistoryEvent): string => event.label ?? `${nameOf(event)} (${event.aggregate})`;
    const more = events.length > NAMED_EVENTS ? [`${events.length - NAMED_EVENTS} more`] : [];
    return [...events.slice(0, NAMED_EVENTS).map(named), ...more].join(', ');
  };
  const words = (entry: Entry): [string, TimelineEntry['kind'], string] | undefined => {
    switch (entry.type) {
      case 'begin':
        if (role) return [role === 'adapter' ? role : 'topic', 'send', `send ${eventsOf(entry.tx)}`];
        return ['writers', 'action', `tx ${entry.tx} appends ${eventsOf(entry.tx)}`];
      case 'commit':
        return role ? undefined : ['writers', 'action', `tx ${entry.tx} asks to commit`];
      case 'end': {
        const error = entry.error === undefined ? '' : `: ${excerpt(entry.error)}`;
        if (role === 'adapter')
          return [
            role,
            'state',
            `${eventsOf(entry.tx)} ${entry.result === 'committed' ? 'resolved' : 'rejected'}`,
          ];
        const result = entry.result === 'unknown' ? 'has an unknown result' : entry.result;
        return role ? undefined : ['writers', 'state', `tx ${entry.tx} ${result}${error}`];
      }
      case 'delivery':
      case 'refusal': {
        const what =
          entry.event === undefined ? 'an unknown message' : (labels.get(entry.event) ?? short(entry.event));
        if (role === 'consumer') return ['database', 'state', `an effect of ${what}`];
        const from = entry.from === undefined ? '' : ` from ${senderName(entry.from)}`;
        return [
          'destination',
          'send',
          `destination ${entry.type === 'delivery' ? 'stores' : 'fails'} ${what}${from}`,
        ];
      }
      case 'fault':
        return [entry.lane, 'fault', `${entry.lane}: ${entry.text}`];
      case 'stall':
        return ['suite', 'state', entry.text];
      case 'deadline':
        return ['suite', 'state', 'the suite stops waiting'];
      case 'note':
        return [entry.lane, entry.kind, entry.text];
      default:
        return undefined;
    }
  };
  return positions.flatMap((position) => {
    const entry = entries[position];
    const [lane, kind, text] = (entry && words(entry)) ?? [];
    return entry && kind ? { atMs: entry.at, lane: lane ?? '', kind, text: text ?? '' } : [];
  });
}

/** The few entries that show the violations, or else the latest ones, and in either case the faults that led there. */
export function storyOf(entries: readonly Entry[], violations: readonly Violation[] = []): number[] {
  const isRecounted = entries.some(({ type }) => type === 'recount');
  const where = (test: (entry: Entry, position: number) => boolean): number[] =>
    entries.flatMap((entry, position) => (test(entry, position) ? position : []));
  const isRoutine = ({ type }: Entry): boolean =>
    ['commit', 'deadline', 'kept'].includes(type) || (type === 'delivery' && isRecounted);
  const shown =
    violations.length > 0
      ? witness(...violations.flatMap(({ example }) => example.witness))
      : where((entry) => !isRoutine(entry)).slice(-RECENT_STEPS);
  const [from = 0, to = 0] = [shown[0], shown.at(-1)];
  const faults = where((entry, position) => faultText(entry) !== undefined && position < to);
  const earlier = faults.filter((position) => position < from);
  // Where there are too many, repeats give way first.
  const lastOfEach = new Map(
    earlier.map((position) => [withoutIds(faultText(entries[position]) ?? ''), position]),
  );
  const distinct = earlier.length > SHOWN_FAULTS ? witness(...lastOfEach.values()) : earlier;
  const before = violations.length > 0 ? earlier.slice(-2) : distinct.slice(-SHOWN_FAULTS);
  return witness(...before, ...faults.filter((position) => position > from).slice(0, SHOWN_FAULTS), ...shown);
}

export function findingOf({ kind, count, example }: Violation, { role }: Pick<Terms, 'role'> = {}): Finding {
  const { harm, expected, observed, fix } = example;
  const others = count > 1 ? ` (and ${count - 1} more like it)` : '';
  const key = (role === 'consumer' && CONSUMER_KEYS[kind]) || kind;
  return { key, harm, expected, observed: observed + others, fix };
}

export function describeTotals(totals: Totals): string {
  const { committed, rolledBack, unknown, failed, deliveries, duplicates } = totals;
  const failures = failed ? `, ${failed.count} not appended (the first error: ${excerpt(failed.error)})` : '';
  return `${committed} events committed, ${rolledBack} rolled back, ${unknown} unknown${failures}; ${deliveries} deliveries, ${duplicates} of them duplicates`;
}
