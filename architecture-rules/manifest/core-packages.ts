import type { Codebase } from '../project/codebase';
import { memoizeWeakly } from '../project/memo';
import type { Package } from '../project/packages';

/** The packages that hold core code and no other layer. An entry file or a build script beside it does not count. */
export const corePackages = memoizeWeakly((codebase: Codebase): Package[] => {
  const candidates = new Set(codebase.coreFiles.flatMap((file) => codebase.packages.holding(file) ?? []));
  for (const file of codebase.listed) {
    if (codebase.inCore(file) || codebase.isTest(file)) continue;
    const holder = codebase.packages.holding(file);
    if (!holder) continue;
    const isAside = /^([^/]+|scripts\/.*|src\/index\.ts|.*\.d\.ts)$/.test(
      file.slice(holder.directory.length + 1),
    );
    if (codebase.inRoot(file) || !isAside) candidates.delete(holder);
  }
  return [...candidates];
});
