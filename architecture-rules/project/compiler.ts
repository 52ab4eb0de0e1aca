import { ts } from 'ts-morph';

/** The few parts of ts-morph's compiler that its declarations leave out. Its version is pinned with ts-morph's. */
interface Internals {
  bindSourceFile(file: ts.SourceFile, options: ts.CompilerOptions): void;
  getCheckFlags(symbol: ts.Symbol): number;
  CheckFlags: { Readonly: number; Mapped: number; Synthetic: number };
}

const internals = ts as unknown as Internals;

export function syntaxErrors(file: ts.SourceFile): readonly ts.Diagnostic[] {
  return (file as ts.SourceFile & { parseDiagnostics: ts.Diagnostic[] }).parseDiagnostics;
}

export function isReadonly(property: ts.Symbol): boolean {
  const { Readonly, Mapped, Synthetic } = internals.CheckFlags;
  const flags = internals.getCheckFlags(property);
  if (flags & Readonly) return true;
  if (flags & (Mapped | Synthetic)) return false;
  if (property.flags & ts.SymbolFlags.Accessor) return !(property.flags & ts.SymbolFlags.SetAccessor);
  return hasModifier(property.valueDeclaration, ts.ModifierFlags.Readonly);
}

export function hasModifier(declaration: ts.Declaration | undefined, modifiers: ts.ModifierFlags): boolean {
  return declaration !== undefined && (ts.getCombinedModifierFlags(declaration) & modifiers) !== 0;
}

/** Whether the declaration only claims that something exists, as `declare const console` does. */
export function isAmbient(node: ts.Node): boolean {
  const declared = (at: ts.Node): boolean =>
    ts.canHaveModifiers(at) &&
    !!ts.getModifiers(at)?.some(({ kind }) => kind === ts.SyntaxKind.DeclareKeyword);
  return node.getSourceFile().isDeclarationFile || ts.findAncestor(node, declared) !== undefined;
}

let scopes: ts.TypeChecker | undefined;

/** What a name means by the scopes of its own file, which costs no type check. Undefined for a global. */
export function localDeclaration(
  name: ts.Identifier,
  meaning = ts.SymbolFlags.Value,
): ts.Declaration | undefined {
  scopes ??= ts.createProgram([], { noLib: true, types: [] }).getTypeChecker();
  internals.bindSourceFile(name.getSourceFile(), { target: ts.ScriptTarget.ESNext });
  const symbol = scopes.resolveName(name.text, name, meaning | ts.SymbolFlags.Alias, true);
  if (!symbol || symbol.flags & ts.SymbolFlags.ModuleExports) return undefined;
  return symbol.declarations?.find((found) => symbol.flags & ts.SymbolFlags.Alias || !isAmbient(found));
}
