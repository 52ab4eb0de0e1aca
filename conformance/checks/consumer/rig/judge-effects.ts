import type { Finding } from '../../../../reports/model';
import { excerpt } from '../../../support/excerpt';
import type { Promises } from '../config';

/** An event that is on the topic. */
export interface Expected {
  readonly id: string;
  /** How findings and timelines name it. */
  readonly label: string;
  readonly aggregate: string;
  /** Its place in its aggregate, whatever its place on the topic. */
  readonly sequence: number;
  /** It may have no effect, though never two. */
  readonly optional?: boolean;
}

const SHOWN = 3;

function some(texts: readonly string[]): string {
  const more = texts.length - SHOWN;
  return texts.slice(0, SHOWN).join(', ') + (more > 0 ? `, and ${more} more` : '');
}

/** `published` is in the order of first copies on the topic, and `effects` holds event ids in the order of applying. */
export function judgeEffects(
  published: readonly Expected[],
  effects: readonly string[],
  ordering: Promises['ordering'],
): Finding[] {
  const counts = new Map<string, number>();
  for (const id of effects) counts.set(id, (counts.get(id) ?? 0) + 1);
  const known = new Set(published.map(({ id }) => id));
  const kinds = [
    {
      key: 'lost',
      expected: 'an effect for every event',
      cases: published.flatMap(({ id, label, optional }) =>
        optional || counts.has(id) ? [] : `${label} has none`,
      ),
    },
    {
      key: 'repeated',
      expected: 'no second effect of an event',
      cases: published.flatMap(({ id, label }) => {
        const count = counts.get(id) ?? 0;
        return count > 1 ? `${label} has ${count} effects` : [];
      }),
    },
    {
      key: 'invented',
      expected: 'no effect without an event',
      cases: [...counts.keys()].flatMap((id) =>
        known.has(id) ? [] : `"${excerpt(id)}" was never published`,
      ),
    },
    {
      key: 'out-of-order',
      expected: `each aggregate's effects in ${ordering === 'sequence' ? 'the order of {{sequence}}' : "the topic's order"}`,
      cases: ordering === 'none' ? [] : overtakings(published, [...counts.keys()], ordering),
    },
  ];
  return kinds.flatMap(({ cases, ...finding }) =>
    cases.length > 0 ? { ...finding, observed: some(cases) } : [],
  );
}

function overtakings(published: readonly Expected[], applied: readonly string[], ordering: string): string[] {
  const ranked = new Map(
    published.map((event, index) => [
      event.id,
      { event, rank: ordering === 'sequence' ? event.sequence : index },
    ]),
  );
  const furthest = new Map<string, { event: Expected; rank: number }>();
  return applied.flatMap((id) => {
    const current = ranked.get(id);
    if (!current) return [];
    const ahead = furthest.get(current.event.aggregate);
    if (ahead && ahead.rank > current.rank) return `${ahead.event.label} came before ${current.event.label}`;
    furthest.set(current.event.aggregate, current);
    return [];
  });
}
