import { ts } from 'ts-morph';
import type { Codebase } from '../project/codebase';
import { closure } from '../project/memo';
import { lineage, symbolOf } from '../project/symbols';
import { descendants } from '../project/syntax';
import { typedProgram } from '../project/typed-program';
import { TypeParts, type Part } from './type-parts';

/**
 * The types that a class itself chose for a generic port's member, as in `implements Mapper<Order, OrderRow>`.
 * The core knows them only as type parameters, so they do not reach it.
 */
export function chosenTypes(
  codebase: Codebase,
  declaration: ts.Declaration,
  ports: readonly ts.Declaration[],
  member: string,
): Set<ts.Declaration> {
  const { checker } = typedProgram(codebase);
  const isOpen = ({ typeName }: ts.TypeReferenceNode): boolean =>
    !!symbolOf(checker, typeName)?.declarations?.some(ts.isTypeParameterDeclaration);
  const resultOf = (node: ts.Node | undefined): ts.Node | undefined => {
    const { type } = (node ?? {}) as { type?: ts.TypeNode };
    return type && ts.isFunctionTypeNode(type) ? type.type : type;
  };
  const isGeneric = ports
    .flatMap((port) => checker.getTypeAtLocation(port).getProperty(member)?.declarations ?? [])
    .flatMap((one) => resultOf(one) ?? [])
    .some((result) =>
      [result, ...descendants(result, ts.isTypeNode)].filter(ts.isTypeReferenceNode).some(isOpen),
    );
  if (!isGeneric) return new Set();
  const given = [...lineage(checker, declaration)]
    .flatMap((one) =>
      ts.isClassLike(one) || ts.isInterfaceDeclaration(one) ? (one.heritageClauses ?? []) : [],
    )
    .flatMap(({ types }) => types.flatMap(({ typeArguments }) => typeArguments ?? []));
  const parts = new TypeParts(codebase, false);
  // A generic type can grow without end as it is taken apart.
  let room = 5000;
  const partsOf = ({ inner }: Part): Part[] => (inner && room-- > 0 ? parts.of(inner) : []);
  const roots = given.flatMap((node): Part[] => [
    { inner: node },
    { inner: checker.getTypeFromTypeNode(node) },
  ]);
  return new Set([...closure(roots, partsOf)].flatMap(({ named }) => named?.declaration ?? []));
}
