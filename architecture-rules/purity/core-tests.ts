import path from 'node:path';
import { globSync } from 'tinyglobby';
import { corePackages } from '../manifest/core-packages';
import type { Codebase } from '../project/codebase';
import { memoizeWeakly } from '../project/memo';
import { ancestors, isInside, isSource } from '../project/paths';

/** Tests inside the core's globs or its own package, in a folder that mirrors it, or named by `coreTests`. */
export const coreTests = memoizeWeakly((codebase: Codebase): string[] => {
  const packages = corePackages(codebase).map(({ directory }) => directory);
  const nearby = [...packages, ...mirrors(codebase)].flatMap((cwd) =>
    globSync('**', { cwd, absolute: true, ignore: ['**/node_modules/**', 'dist/**', 'build/**', 'lib/**'] }),
  );
  const listed = codebase.listed.filter(
    (file) => codebase.inCore(file) || codebase.selected.coreTests.has(file),
  );
  return [...new Set([...listed, ...nearby])]
    .filter((file) => isSource(file) && codebase.isTest(file))
    .sort();
});

/** For `src/core`: `test/core`, `tests/unit/core` and the like. */
function mirrors(codebase: Codebase): string[] {
  const folders = new Set(codebase.coreFiles.map((file) => path.posix.dirname(file)));
  const tops = [...folders].filter(
    (folder) =>
      !ancestors(folder)
        .slice(1)
        .some((above) => folders.has(above)),
  );
  const outsiders = codebase.listed.filter((file) => !codebase.inCore(file) && !codebase.isTest(file));
  const roots = new Set(
    tops.flatMap(
      (top) =>
        ancestors(top).findLast(
          (folder) =>
            isInside(codebase.directory, folder) && !outsiders.some((file) => isInside(folder, file)),
        ) ?? [],
    ),
  );
  return [...roots].flatMap((root) => {
    const [, base = codebase.directory, rest = codebase.relative(root)] =
      /^(.*)\/(?:src|lib)\/(.+)$/.exec(root) ?? [];
    return ['test', 'tests', '__tests__', 'spec', 'test/unit', 'tests/unit'].map(
      (folder) => `${base}/${folder}/${rest}`,
    );
  });
}
