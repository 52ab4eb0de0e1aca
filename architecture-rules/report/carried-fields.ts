import { ts } from 'ts-morph';
import type { Tracer } from '../flow/tracer';
import { through, typeOf, type Value } from '../flow/value';
import { isNullish, unionMembers } from '../project/symbols';
import { propertyName } from '../project/syntax';
import { isClassMethod } from './safe-types';

/** A field that a value has at run time. No name stands for fields that nothing limits. */
export interface CarriedField {
  readonly name: string | undefined;
  readonly via: readonly ts.Node[];
}

/** The fields that a value really has, whatever narrower type it has been given on the way. */
export function carriedFields(tracer: Tracer, value: Value, seen: readonly ts.Node[] = []): CarriedField[] {
  const { checker } = tracer;
  const { node, via } = value;
  if (seen.includes(node)) return [];
  const inside = (values: readonly Value[]): CarriedField[] =>
    values.flatMap((one) => carriedFields(tracer, one, [...seen, node]));
  const declared = (type: ts.Type): CarriedField[] =>
    declaredFields(checker, type).map((name) => ({ name, via: [...via, node] }));
  switch (value.kind) {
    case 'object':
      return value.node.properties.flatMap((property) => {
        const route = [...via, property];
        if (ts.isSpreadAssignment(property))
          return inside(through(route, tracer.values(property.expression, value.scope)));
        const key = ts.isComputedPropertyName(property.name)
          ? checker.getTypeAtLocation(property.name.expression)
          : undefined;
        if (key && key.flags & ts.TypeFlags.UniqueESSymbol)
          return [{ name: property.name.getText(), via: route }];
        return [{ name: key?.isStringLiteral() ? key.value : propertyName(property.name), via: route }];
      });
    case 'copy':
      return inside(through([...via, node], value.sources.flat())).filter(
        ({ name }) => !value.omitted.includes(name ?? ''),
      );
    case 'instance': {
      const type = checker.getTypeAtLocation(node);
      return declared(type.getConstructSignatures()[0]?.getReturnType() ?? type);
    }
    case 'opaque':
    case 'outside':
      return declared(typeOf(checker, value));
    default:
      return [];
  }
}

function declaredFields(checker: ts.TypeChecker, type: ts.Type): (string | undefined)[] {
  return unionMembers(checker.getBaseConstraintOfType(type) ?? type).flatMap((one) => {
    // A type from a package that is not installed is also `any`, but a different one, and proves nothing.
    if (one === checker.getAnyType() || one.flags & ts.TypeFlags.Unknown || one.getStringIndexType())
      return [undefined];
    if (isNullish(one) || !(one.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return [];
    return one
      .getProperties()
      .filter((property) => !isClassMethod(property))
      .map((property) => checker.symbolToString(property));
  });
}
