import { ts } from 'ts-morph';
import type { Codebase } from '../project/codebase';
import { packageOfName, symbolOf } from '../project/symbols';
import { isAccess, isImplemented, returnedExpressions, unwrap } from '../project/syntax';
import { typedProgram } from '../project/typed-program';
import type { Holder } from './public-surface';
import type { NamedType, Part, TypeParts } from './type-parts';

/** A named type that a signature exposes, with the places that lead to it. */
export interface Exposed extends NamedType {
  readonly via: readonly ts.Node[];
}

/** A generic type can grow without end as it is taken apart. Written types cannot, and are followed to the end. */
const MAX_DEPTH = 12;

/** Looks through types for one that must not be exposed. What one search found clean, the next skips. */
export class LeakSearch {
  private readonly clean = new Set<ts.Type | ts.Node>();

  constructor(
    private readonly parts: TypeParts,
    private readonly isLeak: (type: NamedType) => boolean,
  ) {}

  from(roots: readonly Part[]): Exposed | undefined {
    const seen = new Set<ts.Type | ts.Node>();
    const queue = roots.map((part): Step => ({ part, depth: 0 }));
    for (const step of queue) {
      const { named, inner } = step.part;
      if (named && this.isLeak(named)) return { ...named, via: placesTo(step) };
      if (
        !inner ||
        seen.has(inner) ||
        this.clean.has(inner) ||
        (step.depth > MAX_DEPTH && !('kind' in inner))
      )
        continue;
      seen.add(inner);
      for (const part of this.parts.of(inner)) queue.push({ part, depth: step.depth + 1, before: step });
    }
    for (const type of seen) this.clean.add(type);
    return undefined;
  }
}

interface Step {
  readonly part: Part;
  readonly depth: number;
  readonly before?: Step;
}

function placesTo({ part, before }: Step): ts.Node[] {
  return [...(before ? placesTo(before) : []), ...(part.place ? [part.place] : [])];
}

/** The return type of a signature, as written and as resolved. */
export function resultParts(
  codebase: Codebase,
  signature: ts.SignatureDeclaration,
  seen = new Set<ts.Node>(),
): Part[] {
  const { checker } = typedProgram(codebase);
  const returned = !signature.type && isImplemented(signature) ? returnedExpressions(signature) : [];
  return [
    { inner: signature.type },
    ...returned.flatMap((value) => sourceParts(codebase, value, seen)),
    { inner: checker.getSignatureFromDeclaration(signature)?.getReturnType() },
  ];
}

/** What a call of a field or variable returns. The value itself is neither a port nor a return type. */
export function heldParts(codebase: Codebase, holder: Holder): Part[] {
  const { checker } = typedProgram(codebase);
  const type = checker.getTypeAtLocation(ts.isExportAssignment(holder) ? holder.expression : holder.name);
  return checker
    .getNonNullableType(type)
    .getCallSignatures()
    .map((signature) => ({ inner: signature.getReturnType() }));
}

/** Where an inferred type is lost with its package, the returned value's own declaration may still name it. */
function sourceParts(codebase: Codebase, expression: ts.Expression, seen: Set<ts.Node>): Part[] {
  const { checker, isOwn } = typedProgram(codebase);
  const node = unwrap(expression);
  if (seen.has(node)) return [];
  seen.add(node);
  const follow = (inner: ts.Expression): Part[] => sourceParts(codebase, inner, seen);
  if (isImplemented(node)) return resultParts(codebase, node, seen);
  if (ts.isArrayLiteralExpression(node)) return node.elements.flatMap(follow);
  if (ts.isObjectLiteralExpression(node)) {
    return node.properties.flatMap((property) => {
      if (isImplemented(property)) return resultParts(codebase, property, seen);
      if (ts.isShorthandPropertyAssignment(property)) return follow(property.name);
      return ts.isPropertyAssignment(property) ? follow(property.initializer) : [];
    });
  }
  if (!(checker.getTypeAtLocation(node).flags & ts.TypeFlags.Any)) return [];
  if (ts.isAwaitExpression(node)) return follow(node.expression);
  if (ts.isNewExpression(node)) {
    const packageName = packageOfName(codebase, node.expression);
    return packageName ? [{ named: { name: node.expression.getText(), packageName }, place: node }] : [];
  }
  const named = ts.isCallExpression(node) ? node.expression : node;
  const declaration =
    ts.isIdentifier(named) || isAccess(named) ? symbolOf(checker, named)?.valueDeclaration : undefined;
  const { type, initializer }: Partial<ts.Node> & { type?: ts.TypeNode; initializer?: ts.Expression } =
    declaration ?? {};
  if (type && isOwn(type)) return [{ inner: type, place: node }];
  return initializer && named === node ? follow(initializer) : [];
}
