import path from 'node:path';
import { globSync } from 'tinyglobby';
import { corePackages } from '../manifest/core-packages';
import type { Codebase } from '../project/codebase';
import { closure, memoizeWeakly } from '../project/memo';
import { ancestors, hasTestName, isInside, isSource } from '../project/paths';

/** Tests inside the core's globs or its own package, in a folder that mirrors it, named by `coreTests`, or of nothing else. */
export const coreTests = memoizeWeakly((codebase: Codebase): string[] => {
  const packages = corePackages(codebase).map(({ directory }) => directory);
  const nearby = [...packages, ...mirrors(codebase)].flatMap((cwd) =>
    globSync('**', { cwd, absolute: true, ignore: ['**/node_modules/**', 'dist/**', 'build/**', 'lib/**'] }),
  );
  const listed = codebase.listed.filter(
    (file) => codebase.inCore(file) || codebase.selected.coreTests.has(file),
  );
  return [...new Set([...listed, ...nearby, ...testsOfCoreAlone(codebase)])]
    .filter((file) => isSource(file) && codebase.isTest(file))
    .sort();
});

/** Tests in the project's test folders that, with their helpers, import the core and no other production code. */
function testsOfCoreAlone(codebase: Codebase): string[] {
  const { directory, sources } = codebase;
  const ignore = [
    '**/node_modules/**',
    '**/{fixtures,__fixtures__,e2e,integration}/**',
    '**/*.{e2e,int,integration}[.-]*',
  ];
  return globSync('{,src/}{test,tests,__tests__,spec}/**', { cwd: directory, absolute: true, ignore })
    .filter(hasTestName)
    .filter((test) => {
      const reached = closure([test], (file) => (codebase.isTest(file) ? sources.importedFiles(file) : []));
      const subjects = [...reached].filter((file) => !codebase.isTest(file));
      return subjects.length > 0 && subjects.every((file) => codebase.inCore(file));
    });
}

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
