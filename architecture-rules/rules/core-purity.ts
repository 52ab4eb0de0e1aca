import type { Codebase } from '../project/codebase';
import { namesMatcher } from '../project/globs';
import { closure } from '../project/memo';
import { violations, type Fault } from '../project/places';
import type { Import } from '../project/sources';
import { enclosingName } from '../project/syntax';
import { foreignGlobals } from '../purity/foreign-globals';
import { globalUses } from '../purity/global-uses';
import { count, type Rule } from '../rule';

export const corePurity: Rule = {
  judge(codebase) {
    const { sources } = codebase;
    // A helper in a test folder of the core is production code once production code imports it.
    const files = [
      ...closure(codebase.coreFiles, (file) =>
        sources.importedFiles(file).filter((other) => codebase.inCore(other)),
      ),
    ];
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
    if (codebase.inCore(target.file)) return undefined;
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
