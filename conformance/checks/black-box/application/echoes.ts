import type { Finding } from '../../../../reports/model';
import { excerpt } from '../../../support/excerpt';
import type { Answer } from './http';

/** Two clocks may agree in every quiet request, and not in the next. */
const TIME = /\d{4}-\d\d-\d\d|\d\d:\d\d|^1\d{9}(\d{3})*(\.\d+)?$/;
const NAMES_AN_ID = /(id|key|ref|number)$/i;

/** A value that a message shares with the reply to its request. */
export interface Echo {
  /** Where it stands in the message, and in the reply. */
  readonly place: string;
  readonly pointer: string;
  /** What it was in the quiet requests. */
  readonly values: readonly string[];
}

type Places = ReadonlyMap<string, string>;
const lastName = (path: string): string => path.replace(/^.*\/|[_-]/g, '').toLowerCase();

export const echoesIn = (places: Places, answer?: Answer): Echo[] =>
  [...(answer?.leaves ?? [])].flatMap(([pointer, leaf]) =>
    [...places].flatMap(([place, value]) =>
      value === String(leaf) && !TIME.test(value) ? { place, pointer, values: [value] } : [],
    ),
  );

/** Those that both have. Two values that never change may be equal by chance, unless they have one name. */
export const sharedEchoes = (known: readonly Echo[], seen: readonly Echo[]): Echo[] =>
  known.flatMap(({ place, pointer, values: before }) => {
    const again = seen.find((one) => one.place === place && one.pointer === pointer);
    const values = [...new Set([...before, ...(again?.values ?? [])])];
    return again && (values.length > 1 || lastName(place) === lastName(pointer))
      ? { place, pointer, values }
      : [];
  });

/** A reply may be read after its commit. So only an id must agree while others are at work, and a message that is as ever passes. */
export function contradiction(
  echoes: readonly Echo[],
  places: Places,
  { leaves, told }: Answer,
  wasAlone: boolean,
): Finding | undefined {
  const broken = echoes.find(({ place, pointer, values }) => {
    const value = places.get(place);
    if (value === undefined || !leaves.has(pointer) || value === String(leaves.get(pointer))) return false;
    return values.length > 1 ? wasAlone || NAMES_AN_ID.test(pointer) : wasAlone && value !== values[0];
  });
  return (
    broken && {
      key: 'contradicts-reply',
      harm: 'changed',
      expected: `a message's ${broken.place} to be its reply's ${broken.pointer}, as in the quiet requests`,
      observed: `the message has ${excerpt(places.get(broken.place) ?? '')}, and ${told}`,
      fix: "Build an event from its own transaction's values, anew in each attempt, and store it whole.",
    }
  );
}
