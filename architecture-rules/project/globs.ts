import picomatch from 'picomatch';
import { globSync } from 'tinyglobby';
import { ArchitectureConfigError } from '../config';
import { isSource } from './paths';

/** The files that a config key selects. A glob that selects no source file is refused: it would pass anything. */
export function selectFiles(directory: string, key: string, globs: readonly string[] = []): Set<string> {
  const ignore = ['**/node_modules/**', ...globs.filter(isExclusion).map((glob) => glob.slice(1))];
  const files = globs
    .filter((glob) => !isExclusion(glob))
    .flatMap((glob) => {
      const options = { cwd: directory, absolute: true, dot: true, ignore: [...ignore, ...outside(glob)] };
      const matched = globSync(glob, options);
      if (matched.some(isSource)) return matched;
      throw new ArchitectureConfigError(`The ${key} glob "${glob}" matches no source file in ${directory}`);
    });
  return new Set(files);
}

const isExclusion = (glob: string): boolean => glob.startsWith('!') && !glob.startsWith('!(');

/** `**` does not match `..`, so a glob that climbs needs an ignore pattern that climbs as far. */
function outside(glob: string): string[] {
  const climb = /^(\.\.\/)+/.exec(glob)?.[0];
  return climb ? [`${climb}**/node_modules/**`] : [];
}

/** Matches package names, where `*` stands for part of a name. */
export function namesMatcher(...lists: (readonly string[] | undefined)[]): (name: string) => boolean {
  const patterns = lists.flatMap((list) => list ?? []).map((name) => name.replace(/^node:/, ''));
  return patterns.length > 0 ? picomatch(patterns) : () => false;
}
