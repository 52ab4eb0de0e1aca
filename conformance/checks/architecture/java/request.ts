import { existsSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { ArchitectureConfigError, type ArchitectureConfig } from '../../../../architecture-rules/config';
import { allowedEdges } from '../../../../architecture-rules/layers/layer-map';
import { bannedLibraries, brokerSdks, loggers } from './libraries';

export type JavaRequest = ReturnType<typeof requestFor>;

const PATTERN_KEYS = ['core', 'compositionRoot', 'adapters', 'ports', 'internalTypes'] as const;
const LIBRARY_KEYS = ['allowedImports', 'bannedLibraries', 'brokerSdks'] as const;
const NAME_KEYS = ['reportType', 'reportPort', 'failClosedPublisher', 'failOpenLogger'] as const;
const TEST_FOLDER = /\/(target\/test-classes|build\/classes\/\w+\/(test\w*|\w+Test))$/;

/** A library is named by its packages for the classes, and by `group:artifact` for the build. */
export const isModule = (name: string): boolean => name.includes(':');

/** What the engine is asked. Throws `ArchitectureConfigError` for settings that cannot be Java's. */
export function requestFor(config: ArchitectureConfig, directory: string, rules: readonly string[]) {
  refuseTypeScriptSettings(config);
  const packages = (names: string[] = []): string[] => names.filter((name) => !isModule(name));
  const tests = config.tests && foldersOf('tests', config.tests, directory);
  const classes = foldersOf('classes', config.classes ?? [], directory).filter((folder) =>
    tests ? !tests.includes(folder) : !TEST_FOLDER.test(folder),
  );
  if (classes.length === 0) throw new ArchitectureConfigError('The classes globs match only tests');
  const besides = classes
    .map((folder) => folder.replace(/(?<=\/target\/)classes$/, 'test-classes').replace(/\/main$/, '/test'))
    .filter((folder) => TEST_FOLDER.test(folder) && existsSync(folder));
  return {
    ...config,
    rules,
    classes,
    tests: tests ?? besides,
    compositionRoot: config.compositionRoot ?? [],
    adapters: config.adapters ?? [],
    layers: config.layers ?? {},
    edges: Object.fromEntries(allowedEdges({ config })),
    ports: config.ports ?? [],
    internalTypes: config.internalTypes ?? [],
    allowedImports: packages(config.allowedImports),
    bannedLibraries: [...bannedLibraries, ...packages(config.bannedLibraries)],
    loggers,
    brokerSdks: [...brokerSdks, ...(config.brokerSdks ?? [])],
  };
}

function refuseTypeScriptSettings(config: ArchitectureConfig): void {
  const refuse = (what: string, advice: string): never => {
    throw new ArchitectureConfigError(`${what} is a TypeScript setting, and classes selects Java. ${advice}`);
  };
  if (config.tsconfig) refuse('tsconfig', 'Remove it');
  if (config.coreTests) refuse('coreTests', 'Name the folders of compiled tests in tests');
  const patterns = [
    ...[...PATTERN_KEYS, ...LIBRARY_KEYS].map((key) => [key, config[key]] as const),
    ...Object.entries(config.layers ?? {}).map(([name, list]) => [`layers.${name}`, list] as const),
  ];
  for (const [key, list] of patterns) {
    const glob = list?.find((pattern) => /[/\\]|\*\*/.test(pattern));
    if (glob) refuse(`The ${key} glob "${glob}"`, 'Write a package pattern, such as com.acme.core..');
  }
  for (const key of NAME_KEYS) {
    if (/[/#]/.test(config[key] ?? ''))
      refuse(`The ${key} "${config[key] ?? ''}"`, 'Write a simple or a qualified class name');
  }
}

/** The outermost folders that the globs match. A glob that finds no class is refused: it would pass anything. */
function foldersOf(key: string, globs: readonly string[], cwd: string): string[] {
  const matching = (glob: string): string[] => {
    const literal = path.resolve(cwd, glob);
    const found = statSync(literal, { throwIfNoEntry: false })?.isDirectory()
      ? [literal]
      : globSync(glob, { cwd, absolute: true, onlyDirectories: true, expandDirectories: false });
    return found.map((folder) => realpathSync(folder)).flatMap(sourceSets);
  };
  const excluded = globs.filter((glob) => glob.startsWith('!')).flatMap((glob) => matching(glob.slice(1)));
  const folders = globs
    .filter((glob) => !glob.startsWith('!'))
    .flatMap((glob) => {
      const found = matching(glob).filter((folder) => globSync('**/*.class', { cwd: folder }).length > 0);
      if (found.length > 0) return found;
      throw new ArchitectureConfigError(
        `The ${key} glob "${glob}" matches no folder of compiled classes in ${cwd}. Compile first, and name folders such as */build/classes/java/main or */target/classes`,
      );
    })
    .filter((folder) => !excluded.includes(folder));
  return [...new Set(folders)]
    .filter((folder) => !folders.some((outer) => folder.startsWith(`${outer}/`)))
    .sort();
}

/** Gradle keeps tests and production code side by side under `build/classes`. */
function sourceSets(folder: string): string[] {
  const below = /\/build\/classes$/.test(folder) ? '*/*' : /\/build\/classes\/java$/.test(folder) && '*';
  const sets = below ? globSync(below, { cwd: folder, onlyDirectories: true, expandDirectories: false }) : [];
  return sets.some((set) => /(^|\/)main\/$/.test(set))
    ? sets.map((set) => path.resolve(folder, set))
    : [folder];
}
