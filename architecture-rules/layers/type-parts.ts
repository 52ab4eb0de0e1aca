import { ts } from 'ts-morph';
import type { Codebase } from '../project/codebase';
import { hasModifier } from '../project/compiler';
import { memoize } from '../project/memo';
import {
  declarationsOf,
  exportedDeclarations,
  importedPackage,
  packageOfDeclaration,
  packageOfName,
  symbolOf,
  typeArguments,
} from '../project/symbols';
import { typedProgram, type TypedProgram } from '../project/typed-program';

/** A named type, from a package or from the project. */
export interface NamedType {
  readonly name: string;
  readonly packageName?: string;
  readonly declaration?: ts.Declaration;
}

/** What a type mentions directly: a name, or a type to look into, and the place where it does. */
export interface Part {
  readonly named?: NamedType;
  readonly inner?: ts.Type | ts.Node;
  readonly place?: ts.Node;
}

export function isPublic(node: ts.Declaration & { name?: ts.Node }): boolean {
  return (
    !hasModifier(node, ts.ModifierFlags.NonPublicAccessibilityModifier) &&
    !(node.name && ts.isPrivateIdentifier(node.name))
  );
}

/**
 * Takes types apart by two routes. Resolved types show what is inferred. Written types show what resolution loses:
 * the names of a package that is not installed, and aliases that were reduced away.
 */
export class TypeParts {
  private readonly program: TypedProgram;

  constructor(
    private readonly codebase: Codebase,
    /** A port exposes what it takes as well as what it gives. */
    private readonly withParameters: boolean,
  ) {
    this.program = typedProgram(codebase);
  }

  readonly of = memoize((type: ts.Type | ts.Node): Part[] =>
    'kind' in type ? this.written(type) : this.resolved(type),
  );

  private written(node: ts.Node, parts: Part[] = []): Part[] {
    const { checker, isOwn } = this.program;
    if (ts.isBlock(node) || ts.isDecorator(node) || (ts.isParameter(node) && !this.withParameters))
      return parts;
    if ((ts.isClassElement(node) && !isPublic(node)) || ts.isConstructorDeclaration(node)) return parts;
    const name = referencedName(node);
    const packageName = ts.isImportTypeNode(node)
      ? importedPackage(this.codebase, node)
      : name && packageOfName(this.codebase, name);
    if (packageName) parts.push({ named: { name: (name ?? node).getText(), packageName }, place: node });
    for (const declaration of (name && symbolOf(checker, name)?.declarations) ?? []) {
      if (!isOwn(declaration) || ts.isTypeParameterDeclaration(declaration)) continue;
      parts.push({
        named: ts.isTypeQueryNode(node) ? undefined : { name: name?.getText() ?? '', declaration },
        inner:
          ts.isTypeAliasDeclaration(declaration) || ts.isInterfaceDeclaration(declaration)
            ? declaration
            : undefined,
        place: node,
      });
    }
    // `Row['id']` exposes one member of `Row`, which the resolved route finds.
    if (!ts.isIndexedAccessTypeNode(node) || checker.getTypeAtLocation(node).flags & ts.TypeFlags.Any)
      ts.forEachChild(node, (child) => void this.written(child, parts));
    return parts;
  }

  private resolved(type: ts.Type): Part[] {
    const { checker, isOwn } = this.program;
    const parts: Part[] = this.names(type).map((named) => ({ named }));
    const add = (inner: ts.Type | undefined, place?: ts.Node): void => {
      if (inner && (inner.aliasSymbol || inner.flags & composite)) parts.push({ inner, place });
    };
    for (const inner of [...(type.aliasTypeArguments ?? []), ...typeArguments(checker, type)]) add(inner);
    if (type.isUnionOrIntersection()) for (const inner of type.types) add(inner);
    if (type.isTypeParameter()) add(type.getConstraint());
    const declarations = declarationsOf(type);
    if (type.isClassOrInterface() && declarations.some(isOwn))
      for (const base of type.getBaseTypes() ?? []) if (!declarationsOf(base).some(isOwn)) add(base);
    // An exported class is examined where it is declared. Any other is seen only through what hands it out.
    const isExportedClass = (one: ts.Declaration): boolean =>
      ts.isClassLike(one) && exportedDeclarations(checker, one.getSourceFile()).includes(one);
    if (!declarations.some((one) => (isOwn(one) && !isExportedClass(one)) || ts.isMappedTypeNode(one)))
      return parts;
    for (const property of type.getProperties().filter((one) => (one.declarations ?? []).every(isPublic)))
      add(checker.getTypeOfSymbol(property), property.declarations?.find(isOwn));
    for (const { type: inner } of checker.getIndexInfosOfType(type)) add(inner);
    for (const signature of type.getCallSignatures()) {
      add(signature.getReturnType());
      if (this.withParameters)
        for (const parameter of signature.parameters) add(checker.getTypeOfSymbol(parameter));
    }
    return parts;
  }

  private names(type: ts.Type): NamedType[] {
    return [type.aliasSymbol, type.getSymbol()].flatMap((symbol): NamedType | [] => {
      const declaration = symbol?.declarations?.[0];
      if (!symbol || !declaration || type.isTypeParameter()) return [];
      const { name } = symbol;
      const packageName = packageOfDeclaration(declaration);
      if (packageName) return { name: name.startsWith('__') ? 'a type' : name, packageName };
      return this.program.isOwn(declaration) && isTypeDeclaration(declaration) ? { name, declaration } : [];
    });
  }
}

const composite = ts.TypeFlags.StructuredOrInstantiable | ts.TypeFlags.EnumLike;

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
