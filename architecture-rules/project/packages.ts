import path from 'node:path';
import { globSync } from 'tinyglobby';
import { ts } from 'ts-morph';
import { ArchitectureConfigError } from '../config';
import { memoize, once } from './memo';
import { ancestors, realPath } from './paths';

type Ranges = Record<string, string>;

export interface Manifest {
  name?: string;
  dependencies?: Ranges;
  devDependencies?: Ranges;
  peerDependencies?: Ranges;
  optionalDependencies?: Ranges;
  peerDependenciesMeta?: Record<string, { optional?: boolean } | undefined>;
  workspaces?: string[] | { packages?: string[] };
}

export interface Package {
  readonly directory: string;
  readonly manifest: Manifest;
}

export function readJson(file: string): unknown {
  const text = ts.sys.readFile(file);
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch (cause) {
    throw new ArchitectureConfigError(`${file} is not JSON: ${String(cause)}`, { cause });
  }
}

/** The name behind a dependency such as `"log": "npm:pino@9"`. */
export function realName(name: string, range = ''): string {
  return /^npm:(@?[^@]+)/.exec(range)?.[1] ?? name;
}

/** The project's own packages. */
export class Packages {
  constructor(private readonly knownDirectories: () => Iterable<string>) {}

  readonly at = memoize((directory: string): Package | undefined => {
    const manifest = readJson(`${directory}/package.json`) as Manifest | undefined;
    return manifest && { directory, manifest };
  });

  private readonly around = memoize((directory: string): Package[] =>
    ancestors(directory).flatMap((at) => this.at(at) ?? []),
  );

  /** Skips manifests that only set the module type of a folder. */
  holding(file: string): Package | undefined {
    return this.around(path.posix.dirname(file)).find(
      ({ manifest }) => Object.keys(manifest).join() !== 'type',
    );
  }

  named(name: string): Package | undefined {
    return this.byName().get(name);
  }

  private readonly byName = once(() => {
    const known = new Set([...this.knownDirectories()].flatMap((directory) => this.around(directory)));
    const all = [...[...known].flatMap((root) => this.workspacesOf(root)), ...known];
    return new Map(all.map((found) => [found.manifest.name, found]));
  });

  private workspacesOf({ directory, manifest: { workspaces = [] } }: Package): Package[] {
    const globs = Array.isArray(workspaces) ? workspaces : (workspaces.packages ?? []);
    const manifests = globs.map((glob) => `${glob}/package.json`);
    return globSync(manifests, { cwd: directory, ignore: '**/node_modules/**' }).flatMap(
      (file) => this.at(realPath(directory, file, '..')) ?? [],
    );
  }
}
