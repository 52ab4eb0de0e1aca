import path from 'node:path';
import { ts } from 'ts-morph';
import type { Codebase } from '../project/codebase';
import { hasModifier, localDeclaration } from '../project/compiler';
import { lineage } from '../project/symbols';
import { isConstant, isImplemented, unwrap } from '../project/syntax';
import { typedProgram } from '../project/typed-program';
import { isPublic } from './type-parts';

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

/** Every abstract type that the core exports, and those of other layers that the config or their name calls ports. */
export function isPort(codebase: Codebase, node: ts.Declaration): boolean {
  const isAbstract =
    ts.isInterfaceDeclaration(node) ||
    ts.isTypeAliasDeclaration(node) ||
    (ts.isClassDeclaration(node) && hasModifier(node, ts.ModifierFlags.Abstract));
  if (!isAbstract) return false;
  const file = node.getSourceFile().fileName;
  const isCalledPort =
    /Port$|^Message(Broker|Publisher)$/.test(node.name?.text ?? '') ||
    /(^|\/)ports\/|[./]ports?\.ts$/.test(codebase.relative(file));
  return codebase.inCore(file) || codebase.selected.ports.has(file) || isCalledPort;
}

/** The ports that a class implements or extends. */
export function portsOf(codebase: Codebase, node: ts.Declaration): ts.Declaration[] {
  return [...lineage(typedProgram(codebase).checker, node)].filter(
    (base) => base !== node && isPort(codebase, base),
  );
}

/** The functions, methods and getters that an exported declaration offers. */
export function publicSignatures(node: ts.Node): ts.SignatureDeclaration[] {
  if (ts.isFunctionLike(node))
    return ts.isConstructorDeclaration(node) || ts.isSetAccessor(node) ? [] : [node];
  if (ts.isClassLike(node) || ts.isInterfaceDeclaration(node) || ts.isTypeLiteralNode(node)) {
    return [...node.members].filter(isPublic).flatMap(publicSignatures);
  }
  if (ts.isObjectLiteralExpression(node)) return node.properties.flatMap(publicSignatures);
  if (ts.isIdentifier(node) || ts.isShorthandPropertyAssignment(node)) {
    const declaration = localDeclaration(ts.isIdentifier(node) ? node : node.name);
    const value = declaration && isConstant(declaration) ? unwrap(declaration.initializer) : declaration;
    return value && isImplemented(value) ? [value] : [];
  }
  if (ts.isExportAssignment(node)) return publicSignatures(unwrap(node.expression));
  if (ts.isTypeAliasDeclaration(node) || ts.isPropertySignature(node))
    return node.type ? publicSignatures(node.type) : [];
  if (ts.isPropertyAssignment(node)) return publicSignatures(unwrap(node.initializer));
  if (!ts.isVariableDeclaration(node) && !ts.isPropertyDeclaration(node)) return [];
  if (node.type && ts.isFunctionTypeNode(node.type)) return [node.type];
  return node.initializer ? publicSignatures(unwrap(node.initializer)) : [];
}

/** A helper file that only its own folder imports, and that no file re-exports, is private to one adapter. */
export function privateHelpers(codebase: Codebase): Set<string> {
  const neighbours = new Set<string>();
  const shared = new Set<string>();
  for (const { from, target, route } of [...codebase.production()].flatMap(codebase.sources.imports)) {
    if (target.kind !== 'file') continue;
    const isNeighbour =
      path.posix.dirname(from) === path.posix.dirname(target.file) &&
      route !== 'a re-export' &&
      !codebase.inRoot(from);
    (isNeighbour ? neighbours : shared).add(target.file);
  }
  return new Set([...neighbours].filter((file) => !shared.has(file) && !codebase.inCore(file)));
}
