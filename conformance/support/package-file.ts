import path from 'node:path';

const packageRoot = path.dirname(require.resolve('outbox-conformance/package.json'));

/** A path inside this package, the same from the sources, from `dist` and once installed. */
export function packageFile(...segments: string[]): string {
  return path.join(packageRoot, ...segments);
}
