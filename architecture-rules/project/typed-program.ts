import { Project, ts } from 'ts-morph';
import type { Codebase } from './codebase';
import { append, closure, memoize, memoizeWeakly, once } from './memo';
import { isSource } from './paths';
import { parseSource } from './sources';

/** Where ts-morph serves the standard library that it embeds. */
const libFolder = '/node_modules/typescript/lib';
const libHost = once(() => new Project({ useInMemoryFileSystem: true }).getModuleResolutionHost());
const libFile = memoize((file: string) => {
  const text = libHost().readFile(file);
  return text === undefined ? undefined : parseSource(file, text);
});

export const isStandardLibrary = (node: ts.Node): boolean =>
  node.getSourceFile().fileName.startsWith(libFolder);

export interface TypedProgram {
  readonly checker: ts.TypeChecker;
  /** The production files. */
  readonly files: readonly ts.SourceFile[];
  /** Whether the node lies in the project's own production code. */
  readonly isOwn: (node: ts.Node) => boolean;
  /** The file, and every production file that imports it however indirectly. */
  readonly dependents: (file: ts.SourceFile) => ts.SourceFile[];
  /** The files, installed ones too, whose types can come from the chosen packages or files. */
  readonly typedFrom: (
    isPackage: (name: string) => boolean,
    isFile: (file: ts.SourceFile) => boolean,
  ) => (file: string) => boolean;
}

/** One program over all production sources, so that a type is the same type in every workspace package. */
export const typedProgram = memoizeWeakly((codebase: Codebase): TypedProgram => {
  const { sources, resolver } = codebase;
  const production = codebase.production();
  const own = resolver.optionsFor(codebase.coreFiles[0] ?? '');
  const options: ts.CompilerOptions = {
    target: ts.ScriptTarget.ESNext,
    lib: ['lib.esnext.d.ts'],
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    types: [],
    strict: true,
    allowJs: true,
    noEmit: true,
    jsx: ts.JsxEmit.Preserve,
    experimentalDecorators: own.experimentalDecorators,
    libReplacement: false,
  };
  const importers = new Map<string, string[]>();
  const packageUsers = new Map<string, string[]>();
  const host: ts.CompilerHost = {
    ...ts.createCompilerHost(options),
    getCurrentDirectory: () => codebase.directory,
    getDefaultLibLocation: () => libFolder,
    getDefaultLibFileName: () => `${libFolder}/lib.esnext.d.ts`,
    getSourceFile: (file) => {
      if (file.startsWith(libFolder)) return libFile(file);
      return production.has(file) || ts.sys.fileExists(file) ? sources.parsed(file) : undefined;
    },
    resolveModuleNameLiterals: (literals, from) =>
      literals.map(({ text }) => {
        const known =
          production.has(from) && sources.imports(from).find(({ specifier }) => specifier === text);
        const target = known ? known.target : resolver.resolve(text, from);
        const file = 'file' in target ? target.file : undefined;
        if (target.kind === 'package') append(packageUsers, target.name, from);
        if (file) append(importers, file, from);
        const extension = /(\.d)?\.[cm]?[jt]sx?$/.exec(file ?? '')?.[0] ?? '';
        const typed = file && isSource(file) && (target.kind === 'file' || extension.includes('ts'));
        return { resolvedModule: typed ? { resolvedFileName: file, extension } : undefined };
      }),
  };
  const program = ts.createProgram([...production], options, host);
  const files = [...production].map(sources.parsed);
  for (const file of production)
    for (const other of sources.importedFiles(file)) append(importers, other, file);
  const importersOf = (starts: string[]): string[] => [
    ...closure(starts, (name) => importers.get(name) ?? []),
  ];
  return {
    checker: program.getTypeChecker(),
    files,
    isOwn: (node) => production.has(node.getSourceFile().fileName),
    dependents: memoize((file: ts.SourceFile) =>
      ts.isExternalModule(file) && production.has(file.fileName)
        ? importersOf([file.fileName])
            .filter((name) => production.has(name))
            .map(sources.parsed)
        : files,
    ),
    typedFrom(isPackage, isFile) {
      const users = [...packageUsers].flatMap(([name, all]) => (isPackage(name) ? all : []));
      const reached = new Set(
        importersOf([...users, ...files.filter(isFile).map(({ fileName }) => fileName)]),
      );
      // A global declaration or an augmentation reaches files that import nothing.
      const isAmbient = (file: ts.SourceFile): boolean =>
        !ts.isExternalModule(file) || /\bdeclare\s+(global|module)\b/.test(file.text);
      const reachesAll = program
        .getSourceFiles()
        .some((file) => reached.has(file.fileName) && isAmbient(file));
      return (file) => reachesAll || reached.has(file);
    },
  };
});
