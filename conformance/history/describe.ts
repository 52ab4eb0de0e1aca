import type { Finding, TimelineEntry } from '../../reports/model';
import { excerpt } from '../support/excerpt';
import { short, witness } from './anomaly';
import type { Totals, Violation } from './check-history';
import type { Entry } from './history';

const NAMED_EVENTS = 4;

export const senderName = (from: number): string => (from < 0 ? `writer ${-from}` : `relay ${from}`);

export function describeEntry(entry: Entry): TimelineEntry {
  const line = (lane: string, kind: TimelineEntry['kind'], text: string): TimelineEntry => ({
    atMs: entry.at,
    lane,
    kind,
    text,
  });
  switch (entry.type) {
    case 'begin': {
      const named = entry.events
        .slice(0, NAMED_EVENTS)
        .map((event) => `${short(event.id)} (${event.aggregate})`);
      if (entry.events.length > NAMED_EVENTS) named.push(`${entry.events.length - NAMED_EVENTS} more`);
      return line('writers', 'action', `tx ${entry.tx} appends ${named.join(', ')}`);
    }
    case 'commit':
      return line('writers', 'action', `tx ${entry.tx} asks to commit`);
    case 'end':
      return line(
        'writers',
        'state',
        `tx ${entry.tx} ${entry.result === 'unknown' ? 'has an unknown result' : entry.result}` +
          (entry.error === undefined ? '' : `: ${excerpt(entry.error)}`),
      );
    case 'delivery':
    case 'refusal': {
      const what = entry.event === undefined ? 'an unknown message' : short(entry.event);
      const from = entry.from === undefined ? '' : ` from ${senderName(entry.from)}`;
      return line(
        'destination',
        'send',
        `destination ${entry.type === 'delivery' ? 'stores' : 'fails'} ${what}${from}`,
      );
    }
    case 'fault':
      return line(entry.lane, 'fault', `${entry.lane} ${entry.text}`);
    case 'deadline':
      return line('suite', 'state', 'the suite stops waiting');
  }
}

/** The smallest part of the history that shows the violations. */
export function excerptOf(entries: readonly Entry[], violations: readonly Violation[]): Entry[] {
  return witness(...violations.flatMap(({ example }) => example.witness)).flatMap(
    (position) => entries[position] ?? [],
  );
}

export function findingOf({ kind, count, example }: Violation): Finding {
  const others = count > 1 ? ` (and ${count - 1} more like it)` : '';
  return { key: kind, expected: example.expected, observed: example.observed + others };
}

export function describeTotals(totals: Totals): string {
  const { committed, rolledBack, unknown, failed, deliveries, duplicates } = totals;
  const failures = failed ? `, ${failed.count} not appended (the first error: ${excerpt(failed.error)})` : '';
  return `${committed} events committed, ${rolledBack} rolled back, ${unknown} unknown${failures}; ${deliveries} deliveries, ${duplicates} of them duplicates`;
}
