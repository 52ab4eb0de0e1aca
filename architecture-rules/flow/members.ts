import { ts } from 'ts-morph';
import { isNullish, unionMembers } from '../project/symbols';
import { isImplemented, outermost, propertyName } from '../project/syntax';
import { invoke } from './calls';
import { classMember } from './classes';
import { symbolValues } from './declarations';
import type { Tracer } from './tracer';
import { absent, isPresent, isUnknown, through, typeOf, type Value, type ValueOf } from './value';

/** The values of `owner[name]`, read at `use`. With no name, those of every member or element. */
export function member(tracer: Tracer, owner: Value, name: string | undefined, use: ts.Node): Value[] {
  // The receiver's route is put in front once, here.
  return through(owner.via, held(tracer, { ...owner, via: [] }, name, use));
}

function held(tracer: Tracer, owner: Value, name: string | undefined, use: ts.Node): Value[] {
  switch (owner.kind) {
    case 'object':
      return lastDefined(
        owner.node,
        name,
        owner.node.properties.map((property) => () => literalMember(tracer, owner, property, name, use)),
      );
    case 'copy':
      if (name !== undefined && owner.omitted.includes(name)) return absent(owner.node);
      return lastDefined(
        owner.node,
        name,
        owner.sources.map((values) => () => copied(tracer, values, name, use)),
      );
    case 'class':
    case 'instance':
      return classMember(tracer, owner, name);
    case 'list': {
      const items = owner.items();
      return name === undefined ? items.flat() : (items[Number(name)] ?? items.flat());
    }
    case 'module':
      return tracer.checker
        .getExportsOfModule(owner.symbol)
        .filter((exported) => name === undefined || exported.name === name)
        .map((exported) =>
          exported.flags & ts.SymbolFlags.Alias ? tracer.checker.getAliasedSymbol(exported) : exported,
        )
        .flatMap((exported) => symbolValues(tracer, exported, use, undefined));
    case 'outside':
    case 'opaque':
      return unknownMember(tracer, owner, name, use);
    default:
      return absent(owner.node);
  }
}

/** Later parts override earlier ones, unless they may lack the member. */
function lastDefined(
  holder: ts.Node,
  name: string | undefined,
  parts: (() => Value[] | undefined)[],
): Value[] {
  const found: Value[] = [];
  for (const part of parts.toReversed()) {
    const values = part() ?? absent(holder);
    found.push(...values.filter(isPresent));
    const isCertain = values.every((value) => isPresent(value) && !isUnknown(value));
    if (name !== undefined && isCertain) return found;
  }
  return found.length > 0 ? found : absent(holder);
}

function literalMember(
  tracer: Tracer,
  owner: ValueOf<'object'>,
  property: ts.ObjectLiteralElementLike,
  name: string | undefined,
  use: ts.Node,
): Value[] | undefined {
  const { scope } = owner;
  if (ts.isSpreadAssignment(property)) {
    const type = tracer.checker.getTypeAtLocation(property.expression);
    const values = tracer
      .values(property.expression, scope)
      .filter((value) => !isUnknown(value) || mayHave(type, name));
    return values.length > 0 ? through([property], copied(tracer, values, name, use)) : undefined;
  }
  const own = propertyName(property.name) ?? computedName(tracer, property.name);
  if (name !== undefined && own !== undefined && own !== name) return undefined;
  const values = ((): Value[] => {
    if (ts.isPropertyAssignment(property))
      return through([property], tracer.values(property.initializer, scope));
    if (ts.isShorthandPropertyAssignment(property)) return tracer.values(property.name, scope);
    if (!isImplemented(property) || ts.isSetAccessor(property)) return absent(property);
    const method: Value = { kind: 'function', node: property, scope, self: owner, via: [] };
    return ts.isGetAccessor(property) ? invoke(tracer, method, () => undefined) : [method];
  })().map((value) => (value.kind === 'function' && !value.self ? { ...value, self: owner } : value));
  return own === undefined ? [...values, ...absent(property)] : values;
}

function computedName({ checker }: Tracer, name: ts.PropertyName): string | undefined {
  const type = ts.isComputedPropertyName(name) ? checker.getTypeAtLocation(name.expression) : undefined;
  return type?.isStringLiteral() ? type.value : type?.getSymbol()?.name;
}

function copied(tracer: Tracer, sources: readonly Value[], name: string | undefined, use: ts.Node): Value[] {
  return sources.flatMap((source) => member(tracer, source, name, use));
}

function unknownMember(
  { checker }: Tracer,
  owner: ValueOf<'outside' | 'opaque'>,
  name: string | undefined,
  use: ts.Node,
): Value[] {
  const whole = typeOf(checker, owner);
  const property = name === undefined ? undefined : whole.getProperty(name);
  const type = property
    ? checker.getTypeOfSymbol(property)
    : (whole.getNumberIndexType() ?? whole.getStringIndexType());
  // Settings from anywhere are harmless when their type lacks a member that the receiver's type leaves optional.
  const seenAs = owner.type ?? checker.getTypeAtLocation(outermost(owner.node));
  const isOptional = unionMembers(checker.getTypeAtLocation(use)).some(isNullish);
  if (isOptional && !mayHave(checker.getAwaitedType(seenAs) ?? seenAs, name)) return absent(owner.node);
  return [
    {
      ...owner,
      node: use,
      type: type ?? (whole.flags & ts.TypeFlags.Any ? whole : undefined),
      via: [owner.node],
    },
  ];
}

/** Whether a value of this type could hold the member. */
export function mayHave(type: ts.Type, name: string | undefined): boolean {
  return unionMembers(type).some(
    (one) =>
      name === undefined ||
      (one.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown)) !== 0 ||
      one.getProperty(name) !== undefined ||
      one.getStringIndexType() !== undefined,
  );
}
