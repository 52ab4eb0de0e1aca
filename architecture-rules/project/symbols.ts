import { ts } from 'ts-morph';
import { ArchitectureConfigError } from '../config';
import type { Codebase } from './codebase';
import { closure } from './memo';
import { isInstalled, packageOfFile, realPath } from './paths';
import { descendants, unwrap } from './syntax';
import { typedProgram } from './typed-program';

/** The symbol that a name stands for, through imports and re-exports. */
export function symbolOf(checker: ts.TypeChecker, node: ts.Node): ts.Symbol | undefined {
  const symbol =
    ts.isShorthandPropertyAssignment(node.parent) && node.parent.name === node
      ? checker.getShorthandAssignmentValueSymbol(node.parent)
      : checker.getSymbolAtLocation(node);
  return symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}

/** An anonymous type may have no symbol, whatever the compiler's declarations say. */
export function declarationsOf(type: ts.Type): ts.Declaration[] {
  return type.getSymbol()?.declarations ?? [];
}

export function unionMembers(type: ts.Type): readonly ts.Type[] {
  return type.isUnion() ? type.types : [type];
}

export function isNullish({ flags }: ts.Type): boolean {
  return (flags & (ts.TypeFlags.Null | ts.TypeFlags.Undefined | ts.TypeFlags.Void)) !== 0;
}

export function typeArguments(checker: ts.TypeChecker, type: ts.Type): readonly ts.Type[] {
  const isReference =
    type.flags & ts.TypeFlags.Object && (type as ts.ObjectType).objectFlags & ts.ObjectFlags.Reference;
  return isReference ? checker.getTypeArguments(type as ts.TypeReference) : [];
}

/** Every declaration that a class or interface extends or implements, however far up, and itself. */
export function lineage(checker: ts.TypeChecker, declaration: ts.Declaration): Set<ts.Declaration> {
  return closure([declaration], (at) =>
    (ts.isClassLike(at) || ts.isInterfaceDeclaration(at) ? (at.heritageClauses ?? []) : [])
      .flatMap(({ types }) => types)
      .flatMap((base) => [
        ...(symbolOf(checker, base.expression)?.declarations ?? []),
        ...declarationsOf(checker.getTypeAtLocation(base)),
      ]),
  );
}

export function exportedDeclarations(checker: ts.TypeChecker, file: ts.SourceFile): ts.Declaration[] {
  const inside = (module: ts.Symbol | undefined): ts.Declaration[] =>
    (module ? checker.getExportsOfModule(module) : [])
      .map((symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol))
      .flatMap((symbol) =>
        (symbol.declarations ?? [])
          .filter((declaration) => declaration.getSourceFile() === file && declaration !== file)
          .flatMap((declaration) => (ts.isModuleDeclaration(declaration) ? inside(symbol) : declaration)),
      );
  return inside(checker.getSymbolAtLocation(file));
}

/** The package that a name comes from. It need not be installed: then the import says where it would come from. */
export function packageOfName(codebase: Codebase, name: ts.Node): string | undefined {
  const { checker } = typedProgram(codebase);
  if (ts.isQualifiedName(name))
    return packageOfName(codebase, name.right) ?? packageOfName(codebase, name.left);
  if (ts.isPropertyAccessExpression(name)) {
    return packageOfName(codebase, name.name) ?? packageOfName(codebase, unwrap(name.expression));
  }
  let symbol = checker.getSymbolAtLocation(name);
  for (let hops = 0; symbol && symbol.flags & ts.SymbolFlags.Alias && hops < 50; hops++) {
    const [declaration] = symbol.declarations ?? [];
    const statement = ts.findAncestor(declaration, ({ parent }) => ts.isSourceFile(parent));
    const found = statement && importedPackage(codebase, statement);
    if (found) return found;
    symbol = checker.getImmediateAliasedSymbol(symbol);
  }
  const declaration = symbol?.declarations?.[0];
  return declaration && packageOfDeclaration(declaration);
}

/** The package that an import statement or import type names. */
export function importedPackage(codebase: Codebase, holder: ts.Node): string | undefined {
  if (!typedProgram(codebase).isOwn(holder)) return undefined;
  const { target } =
    codebase.sources
      .imports(holder.getSourceFile().fileName)
      .find(({ position }) => position >= holder.pos && position < holder.end) ?? {};
  return target?.kind === 'package' ? target.name : undefined;
}

/** The package that declares something, in its own files or by a `declare module` block elsewhere. */
export function packageOfDeclaration(declaration: ts.Node): string | undefined {
  const block = ts.findAncestor(
    declaration,
    (at) => ts.isModuleDeclaration(at) && ts.isStringLiteral(at.name),
  );
  if (block && ts.isModuleDeclaration(block) && !block.name.text.startsWith('.')) {
    return packageOfFile(`/node_modules/${block.name.text}`);
  }
  const { fileName } = declaration.getSourceFile();
  return isInstalled(fileName) ? packageOfFile(fileName) : undefined;
}

export type Named = ts.Declaration & { name: ts.Identifier };

/** The declaration that a config key names. A name that fits nothing, or several things, is refused. */
export function namedDeclaration(codebase: Codebase, key: string, given: string, values = false): Named {
  const [name = '', file] = given.split('#').reverse();
  const isMatch = (node: ts.Node): node is Named =>
    (ts.isClassDeclaration(node) ||
      ts.isInterfaceDeclaration(node) ||
      ts.isTypeAliasDeclaration(node) ||
      (values && (ts.isFunctionDeclaration(node) || ts.isVariableDeclaration(node)))) &&
    node.name?.getText() === name;
  const { checker, files } = typedProgram(codebase);
  const all = files
    .filter(
      ({ fileName, text }) =>
        text.includes(name) && (!file || fileName === realPath(codebase.directory, file)),
    )
    .flatMap((source) => descendants(source, isMatch));
  const inCore = all.filter((node) => codebase.inCore(node.getSourceFile().fileName));
  const candidates = inCore.length > 0 && !values ? inCore : all;
  const [first] = candidates;
  if (!first)
    throw new ArchitectureConfigError(`The ${key} "${given}" matches no declaration in production code`);
  if (new Set(candidates.map((node) => checker.getTypeAtLocation(node.name))).size === 1) return first;
  const choices = candidates.map((node) => `"${codebase.relative(node.getSourceFile().fileName)}#${name}"`);
  throw new ArchitectureConfigError(`The ${key} "${given}" is ambiguous. Write ${choices.join(' or ')}`);
}
