import type { Codebase } from './codebase';
import { namesMatcher } from './globs';
import { closure, memoizeWeakly } from './memo';
import { isSource, packageOfSpecifier } from './paths';
import type { Import } from './sources';

/** Whether the import names a package of `allowedImports` whose sources lie in the project, as a workspace's do. */
export const isAllowedLink = memoizeWeakly((codebase: Codebase) => {
  const isAllowed = namesMatcher(codebase.config.allowedImports);
  return ({ from, specifier = '', target }: Import): boolean => {
    const name = packageOfSpecifier(specifier);
    if (target.kind !== 'file' || !(isAllowed(specifier) || isAllowed(name))) return false;
    // A path alias can wear any name.
    const holder = codebase.packages.holding(target.file);
    return holder?.manifest.name === name && holder !== codebase.packages.holding(from);
  };
});

/** The files that the core reaches through such imports. They are a library, as if installed, and no layer. */
export const allowedSources = memoizeWeakly((codebase: Codebase): ReadonlySet<string> => {
  const { sources, packages } = codebase;
  const files = (imports: Import[]): string[] =>
    imports.flatMap(({ target }) =>
      target.kind === 'file' && isSource(target.file) && !codebase.inCore(target.file) ? target.file : [],
    );
  const entries = files(codebase.coreFiles.flatMap(sources.imports).filter(isAllowedLink(codebase)));
  if (entries.length === 0) return new Set();
  // A library may use other libraries. A package that uses the core is none, and is not laundered by one.
  const users = new Set(
    [...codebase.production()]
      .filter((file) => sources.importedFiles(file).some((other) => codebase.inCore(other)))
      .map((file) => packages.holding(file)),
  );
  const staysInLibrary = ({ from, target }: Import): boolean => {
    const holder = target.kind === 'file' ? packages.holding(target.file) : undefined;
    return !users.has(holder) || holder === packages.holding(from);
  };
  return closure(entries, (file) => files(sources.imports(file).filter(staysInLibrary)));
});
