import type { ts } from 'ts-morph';
import type { Implemented } from '../project/syntax';

/** What an expression may evaluate to, with the places that the value passed on its way there. */
export type Value = { readonly node: ts.Node; readonly via: readonly ts.Node[] } & (
  | { readonly kind: 'object'; readonly node: ts.ObjectLiteralExpression; readonly scope: Scope }
  | { readonly kind: 'function'; readonly node: Implemented; readonly scope: Scope; readonly self?: Value }
  | { readonly kind: 'class'; readonly node: ts.ClassLikeDeclaration; readonly scope: Scope }
  | {
      readonly kind: 'instance';
      readonly node: ts.ClassLikeDeclaration;
      readonly scope: Scope;
      readonly args?: Arguments;
    }
  | { readonly kind: 'list'; readonly items: () => Value[][] }
  | { readonly kind: 'module'; readonly symbol: ts.Symbol }
  /** The result of `Object.assign`, or of a rest element that omits some members. */
  | { readonly kind: 'copy'; readonly sources: readonly Value[][]; readonly omitted: readonly string[] }
  | { readonly kind: 'primitive' }
  | { readonly kind: 'absent'; readonly despiteType?: boolean }
  /** A parameter that no production code passes, or something read from it. */
  | { readonly kind: 'outside'; readonly parameter: ts.ParameterDeclaration; readonly type?: ts.Type }
  | { readonly kind: 'opaque'; readonly why: string; readonly type?: ts.Type }
);

export type ValueOf<Kind extends Value['kind']> = Extract<Value, { kind: Kind }>;

/** The argument at a position, evaluated on demand. Undefined past the last one. */
export type Arguments = (position: number) => Value[] | undefined;

/** The calls that are being followed, innermost first. Parameters of other functions lead to all their callers. */
export type Scope = Frame | undefined;

export interface Frame {
  readonly owner: ts.Node;
  readonly args?: Arguments;
  readonly self?: Value;
  readonly outer: Scope;
}

export function frameOf(scope: Scope, owner: ts.Node): Frame | undefined {
  return scope === undefined || scope.owner === owner ? scope : frameOf(scope.outer, owner);
}

/** Drops the frames of functions that do not enclose the node. */
export function scopeAt(scope: Scope, node: ts.Node): Scope {
  if (!scope) return undefined;
  const { owner } = scope;
  const encloses =
    owner.getSourceFile() === node.getSourceFile() && owner.pos <= node.pos && node.end <= owner.end;
  return encloses ? scope : scopeAt(scope.outer, node);
}

export const opaque = (node: ts.Node, why: string): Value[] => [{ kind: 'opaque', node, why, via: [] }];
export const absent = (node: ts.Node): Value[] => [{ kind: 'absent', node, via: [] }];
export const isPresent = ({ kind }: Value): boolean => kind !== 'absent';

export function isUnknown(value: Value): value is ValueOf<'outside' | 'opaque'> {
  return value.kind === 'outside' || value.kind === 'opaque';
}

/** All that is known of a value whose source is out of sight. */
export function typeOf(checker: ts.TypeChecker, value: ValueOf<'outside' | 'opaque'>): ts.Type {
  const type = value.type ?? checker.getTypeAtLocation(value.node);
  return (checker.getAwaitedType(type) ?? type).getNonNullableType();
}

export function through(places: readonly ts.Node[], values: readonly Value[]): Value[] {
  return values.map((value) => ({ ...value, via: [...places, ...value.via] }));
}
