import type { HistoryEvent, Terms } from './history';

/** Tells which committed events the terms oblige the relay to deliver. Feed it events in commit order. */
export function obligation(terms: Terms): (event: HistoryEvent) => boolean {
  const blocked = new Set<string>();
  return ({ role, aggregate }) => {
    if (role === 'poison' && terms.poison === 'blocks-aggregate') blocked.add(aggregate);
    if (role === 'poison') return terms.poison === 'blocks-all';
    return role !== 'probe' && !blocked.has(aggregate);
  };
}
