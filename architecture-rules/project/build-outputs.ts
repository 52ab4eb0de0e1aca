import path from 'node:path';
import { ts } from 'ts-morph';
import type { Packages } from './packages';
import { isInside, isInstalled } from './paths';
import type { Tsconfig } from './tsconfigs';

const sourceExtensions = ['.ts', '.tsx', '.mts', '.cts'];

/** Leads from compiled files back to their sources, whether or not the project has been built. */
export class BuildOutputs {
  private readonly outputs: { directory: string; sourceRoots: string[] }[];

  constructor(
    tsconfigs: readonly Tsconfig[],
    private readonly packages: Packages,
  ) {
    this.outputs = tsconfigs.flatMap(({ directory, options: { outDir, declarationDir, rootDir } }) =>
      [outDir, declarationDir]
        .filter((output) => output !== undefined)
        .filter((output) => !isInside(output, rootDir ?? directory))
        .map((output) => ({
          directory: output,
          sourceRoots: rootDir ? [rootDir] : [`${directory}/src`, directory],
        })),
    );
  }

  /** Output of a build or a coverage run, or a tool's own config: on disk, but not part of the product. */
  isIncidental(file: string): boolean {
    return (
      this.outputs.some(({ directory }) => isInside(directory, file)) ||
      /^(dist\/|build\/|out\/|coverage\/|\.|[^/]*\.(config|setup|preset)\.[^/]*$)/.test(
        this.withinPackage(file),
      )
    );
  }

  sourceOf(file: string): string | undefined {
    const stem = file.replace(/(\.d\.[cm]?ts|\.[cm]?js)$/, '');
    if (stem === file || isInstalled(file)) return undefined;
    const configured = this.outputs
      .filter(({ directory }) => isInside(directory, stem))
      .flatMap(({ directory, sourceRoots }) =>
        sourceRoots.map((root) => root + stem.slice(directory.length)),
      );
    const within = this.withinPackage(stem);
    const rest = /^(?:dist|build|lib|out)\/(?:(?:esm|cjs|types)\/)?(.*)/.exec(within)?.[1];
    const root = stem.slice(0, -within.length);
    const customary = rest === undefined ? [] : [`${root}src/${rest}`, root + rest];
    return [stem, ...configured, ...customary]
      .flatMap((candidate) => sourceExtensions.map((extension) => candidate + extension))
      .find((candidate) => ts.sys.fileExists(candidate));
  }

  private withinPackage(file: string): string {
    const holder = this.packages.holding(file);
    return holder ? file.slice(holder.directory.length + 1) : path.posix.basename(file);
  }
}
