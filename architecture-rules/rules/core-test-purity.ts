import { bannedLibraries } from '../libraries';
import { namesMatcher } from '../project/globs';
import { isSource } from '../project/paths';
import { violations, type Fault } from '../project/places';
import type { Import } from '../project/sources';
import { coreTests } from '../purity/core-tests';
import { count, type Rule } from '../rule';

const expected = "the core's tests to load no framework, logger or metrics library";

export const coreTestPurity: Rule = {
  leftOut: (codebase) => (coreTests(codebase).length === 0 ? 'no test of the core was found' : undefined),

  judge(codebase) {
    const isBanned = namesMatcher(bannedLibraries, codebase.config.bannedLibraries);
    const tests = coreTests(codebase);
    const judgedElsewhere = new Set(codebase.coreFiles);
    const routes = new Map<string, Import[]>(tests.map((test) => [test, []]));
    const faults: Fault[] = [];
    for (const [file, route] of routes) {
      for (const found of codebase.sources.imports(file)) {
        const { target } = found;
        const via = [...route, found];
        const fault = (what: string, fix: string): void => {
          const through = route.length > 0 ? ` through ${codebase.relative(file)}` : '';
          const identity = `reaches ${what}${through}`;
          faults.push({
            at: route[0] ?? found,
            via,
            identity,
            expected,
            observed: `a core test ${identity}`,
            fix,
          });
        };
        if (target.kind === 'package' && isBanned(target.name)) {
          fault(
            target.name,
            `Use a plain fake in place of ${target.name}, or move the test out of the core.`,
          );
        } else if (found.specifier === undefined && codebase.isTest(file)) {
          fault('a module whose name is computed at run time', 'Name the module with a string literal.');
        } else if (target.kind === 'file' && isSource(target.file)) {
          if (!routes.has(target.file) && !judgedElsewhere.has(target.file)) routes.set(target.file, via);
        }
      }
    }
    return {
      violations: violations(codebase, faults),
      summary: `${count(tests.length, 'core test')} and ${count(routes.size - tests.length, 'helper')} examined`,
    };
  },
};
