import path from 'node:path';
import { memoize } from '../project/memo';
import { readJson, realName, type Manifest, type Package, type Packages } from '../project/packages';
import { ancestors, realPath } from '../project/paths';

type Locked = Manifest & { link?: boolean; resolved?: string };

export interface Dependency {
  /** The name that the manifest uses. */
  readonly alias: string;
  readonly name: string;
  readonly range: string;
  readonly section: string;
}

export const productionSections = ['dependencies', 'peerDependencies', 'optionalDependencies'] as const;

export function declared(
  manifest: Manifest,
  sections: readonly ((typeof productionSections)[number] | 'devDependencies')[],
): Dependency[] {
  return sections.flatMap((section) =>
    Object.entries(manifest[section] ?? {}).map(([alias, range]) => ({
      alias,
      name: realName(alias, range),
      range,
      section,
    })),
  );
}

/** What installing a package brings with it. An optional peer comes only if someone else asks for it. */
export function brought({ manifest }: Package): Dependency[] {
  return declared(manifest, productionSections).filter(
    ({ alias, section }) =>
      section !== 'peerDependencies' || !manifest.peerDependenciesMeta?.[alias]?.optional,
  );
}

/** Finds packages as Node would: installed, else in the workspace, else where npm's lock file would put them. */
export class DependencyTree {
  constructor(private readonly packages: Packages) {}

  find(from: Package, { alias, range }: Dependency): Package | undefined {
    const places = ancestors(from.directory).map((directory) =>
      path.posix.join(directory, 'node_modules', alias),
    );
    const linked = /^(?:file|link):(.*)/.exec(range)?.[1];
    if (linked) places.push(path.posix.resolve(from.directory, linked));
    return (
      places.map((place) => this.packages.at(realPath(place))).find(Boolean) ??
      this.packages.named(alias) ??
      places.map((place) => this.locked(place)).find(Boolean)
    );
  }

  private readonly locked = memoize((directory: string): Package | undefined => {
    for (const root of ancestors(directory)) {
      const manifest = this.lockAt(root)?.[path.posix.relative(root, directory)];
      if (manifest)
        return manifest.link
          ? this.locked(path.posix.join(root, manifest.resolved ?? ''))
          : { directory, manifest };
    }
    return undefined;
  });

  private readonly lockAt = memoize((root: string) => {
    const lock = readJson(`${root}/package-lock.json`) as
      { packages?: Record<string, Locked | undefined> } | undefined;
    return lock?.packages;
  });
}
