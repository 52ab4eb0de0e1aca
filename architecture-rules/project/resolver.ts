import { isBuiltin } from 'node:module';
import path from 'node:path';
import { ts } from 'ts-morph';
import type { BuildOutputs } from './build-outputs';
import { memoize } from './memo';
import { realName, type Packages } from './packages';
import { isInside, isInstalled, packageOfFile, packageOfSpecifier, realPath } from './paths';
import type { Tsconfig } from './tsconfigs';

export type Target =
  | { kind: 'file'; file: string }
  | { kind: 'package'; name: string; file?: string }
  | { kind: 'builtin'; name: string }
  | { kind: 'unresolved' };

/** Finds where a specifier leads, under the options of the tsconfig that holds the importing file. */
export class Resolver {
  private readonly owners = new Map<string, Tsconfig>();
  private readonly real = memoize((file: string) => realPath(file));
  private readonly host: ts.ModuleResolutionHost = {
    fileExists: memoize((file: string) => ts.sys.fileExists(file)),
    directoryExists: memoize((directory: string) => ts.sys.directoryExists(directory)),
    readFile: (file) => ts.sys.readFile(file),
    realpath: this.real,
  };

  constructor(
    private readonly tsconfigs: readonly Tsconfig[],
    private readonly packages: Packages,
    private readonly outputs: BuildOutputs,
  ) {
    for (const config of tsconfigs) for (const file of config.files) this.owners.set(file, config);
  }

  optionsFor(file: string): ts.CompilerOptions {
    const nearest = (): Tsconfig | undefined =>
      this.tsconfigs
        .filter(({ directory }) => isInside(directory, file))
        .sort((a, b) => b.directory.length - a.directory.length || b.files.length - a.files.length)[0];
    return (this.owners.get(file) ?? nearest() ?? this.tsconfigs[0])?.options ?? {};
  }

  resolve(specifier: string, from: string): Target {
    if (specifier.startsWith('node:')) return { kind: 'builtin', name: specifier.slice('node:'.length) };
    const found = this.locate(specifier, from);
    if (found && !isInstalled(found)) return { kind: 'file', file: this.outputs.sourceOf(found) ?? found };
    if (isBuiltin(specifier)) return { kind: 'builtin', name: specifier };
    const name = found ? packageOfFile(found) : packageOfSpecifier(specifier);
    if (!found && !/^(@[\w.-]+\/)?\w[\w.-]*$/.test(name)) return { kind: 'unresolved' };
    const { dependencies, devDependencies } = this.packages.holding(from)?.manifest ?? {};
    return {
      kind: 'package',
      name: realName(name, dependencies?.[name] ?? devDependencies?.[name]),
      file: found,
    };
  }

  private locate(specifier: string, from: string): string | undefined {
    const { options, cache } = this.settings(this.optionsFor(from));
    const by = (host: ts.ModuleResolutionHost, used?: ts.ModuleResolutionCache): string | undefined => {
      for (const mode of [ts.ModuleKind.ESNext, ts.ModuleKind.CommonJS] as const) {
        const { resolvedModule } = ts.resolveModuleName(
          specifier,
          from,
          options,
          host,
          used,
          undefined,
          mode,
        );
        if (resolvedModule) return this.real(resolvedModule.resolvedFileName);
      }
      return undefined;
    };
    const found = by(this.host, cache);
    if (ts.isExternalModuleNameRelative(specifier)) {
      const asset = path.resolve(from, '..', specifier);
      return found ?? (this.host.fileExists(asset) ? this.real(asset) : undefined);
    }
    if (found && !isInstalled(found)) return found;
    const name = packageOfSpecifier(specifier);
    const workspace = this.packages.named(name);
    if (!workspace) return found ?? (specifier.startsWith('#') ? by(this.asIfBuilt(name, '')) : undefined);
    const entry = `${workspace.directory}/src${specifier.slice(name.length) || '/index'}`;
    return by(this.asIfBuilt(name, workspace.directory)) ?? found ?? this.locate(entry, from);
  }

  /** A view in which a workspace package is linked and compiled, though it may be neither. */
  private asIfBuilt(name: string, directory: string): ts.ModuleResolutionHost {
    const linked = (file: string): string => {
      const [, rest] = `${file}/`.split(`/node_modules/${name}/`);
      return rest === undefined ? file : `${directory}/${rest}`.slice(0, -1);
    };
    return {
      fileExists: (file) =>
        this.host.fileExists(linked(file)) || this.outputs.sourceOf(linked(file)) !== undefined,
      readFile: (file) => ts.sys.readFile(linked(file)),
      realpath: linked,
    };
  }

  /** The most permissive resolution, so that whatever any runtime or bundler would load is found. */
  private readonly settings = memoize((own: ts.CompilerOptions) => {
    const options = {
      ...own,
      module: ts.ModuleKind.Preserve,
      moduleResolution: ts.ModuleResolutionKind.Bundler,
      allowJs: true,
      resolveJsonModule: true,
      preserveSymlinks: false,
      traceResolution: false,
    };
    return { options, cache: ts.createModuleResolutionCache('/', (file) => file, options) };
  });
}
