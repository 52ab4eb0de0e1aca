import { ts } from 'ts-morph';
import { hasModifier } from '../project/compiler';
import { memoizeWeakly } from '../project/memo';
import {
  accessedName,
  descendants,
  isAccess,
  isAssignment,
  isImplemented,
  propertyName,
  returnedExpressions,
  unwrap,
} from '../project/syntax';
import { argumentsOf, invoke } from './calls';
import { declaredValues } from './declarations';
import { member } from './members';
import type { Tracer } from './tracer';
import {
  absent,
  isPresent,
  opaque,
  through,
  type Arguments,
  type Frame,
  type Scope,
  type Value,
  type ValueOf,
} from './value';

type Owner = ValueOf<'class' | 'instance'>;

/** A member of an instance, or a static member of a class. A subclass's definition hides its base's. */
export function classMember(tracer: Tracer, self: Owner, name: string | undefined): Value[] {
  const search = ({ node, scope }: Owner, args: Arguments | undefined, depth: number): Value[] => {
    const constructor = node.members.filter(ts.isConstructorDeclaration).find(isImplemented);
    const inClass: Frame = { owner: node, self, outer: scope };
    const inConstructor = constructor ? { owner: constructor, args, self, outer: inClass } : inClass;
    const defined = definitions(tracer, self, node, name, inClass, inConstructor);
    const assigned = self.kind === 'instance' ? assignments(tracer, node, name, inConstructor) : [];
    const base = node.heritageClauses?.find(({ token }) => token === ts.SyntaxKind.ExtendsKeyword)?.types[0];
    if (!base || depth > 20 || (defined.length > 0 && name !== undefined)) return [...defined, ...assigned];
    const superCall =
      constructor &&
      descendants(constructor, ts.isCallExpression).find(
        ({ expression }) => expression.kind === ts.SyntaxKind.SuperKeyword,
      );
    const baseArgs = superCall ? argumentsOf(tracer, superCall, inConstructor) : args;
    const inherited = tracer.values(base.expression, scope).flatMap((parent) => {
      if (parent.kind === 'class') return through([base], search(parent, baseArgs, depth + 1));
      return assigned.length > 0
        ? []
        : opaque(base, 'it is inherited from a class that has no source in the project');
    });
    return [...defined, ...assigned, ...inherited];
  };
  const found = search(self, self.kind === 'instance' ? self.args : undefined, 0);
  return found.length > 0 ? found : absent(self.node);
}

function definitions(
  tracer: Tracer,
  self: Owner,
  node: ts.ClassLikeDeclaration,
  name: string | undefined,
  inClass: Frame,
  inConstructor: Frame,
): Value[] {
  const parameters = ts.isConstructorDeclaration(inConstructor.owner) ? inConstructor.owner.parameters : [];
  return [
    ...node.members,
    ...parameters.filter((parameter) => ts.isParameterPropertyDeclaration(parameter, parameter.parent)),
  ]
    .filter((element) => element.name && (name === undefined || propertyName(element.name) === name))
    .filter((element) => hasModifier(element, ts.ModifierFlags.Static) === (self.kind === 'class'))
    .flatMap((element): Value[] => {
      if (ts.isParameter(element)) return declaredValues(tracer, element, inConstructor);
      if (ts.isPropertyDeclaration(element)) {
        const initial = element.initializer ? tracer.values(element.initializer, inClass) : [];
        const bound = initial.map((value) =>
          value.kind === 'function' && !value.self ? { ...value, self } : value,
        );
        return through([element], [...bound, ...tracer.injector.supplying(element)]);
      }
      if (!isImplemented(element) || ts.isSetAccessor(element)) return [];
      const method: Value = { kind: 'function', node: element, scope: inClass, self, via: [] };
      return ts.isGetAccessor(element) ? invoke(tracer, method, () => undefined) : [method];
    });
}

const contents = memoizeWeakly((node: ts.ClassLikeDeclaration) => ({
  writes: descendants(node, isAssignment),
  calls: descendants(node, ts.isCallExpression),
}));

/** `this.name = value` and `Object.assign(this, source)` anywhere in the class, and what a constructor returns. */
function assignments(
  tracer: Tracer,
  node: ts.ClassLikeDeclaration,
  name: string | undefined,
  scope: Scope,
): Value[] {
  const isThis = (target: ts.Expression | undefined): boolean =>
    !!target && unwrap(target).kind === ts.SyntaxKind.ThisKeyword;
  const writes = contents(node).writes.filter(({ left }) => {
    const target = unwrap(left);
    return isAccess(target) && isThis(target.expression) && accessedName(target) === name;
  });
  const sources = contents(node)
    .calls.filter((call) => isThis(call.arguments[0]) && call.expression.getText() === 'Object.assign')
    .flatMap((call) => call.arguments.slice(1))
    .concat(
      node.members.flatMap((one) =>
        ts.isConstructorDeclaration(one) && isImplemented(one) ? returnedExpressions(one) : [],
      ),
    );
  const copied = sources.flatMap((source) =>
    tracer.values(source, scope).flatMap((value) => member(tracer, value, name, source)),
  );
  return [
    ...writes.flatMap((write) => through([write], tracer.values(write.right, scope))),
    ...copied.filter(isPresent),
  ];
}

/** What `this` means at a node: the receiver of the call being followed, or else any instance that could be it. */
export function selfAt(tracer: Tracer, node: ts.Node, scope: Scope): Value[] {
  const holder = ts.findAncestor(
    node,
    (at) => (ts.isFunctionLike(at) && !ts.isArrowFunction(at)) || ts.isPropertyDeclaration(at),
  );
  if (!holder) return opaque(node, 'it is computed at run time');
  for (let frame = scope; frame; frame = frame.outer) {
    if (frame.self && (frame.owner === holder || frame.owner === holder.parent))
      return [{ ...frame.self, via: [] }];
  }
  const owner = ts.isPropertyAssignment(holder.parent) ? holder.parent.parent : holder.parent;
  if (ts.isObjectLiteralExpression(owner)) return [{ kind: 'object', node: owner, scope, via: [] }];
  if (!ts.isClassLike(owner)) return opaque(node, 'it is computed at run time');
  if (hasModifier(holder, ts.ModifierFlags.Static)) return [{ kind: 'class', node: owner, scope, via: [] }];
  const concrete = tracer.index.heirs(owner).filter((heir) => !hasModifier(heir, ts.ModifierFlags.Abstract));
  return (concrete.length > 0 ? concrete : [owner]).map((heir) => ({
    kind: 'instance',
    node: heir,
    scope: undefined,
    via: [],
  }));
}
