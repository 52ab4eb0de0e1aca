import type { TimelineEntry } from './model';
import { withoutIds } from './plain-text';

export const BRIEF = { first: 0, last: 16, faults: 12 };

/**
 * A long timeline keeps its start, its end and the faults between. A number stands for steps left out.
 * Where the faults are too many, repeats give way first, and then those in the middle.
 */
export function abridged(timeline: readonly TimelineEntry[], room = BRIEF): (TimelineEntry | number)[] {
  const between = timeline.slice(room.first, Math.max(0, timeline.length - room.last));
  let faults = between.filter(({ kind }) => kind === 'fault');
  if (faults.length > room.faults) {
    const lastOfEach = new Set(new Map(faults.map((fault) => [withoutIds(fault.text), fault])).values());
    faults = faults.filter((fault, index) => index === 0 || lastOfEach.has(fault));
  }
  const kept = new Set([...faults.slice(0, room.faults / 2), ...faults.slice(-room.faults / 2)]);
  const rows: (TimelineEntry | number)[] = [];
  timeline.forEach((entry, index) => {
    const last = rows.at(-1);
    if (index < room.first || index >= timeline.length - room.last || kept.has(entry)) rows.push(entry);
    else if (typeof last === 'number') rows[rows.length - 1] = last + 1;
    else rows.push(1);
  });
  return rows;
}
