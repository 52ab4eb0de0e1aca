import { ts } from 'ts-morph';
import type { Codebase } from '../project/codebase';
import { hasModifier } from '../project/compiler';
import {
  declarationsOf,
  importedPackage,
  packageOfDeclaration,
  packageOfName,
  symbolOf,
  typeArguments,
} from '../project/symbols';
import { isAccess, isImplemented, returnedExpressions, unwrap } from '../project/syntax';
import { typedProgram } from '../project/typed-program';

/** A named type that a signature exposes, with the declarations that lead to it. */
export interface Exposed {
  readonly name: string;
  readonly via: readonly ts.Node[];
  readonly packageName?: string;
  readonly declaration?: ts.Declaration;
}

export function isPublic(node: ts.Declaration & { name?: ts.Node }): boolean {
  return (
    !hasModifier(node, ts.ModifierFlags.NonPublicAccessibilityModifier) &&
    !(node.name && ts.isPrivateIdentifier(node.name))
  );
}

/**
 * Collects what a type is made of, by two routes. Resolved types show what is inferred. Written types show what
 * resolution loses: the names of a package that is not installed, and aliases that were reduced away.
 */
export class Exposure {
  readonly found: Exposed[] = [];
  private readonly seen = new Set<ts.Type | ts.Node>();
  private readonly checker: ts.TypeChecker;
  private readonly isOwn: (node: ts.Node) => boolean;

  constructor(
    private readonly codebase: Codebase,
    /** A port exposes what it takes as well as what it gives. */
    private readonly withParameters: boolean,
  ) {
    ({ checker: this.checker, isOwn: this.isOwn } = typedProgram(codebase));
  }

  result(signature: ts.SignatureDeclaration): void {
    const resolved = this.checker.getSignatureFromDeclaration(signature);
    if (signature.type) this.written(signature.type, []);
    else if (isImplemented(signature))
      for (const returned of returnedExpressions(signature)) this.source(returned, []);
    if (resolved) this.resolved(resolved.getReturnType(), []);
  }

  written(node: ts.Node, via: readonly ts.Node[]): void {
    if (!this.isNew(node) || ts.isBlock(node) || ts.isDecorator(node)) return;
    if (ts.isParameter(node) && !this.withParameters) return;
    if ((ts.isClassElement(node) && !isPublic(node)) || ts.isConstructorDeclaration(node)) return;
    const name = referencedName(node);
    const packageName = ts.isImportTypeNode(node)
      ? importedPackage(this.codebase, node)
      : name && packageOfName(this.codebase, name);
    if (packageName) this.found.push({ name: (name ?? node).getText(), via: [...via, node], packageName });
    for (const declaration of (name && symbolOf(this.checker, name)?.declarations) ?? []) {
      if (!this.isOwn(declaration) || ts.isTypeParameterDeclaration(declaration)) continue;
      if (!ts.isTypeQueryNode(node))
        this.found.push({ name: name?.getText() ?? '', via: [...via, node], declaration });
      if (ts.isTypeAliasDeclaration(declaration) || ts.isInterfaceDeclaration(declaration))
        this.written(declaration, [...via, node]);
    }
    // `Row['id']` exposes one member of `Row`, which the resolved route finds.
    if (ts.isIndexedAccessTypeNode(node) && !(this.checker.getTypeAtLocation(node).flags & ts.TypeFlags.Any))
      return;
    ts.forEachChild(node, (child) => this.written(child, via));
  }

  resolved(type: ts.Type, via: readonly ts.Node[], depth = 0): void {
    if (depth > 12 || !this.isNew(type)) return;
    const descend = (inner: ts.Type | undefined, place?: ts.Node): void => {
      if (inner) this.resolved(inner, place ? [...via, place] : via, depth + 1);
    };
    for (const { name, declarations: [declaration] = [] } of [type.aliasSymbol, type.getSymbol()].filter(
      (one) => one !== undefined,
    )) {
      if (!declaration || type.isTypeParameter()) continue;
      const packageName = packageOfDeclaration(declaration);
      if (packageName) this.found.push({ name: name.startsWith('__') ? 'a type' : name, via, packageName });
      else if (this.isOwn(declaration) && isTypeDeclaration(declaration))
        this.found.push({ name, via, declaration });
    }
    for (const inner of [...(type.aliasTypeArguments ?? []), ...typeArguments(this.checker, type)])
      descend(inner);
    if (type.isUnionOrIntersection()) for (const inner of type.types) descend(inner);
    if (type.isTypeParameter()) descend(type.getConstraint());
    const declarations = declarationsOf(type);
    const isOpenToView = declarations.some(
      (one) => (this.isOwn(one) && !ts.isClassLike(one)) || ts.isMappedTypeNode(one),
    );
    if (type.isClassOrInterface() && declarations.some(this.isOwn))
      for (const base of type.getBaseTypes() ?? []) if (!declarationsOf(base).some(this.isOwn)) descend(base);
    if (!isOpenToView) return;
    for (const property of type.getProperties())
      descend(this.checker.getTypeOfSymbol(property), property.declarations?.find(this.isOwn));
    for (const { type: inner } of this.checker.getIndexInfosOfType(type)) descend(inner);
    for (const signature of type.getCallSignatures()) {
      descend(signature.getReturnType());
      if (this.withParameters)
        for (const parameter of signature.parameters) descend(this.checker.getTypeOfSymbol(parameter));
    }
  }

  /** Where an inferred type is lost with its package, the returned value's own declaration may still name it. */
  private source(expression: ts.Expression, via: readonly ts.Node[]): void {
    const node = unwrap(expression);
    if (!this.isNew(node)) return;
    if (isImplemented(node)) return this.result(node);
    if (ts.isObjectLiteralExpression(node) || ts.isArrayLiteralExpression(node)) {
      for (const part of ts.isArrayLiteralExpression(node) ? node.elements : node.properties) {
        if (isImplemented(part)) this.result(part);
        else if (ts.isPropertyAssignment(part)) this.source(part.initializer, [...via, part]);
        else if (ts.isShorthandPropertyAssignment(part)) this.source(part.name, via);
        else if (ts.isExpression(part)) this.source(part, via);
      }
    }
    if (!(this.checker.getTypeAtLocation(node).flags & ts.TypeFlags.Any)) return;
    if (ts.isAwaitExpression(node)) return this.source(node.expression, via);
    const packageName = ts.isNewExpression(node) ? packageOfName(this.codebase, node.expression) : undefined;
    if (packageName)
      this.found.push({ name: node.getChildAt(1).getText(), via: [...via, node], packageName });
    const named = ts.isCallExpression(node) ? node.expression : node;
    const declaration =
      ts.isIdentifier(named) || isAccess(named) ? symbolOf(this.checker, named)?.valueDeclaration : undefined;
    const { type, initializer }: Partial<ts.Node> & { type?: ts.TypeNode; initializer?: ts.Expression } =
      declaration ?? {};
    if (type && this.isOwn(type)) this.written(type, [...via, node]);
    else if (initializer && named === node) this.source(initializer, [...via, node]);
  }

  private isNew(item: ts.Type | ts.Node): boolean {
    return this.seen.size < this.seen.add(item).size;
  }
}

function isTypeDeclaration(node: ts.Node): boolean {
  return (
    ts.isClassLike(node) ||
    ts.isInterfaceDeclaration(node) ||
    ts.isTypeAliasDeclaration(node) ||
    ts.isEnumDeclaration(node)
  );
}

function referencedName(node: ts.Node): ts.Node | undefined {
  if (ts.isTypeReferenceNode(node)) return node.typeName;
  if (ts.isTypeQueryNode(node)) return node.exprName;
  if (ts.isImportTypeNode(node)) return node.qualifier;
  return ts.isExpressionWithTypeArguments(node) ? node.expression : undefined;
}
