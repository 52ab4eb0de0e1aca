import { ts } from 'ts-morph';
import { unionMembers } from '../project/symbols';
import { accessedName, isAccess, isAssignment, isWrapper, unwrap } from '../project/syntax';
import type { Call } from './code-index';

/** The type of a callee or an assignment's target, as it is without casts: `(port as any).report` is the method. */
export function uncastType(checker: ts.TypeChecker, expression: ts.Expression): ts.Type {
  const type = checker.getTypeAtLocation(expression);
  if (!(type.flags & ts.TypeFlags.Any)) return type;
  const node = unwrap(expression);
  if (!isAccess(node)) return checker.getTypeAtLocation(node);
  const owner = uncastType(checker, node.expression).getNonNullableType();
  const property = owner.getProperty(accessedName(node) ?? '');
  return property ? checker.getTypeOfSymbol(property) : type;
}

export function signaturesOf(type: ts.Type): ts.Signature[] {
  return unionMembers(type).flatMap((one) => [...one.getCallSignatures(), ...one.getConstructSignatures()]);
}

/** The types that the surrounding code expects of an expression, also where a cast hides them from the compiler. */
export function expectedTypes(
  checker: ts.TypeChecker,
  node: ts.Expression,
  signatures: SignaturesOf,
): ts.Type[] {
  const { parent } = node;
  if (isAssignment(parent)) return [uncastType(checker, parent.left)];
  if (!isArgument(node, parent)) return [checker.getContextualType(node) ?? []].flat();
  const position = parent.arguments?.indexOf(node) ?? 0;
  const candidates = signatures(parent);
  const isPlain = candidates.length === 1 && !candidates[0]?.typeParameters;
  const chosen = isPlain ? candidates[0] : checker.getResolvedSignature(parent);
  return [
    chosen?.getTypeParameterAtPosition(position),
    isPlain ? undefined : checker.getContextualType(node),
  ].filter((type) => type !== undefined);
}

export type SignaturesOf = (call: Call) => readonly ts.Signature[];

/** The call whose parameters decide what is expected of the node, if a call does. */
export function decidingCall(node: ts.Node): Call | undefined {
  const { parent } = node;
  if (isArgument(node, parent)) return parent;
  const owner = ts.isReturnStatement(parent) ? ts.findAncestor(parent, ts.isFunctionLike) : parent;
  if (!owner) return undefined;
  const passesOn = ts.isFunctionLike(owner)
    ? !owner.type
    : ts.isObjectLiteralExpression(owner) ||
      ts.isObjectLiteralElement(owner) ||
      ts.isArrayLiteralExpression(owner) ||
      ts.isConditionalExpression(owner) ||
      (isWrapper(owner) && (!('type' in owner) || ts.isConstTypeReference(owner.type)));
  return passesOn ? decidingCall(owner) : undefined;
}

function isArgument(node: ts.Node, parent: ts.Node): parent is Call {
  return (ts.isCallExpression(parent) || ts.isNewExpression(parent)) && parent.expression !== node;
}
