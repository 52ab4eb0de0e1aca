import { ts } from 'ts-morph';
import type { Codebase } from '../project/codebase';
import {
  declarationsOf,
  isNullish,
  packageOfDeclaration,
  packageOfName,
  unionMembers,
} from '../project/symbols';
import { isStandardLibrary, typedProgram } from '../project/typed-program';

export const reportFields = [
  'code',
  'eventId',
  'eventType',
  'aggregateId',
  'correlationId',
  'attemptCount',
  'nextAttemptAt',
  'cause',
];

const scalar =
  ts.TypeFlags.StringLike |
  ts.TypeFlags.NumberLike |
  ts.TypeFlags.BigIntLike |
  ts.TypeFlags.EnumLike |
  ts.TypeFlags.Never;
const timeLibraries = [
  '@js-temporal/polyfill',
  'temporal-polyfill',
  'temporal-spec',
  '@js-joda/core',
  'luxon',
  'dayjs',
];

/** Whether a field of this name and type can hold nothing beyond what the name promises. */
export function isSafeField(codebase: Codebase, name: string, property: ts.Symbol): boolean {
  const { checker } = typedProgram(codebase);
  const type = checker.getTypeOfSymbol(property);
  if (type.flags & ts.TypeFlags.Any)
    return name === 'nextAttemptAt' && namesUninstalledInstant(codebase, property);
  return unionMembers(type).every((one) => {
    if (isScalar(one)) return true;
    return name === 'cause'
      ? isPlain(checker, one, 'Error')
      : isPlain(checker, one, 'Date') || (name === 'nextAttemptAt' && isInstant(checker, one));
  });
}

function isScalar(type: ts.Type): boolean {
  const constraint = type.isTypeParameter() ? type.getConstraint() : undefined;
  return constraint
    ? unionMembers(constraint).every(isScalar)
    : isNullish(type) || (type.flags & scalar) !== 0;
}

/** The standard type, or one with the very same members. A look-alike or an augmented global is not. */
function isPlain(checker: ts.TypeChecker, type: ts.Type, name: 'Error' | 'Date'): boolean {
  const symbol = checker.resolveName(name, undefined, ts.SymbolFlags.Type, false);
  if (!symbol || !(type.flags & ts.TypeFlags.Object) || isOpen(checker, type)) return false;
  const properties = type.getProperties();
  const standard = checker.getDeclaredTypeOfSymbol(symbol);
  const isStandard = (property: ts.Symbol): boolean =>
    standard
      .getProperties()
      .some(
        (own) =>
          own.escapedName === property.escapedName &&
          checker.getTypeOfSymbol(own) === checker.getTypeOfSymbol(property),
      ) &&
    !!property.declarations?.every(
      (declaration) => isStandardLibrary(declaration) || packageOfDeclaration(declaration) === 'node',
    );
  return properties.length > 0 && properties.every(isStandard);
}

/** An instant from a time library, or the project's own, which wraps one point in time and nothing more. */
function isInstant(checker: ts.TypeChecker, type: ts.Type): boolean {
  const name = (type.aliasSymbol ?? type.getSymbol())?.name ?? '';
  if (!(type.flags & ts.TypeFlags.Object) || !/Instant|Timestamp|DateTime|Dayjs/.test(name)) return false;
  const isFromLibrary = (node: ts.Node): boolean =>
    isStandardLibrary(node) || timeLibraries.includes(packageOfDeclaration(node) ?? '');
  if (declarationsOf(type).every(isFromLibrary) && !type.aliasSymbol) return true;
  const data = type
    .getProperties()
    .filter(
      ({ flags, valueDeclaration }) =>
        !(
          flags & (ts.SymbolFlags.Method | ts.SymbolFlags.Accessor) &&
          valueDeclaration &&
          'body' in valueDeclaration
        ),
    )
    .map((property) => checker.getTypeOfSymbol(property));
  const isNumeric = ({ flags }: ts.Type): boolean =>
    (flags & (ts.TypeFlags.NumberLike | ts.TypeFlags.BigIntLike)) !== 0;
  const wrapsOne = data.length === 1 && data.every((one) => isScalar(one) || isPlain(checker, one, 'Date'));
  return !isOpen(checker, type) && (wrapsOne || (data.length > 0 && data.every(isNumeric)));
}

function namesUninstalledInstant(codebase: Codebase, { declarations }: ts.Symbol): boolean {
  const { type }: { type?: ts.TypeNode } & Partial<ts.Node> = declarations?.[0] ?? {};
  const written = type && ts.isUnionTypeNode(type) ? type.types : [type];
  const named = written.filter((node) => node && !/^(null|undefined)$/.test(node.getText()));
  return (
    named.length > 0 &&
    named.every(
      (node) =>
        node &&
        ts.isTypeReferenceNode(node) &&
        timeLibraries.includes(packageOfName(codebase, node.typeName) ?? ''),
    )
  );
}

/** Whether the type admits members that it does not name. */
export function isOpen(checker: ts.TypeChecker, type: ts.Type): boolean {
  return (
    (type.flags &
      (ts.TypeFlags.Any | ts.TypeFlags.Unknown | ts.TypeFlags.NonPrimitive | ts.TypeFlags.TypeParameter)) !==
      0 ||
    checker.getIndexInfosOfType(type).length > 0 ||
    type.getCallSignatures().length > 0
  );
}

/** A method that a class defines lives on the prototype: it is behaviour, not a field. */
export function isClassMethod({ flags, declarations = [] }: ts.Symbol): boolean {
  return (
    (flags & ts.SymbolFlags.Method) !== 0 &&
    declarations.some((node) => ts.isClassLike(node.parent) && 'body' in node && node.body)
  );
}
