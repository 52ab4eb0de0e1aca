import path from 'node:path';
import { createJiti } from 'jiti';
import { cacheRoot } from './cache-root';

/** The default export of a user's module, or the module itself where it has none. */
export async function loadModule(file: string): Promise<unknown> {
  const jiti = createJiti(__filename, {
    tryNative: /\.[cm]?js$/.test(file),
    // By default, compiled code would be left in, and later run from, the shared temporary directory.
    fsCache: path.join(cacheRoot(), 'v1', 'compiled'),
  });
  const exported = await jiti.import<{ __esModule?: boolean; default?: unknown } | null>(file, {
    default: true,
  });
  // To Node, the default export of a module compiled to CommonJS is its whole `exports`.
  return exported?.__esModule ? (exported.default ?? exported) : exported;
}
