import type { ts } from 'ts-morph';
import type { Violation } from '../rule';
import type { Codebase } from './codebase';
import type { Import } from './sources';
import { snippet } from './syntax';

export type Location = Violation['location'];

export function locate(codebase: Codebase, place: ts.Node | Import): Location {
  const [source, position] =
    'target' in place
      ? [codebase.sources.parsed(place.from), place.position]
      : [place.getSourceFile(), place.getStart()];
  const { line, character } = source.getLineAndCharacterOfPosition(position);
  return { file: codebase.relative(source.fileName), line: line + 1, column: character + 1 };
}

export function formatLocation({ file, line, column }: Location): string {
  return `${file}:${line}:${column}`;
}

/** One line of a chain. */
export function step(codebase: Codebase, place: ts.Node | Import): string {
  const text =
    'target' in place
      ? `${place.route} of ${place.specifier === undefined ? 'a computed name' : `'${place.specifier}'`}`
      : snippet(place);
  return `${formatLocation(locate(codebase, place))} ${text}`;
}

export interface Fault extends Pick<Violation, 'expected' | 'observed' | 'fix'> {
  at: ts.Node | Import;
  /** What is wrong, in words that stay the same when lines move. */
  identity: string;
  /** The places that lead to the fault. Only `at`, by default. */
  via?: readonly (ts.Node | Import)[];
}

/** Gives each fault its place and key. Repeats are numbered, so that waiving one does not waive the next. */
export function violations(codebase: Codebase, faults: readonly Fault[]): Violation[] {
  const seen = new Set<string>();
  const repeats = new Map<string, number>();
  return faults.flatMap(({ at, identity, via = [at], ...words }) => {
    const location = locate(codebase, at);
    const key = `${location.file}: ${identity}`;
    const exact = `${formatLocation(location)} ${identity}`;
    if (seen.has(exact)) return [];
    seen.add(exact);
    const repeat = (repeats.get(key) ?? 0) + 1;
    repeats.set(key, repeat);
    const chain = [...new Set(via.map((place) => step(codebase, place)))];
    return { ...words, key: repeat > 1 ? `${key} (${repeat})` : key, location, chain };
  });
}
