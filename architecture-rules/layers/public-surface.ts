import path from 'node:path';
import { ts } from 'ts-morph';
import type { Codebase } from '../project/codebase';
import { hasModifier, localDeclaration } from '../project/compiler';
import { lineage } from '../project/symbols';
import { isConstant, isImplemented, unwrap } from '../project/syntax';
import { typedProgram } from '../project/typed-program';
import { isPublic } from './type-parts';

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

/** A field or an exported variable, which may hold a function that was made elsewhere. */
export type Holder =
  | ts.VariableDeclaration
  | ts.BindingElement
  | ts.PropertyDeclaration
  | ts.ParameterDeclaration
  | ts.PropertyAssignment
  | ts.ExportAssignment;

export type Outlet = ts.SignatureDeclaration | Holder;

/** The functions, methods, getters, fields and variables that an exported declaration offers. */
export function publicOutlets(node: ts.Node): Outlet[] {
  if (ts.isFunctionLike(node))
    return ts.isConstructorDeclaration(node) || ts.isSetAccessor(node) ? [] : [node];
  if (ts.isClassLike(node) || ts.isInterfaceDeclaration(node) || ts.isTypeLiteralNode(node)) {
    const members: ts.NamedDeclaration[] = [...node.members];
    const fields = members
      .filter(ts.isConstructorDeclaration)
      .flatMap(({ parameters }) =>
        parameters.filter((one) => ts.isParameterPropertyDeclaration(one, one.parent)),
      );
    return [...members.filter(isPublic).flatMap(publicOutlets), ...fields.filter(isPublic)];
  }
  if (ts.isObjectLiteralExpression(node)) return node.properties.flatMap(publicOutlets);
  if (ts.isIdentifier(node) || ts.isShorthandPropertyAssignment(node)) {
    const declaration = localDeclaration(ts.isIdentifier(node) ? node : node.name);
    if (declaration && isImplemented(declaration)) return [declaration];
    if (!declaration || !ts.isVariableDeclaration(declaration)) return [];
    const value = isConstant(declaration) ? unfrozen(declaration.initializer) : declaration;
    if (isImplemented(value)) return [value];
    return isWrittenOut(value) ? [] : [declaration];
  }
  if (ts.isTypeAliasDeclaration(node) || ts.isPropertySignature(node))
    return node.type ? publicOutlets(node.type) : [];
  if (ts.isBindingElement(node)) return [node];
  if (ts.isExportAssignment(node)) return outletsOfValue(node, node.expression);
  if (ts.isPropertyAssignment(node)) return outletsOfValue(node, node.initializer);
  if (!ts.isVariableDeclaration(node) && !ts.isPropertyDeclaration(node)) return [];
  if (node.type && ts.isFunctionTypeNode(node.type)) return [node.type];
  if (!node.initializer) return [node];
  const isVariable = ts.isPropertyDeclaration(node) || !(node.parent.flags & ts.NodeFlags.Const);
  const value = unwrap(node.initializer);
  return isVariable && !isImplemented(value) && !ts.isClassLike(value) ? [node] : outletsOfValue(node, value);
}

function outletsOfValue(holder: Holder, expression: ts.Expression): Outlet[] {
  const value = unfrozen(expression);
  return isWrittenOut(value) || ts.isIdentifier(value) ? publicOutlets(value) : [holder];
}

function unfrozen(expression: ts.Expression): ts.Expression {
  const node = unwrap(expression);
  const [frozen] =
    ts.isCallExpression(node) && node.expression.getText() === 'Object.freeze' ? node.arguments : [];
  return frozen ? unfrozen(frozen) : node;
}

/** Whether the syntax alone shows the value's functions. */
function isWrittenOut(value: ts.Node): boolean {
  return (
    isImplemented(value) ||
    ts.isClassLike(value) ||
    ts.isLiteralExpression(value) ||
    ts.isObjectLiteralExpression(value)
  );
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
