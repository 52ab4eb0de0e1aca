import path from 'node:path';
import { isAllowedLink } from '../project/allowed-sources';
import type { Codebase } from '../project/codebase';
import { namesMatcher } from '../project/globs';
import { hasTestName, isSource } from '../project/paths';
import { violations, type Fault } from '../project/places';
import type { Import } from '../project/sources';
import { enclosingName } from '../project/syntax';
import { foreignGlobals } from '../purity/foreign-globals';
import { globalUses } from '../purity/global-uses';
import { count, type Rule } from '../rule';

export const corePurity: Rule = {
  judge(codebase) {
    const { sources } = codebase;
    const files = productionCore(codebase);
    const imports = files.flatMap(sources.imports);
    const isAllowed = namesMatcher(codebase.config.allowedImports);
    const foreign = foreignGlobals(codebase);
    const faults = [
      ...imports.flatMap((found) => importFault(codebase, found, isAllowed) ?? []),
      ...files
        .flatMap((file) => globalUses(sources.parsed(file), foreign))
        .map(({ node, via, what }) => ({
          at: node,
          via,
          identity: `${enclosingName(node)} uses ${what.replace(/,.*/, '')}`,
          expected: 'the core to reach the outside only through its ports',
          observed: `it uses ${what}`,
          fix: 'Take the value as a parameter, or hand the fact to a port that an adapter implements.',
        })),
    ];
    return {
      violations: violations(codebase, faults),
      summary: `${count(files.length, 'core file')} and ${count(imports.length, 'module reference')} examined`,
    };
  },
};

/** A file that looks like a test, such as one in `specs/`, is production code once production code imports it. */
function productionCore(codebase: Codebase): string[] {
  const { listed, sources } = codebase;
  const tests = listed.filter((file) => codebase.inCore(file) && codebase.isTest(file));
  // Only a file that is called a test and that nothing names is known to stay out, and spares parsing everything.
  const namesTest = (file: string): boolean =>
    !codebase.isTest(file) && /[.-](test|spec)\b/.test(sources.text(file));
  const staysOut = tests.length === 0 || (tests.every(hasTestName) && !listed.some(namesTest));
  return staysOut
    ? [...codebase.coreFiles]
    : [...codebase.production()].filter((file) => codebase.inCore(file));
}

function importFault(
  codebase: Codebase,
  found: Import,
  isAllowed: (name: string) => boolean,
): Fault | undefined {
  const { target, route, specifier } = found;
  const fault = (reached: string, fix: string): Fault => ({
    at: found,
    identity: `reaches ${reached}`,
    expected: 'the core to import only from the core and the allow-list',
    observed: `${route} reaches ${reached}`,
    fix,
  });
  if (specifier === undefined) {
    return fault('a module whose name is computed at run time', 'Name the module with a string literal.');
  }
  if (target.kind === 'unresolved') {
    return fault(
      `'${specifier}', which cannot be resolved`,
      'Correct the path or the alias, or generate the file first.',
    );
  }
  if (target.kind === 'file') {
    if (isAllowedLink(codebase)(found)) return undefined;
    // A glob such as `core/**/*.ts` leaves out the data files that lie beside the sources.
    const isBeside = (file: string): boolean => path.posix.dirname(file) === path.posix.dirname(target.file);
    if (codebase.inCore(target.file) || (!isSource(target.file) && codebase.coreFiles.some(isBeside)))
      return undefined;
    const file = codebase.relative(target.file);
    return fault(
      `${file}, outside the core`,
      'Move what the core needs into it, or declare a port that this file implements.',
    );
  }
  const subpath = specifier.replace(/^node:/, '');
  if (isAllowed(target.name) || (subpath.startsWith(`${target.name}/`) && isAllowed(subpath)))
    return undefined;
  const [kind, name] =
    target.kind === 'builtin' ? ['Node built-in', `node:${target.name}`] : ['package', target.name];
  return fault(
    `the ${kind} ${name}`,
    `Use ${name} in an adapter behind a port, or add it to allowedImports.`,
  );
}
