import path from 'node:path';
import { ArchitectureConfigError, type ArchitectureConfig } from '../config';
import { BuildOutputs } from './build-outputs';
import { selectFiles } from './globs';
import { closure, memoize, once } from './memo';
import { Packages } from './packages';
import { hasTestName, isInstalled, isSource, realPath } from './paths';
import { Resolver } from './resolver';
import { Sources } from './sources';
import { readTsconfigs, type Tsconfig } from './tsconfigs';

const testFolder = /(^|\/)(tests?|specs?|testing|e2e|test-(support|utils|helpers)|__\w+__)\//;

/** A project as the config describes it. Nothing is parsed until a rule asks. */
export class Codebase {
  readonly directory: string;
  readonly tsconfigs: readonly Tsconfig[];
  readonly packages: Packages;
  readonly resolver: Resolver;
  readonly sources: Sources;
  /** The source files that the tsconfigs or the globs name. */
  readonly listed: readonly string[];
  /** The core's sources that are not tests. */
  readonly coreFiles: readonly string[];
  readonly selected: Record<
    'core' | 'compositionRoot' | 'adapters' | 'tests' | 'coreTests' | 'ports' | 'internalTypes',
    ReadonlySet<string>
  >;
  readonly customLayers: ReadonlyMap<string, ReadonlySet<string>>;

  constructor(
    readonly config: ArchitectureConfig,
    directory: string,
  ) {
    this.directory = realPath(directory);
    this.tsconfigs = readTsconfigs(path.resolve(this.directory, config.tsconfig ?? 'tsconfig.json'));
    const select = (key: keyof Codebase['selected']): Set<string> =>
      selectFiles(this.directory, key, config[key]);
    this.selected = {
      core: select('core'),
      compositionRoot: select('compositionRoot'),
      adapters: select('adapters'),
      tests: select('tests'),
      coreTests: select('coreTests'),
      ports: select('ports'),
      internalTypes: select('internalTypes'),
    };
    this.customLayers = new Map(
      Object.entries(config.layers ?? {}).map(([name, globs]) => [
        name,
        selectFiles(this.directory, `layers.${name}`, globs),
      ]),
    );
    this.packages = new Packages(() => new Set(this.listed.map((file) => path.posix.dirname(file))));
    const outputs = new BuildOutputs(this.tsconfigs, this.packages);
    this.resolver = new Resolver(this.tsconfigs, this.packages, outputs);
    this.sources = new Sources(this.resolver);

    const compiled = new Set(this.tsconfigs.flatMap(({ files }) => files));
    const globbed = [...Object.values(this.selected), ...this.customLayers.values()].flatMap((files) => [
      ...files,
    ]);
    const isToolConfig = (file: string): boolean => /\.config\.\w+$/.test(file) && outputs.isIncidental(file);
    this.listed = [...new Set([...compiled, ...globbed])]
      .filter((file) => isSource(file) && !isInstalled(file) && !isToolConfig(file))
      .filter((file) => compiled.has(file) || !(outputs.isIncidental(file) || outputs.sourceOf(file)))
      .sort();
    this.coreFiles = this.listed.filter((file) => this.inCore(file) && !this.isTest(file));
    if (this.coreFiles.length === 0)
      throw new ArchitectureConfigError('The core globs match no production file');
    if (config.compositionRoot && !this.listed.some((file) => this.inRoot(file) && !this.isTest(file))) {
      throw new ArchitectureConfigError(
        'The compositionRoot globs match no production file outside the core',
      );
    }
  }

  /** Every file but the tests, and whatever those import: a test helper that production code loads is production code. */
  readonly production = once((): ReadonlySet<string> =>
    closure(
      this.listed.filter((file) => !this.isTest(file)),
      this.sources.importedFiles,
    ),
  );

  inCore(file: string): boolean {
    return this.selected.core.has(file);
  }

  inRoot(file: string): boolean {
    return this.selected.compositionRoot.has(file) && !this.inCore(file);
  }

  isTest(file: string): boolean {
    if (this.selected.coreTests.has(file)) return true;
    if (this.config.tests) return this.selected.tests.has(file);
    return (
      hasTestName(file) ||
      testFolder.test(path.posix.relative(this.tsconfigs[0]?.directory ?? this.directory, file))
    );
  }

  readonly relative = memoize((file: string) => path.posix.relative(this.directory, file));
}
