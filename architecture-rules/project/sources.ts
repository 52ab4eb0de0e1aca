import { ts } from 'ts-morph';
import { ArchitectureConfigError } from '../config';
import { syntaxErrors } from './compiler';
import { memoize } from './memo';
import { moduleReferences, type ModuleReference } from './module-references';
import { isInstalled, isSource } from './paths';
import type { Resolver, Target } from './resolver';

export interface Import extends ModuleReference {
  readonly from: string;
  readonly target: Target;
}

export function parseSource(file: string, text: string): ts.SourceFile {
  const options = {
    languageVersion: ts.ScriptTarget.Latest,
    jsDocParsingMode: ts.JSDocParsingMode.ParseForTypeInfo,
  };
  return ts.createSourceFile(file, text, options, true);
}

/** The project's files, each read and parsed once and only when a rule needs it. */
export class Sources {
  constructor(private readonly resolver: Resolver) {}

  readonly text = memoize((file: string): string => {
    const text = ts.sys.readFile(file);
    if (text === undefined) throw new ArchitectureConfigError(`${file} cannot be read`);
    return text;
  });

  readonly parsed = memoize((file: string): ts.SourceFile => {
    if (file.endsWith('.json')) return ts.createSourceFile(file, this.text(file), ts.ScriptTarget.JSON, true);
    const source = parseSource(file, this.text(file));
    const [error] = isInstalled(file) ? [] : syntaxErrors(source);
    if (!error) return source;
    // The parser skips what it cannot read, and a violation could lie there.
    const { line, character } = source.getLineAndCharacterOfPosition(error.start ?? 0);
    const cause = ts.flattenDiagnosticMessageText(error.messageText, ' ');
    throw new ArchitectureConfigError(`${file}:${line + 1}:${character + 1} has a syntax error: ${cause}`);
  });

  readonly imports = memoize((from: string): Import[] =>
    moduleReferences(this.parsed(from)).map((reference) => ({
      ...reference,
      from,
      target: reference.specifier ? this.resolver.resolve(reference.specifier, from) : { kind: 'unresolved' },
    })),
  );

  /** The project's own source files that the file imports. */
  readonly importedFiles = (from: string): string[] =>
    this.imports(from).flatMap(({ target }) =>
      target.kind === 'file' && isSource(target.file) ? target.file : [],
    );
}
