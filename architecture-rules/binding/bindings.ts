import { ts } from 'ts-morph';
import { enter } from '../flow/calls';
import { valueParameters } from '../flow/declarations';
import { member } from '../flow/members';
import { SupplyFinder, type Supply } from '../flow/supplies';
import { tracerFor, type Tracer } from '../flow/tracer';
import { isPresent, opaque, through, type Value, type ValueOf } from '../flow/value';
import type { Codebase } from '../project/codebase';
import { hasModifier } from '../project/compiler';
import { memoizeWeakly } from '../project/memo';
import { isAccess, unwrap } from '../project/syntax';
import { portMethods, reportPort } from '../report/declarations';

export interface Bindings {
  /** How many places supply or call the port. */
  readonly places: number;
  /** What ends up handling a report, or stands where a handler should. Each route starts where it is supplied. */
  readonly bound: readonly Value[];
  /** Calls of the port that find nothing there, because it is optional and some path leaves it out. */
  readonly omitted: readonly Value[];
  /** The handlers of classes that implement the port, bound or not. */
  readonly declared: readonly Value[];
}

export const bindings = memoizeWeakly((codebase: Codebase): Bindings => {
  const tracer = tracerFor(codebase);
  const { checker, index, program } = tracer;
  const { declaration } = reportPort(codebase);
  const methods = portMethods(codebase);
  const name = methods[0]?.property?.name;
  const firstParameter = ({ parameters: [first] }: ts.Signature): ts.Type | undefined =>
    first && checker.getTypeOfSymbol(first);
  const isPortSignature = (signature: ts.Signature): boolean =>
    !!methods[0]?.signatures.some(
      (own) => own.declaration === signature.declaration && firstParameter(own) === firstParameter(signature),
    );
  const finder = new SupplyFinder(tracer, (type) =>
    type.getNonNullableType().getCallSignatures().some(isPortSignature),
  );
  const handlerOf = (value: Value, use: ts.Node): Value[] =>
    name === undefined ? [value] : member(tracer, value, name, use);

  const files = program
    .dependents(declaration.getSourceFile())
    .toSorted((a, b) => Number(codebase.inRoot(b.fileName)) - Number(codebase.inRoot(a.fileName)));
  const calls = files
    .flatMap((file) => index.of(file).calls)
    .map((call) => ({ call, callee: unwrap(call.expression) }))
    .filter(
      ({ callee }) =>
        !isAccess(callee) ||
        name === undefined ||
        callee.getLastToken()?.getText() === name ||
        ts.isElementAccessExpression(callee),
    )
    .filter(({ call }) => index.signatures(call).some(isPortSignature));
  const receivers = calls.map(({ callee }): Supply =>
    name !== undefined && isAccess(callee)
      ? { node: callee.expression, path: [name] }
      : { node: callee, path: [] },
  );
  const classes = index.heirs(declaration).filter((heir) => !hasModifier(heir, ts.ModifierFlags.Abstract));
  const patches = (name === undefined ? [] : files.flatMap((file) => index.of(file).writes.get(name) ?? []))
    .filter(
      ({ left }) =>
        isAccess(left) &&
        checker.isTypeAssignableTo(
          checker.getTypeAtLocation(unwrap(left.expression)),
          reportPort(codebase).type,
        ),
    )
    .filter(
      ({ left }) =>
        isAccess(left) && !(checker.getTypeAtLocation(unwrap(left.expression)).flags & ts.TypeFlags.Any),
    )
    .map(({ right }): Supply => ({ node: right, path: [] }));
  const supplies = [...finder.in(files), ...patches, ...receivers];
  const provided =
    ts.isClassLike(declaration) && hasModifier(declaration, ts.ModifierFlags.Abstract)
      ? tracer.injector.provided([{ kind: 'class', node: declaration, scope: undefined, via: [] }])
      : [];

  const settle = (value: Value, depth = 0): Value[] => {
    if (value.kind === 'outside') {
      // Whoever fills a parameter of the port's type is a supplier too, and is judged there.
      const isTyped = finder.paths(checker.getTypeAtLocation(value.parameter)).length > 0;
      return isTyped
        ? []
        : through(value.via, opaque(value.parameter, 'no production code passes this parameter'));
    }
    const target = value.kind === 'function' && depth < 5 ? forwardedTo(tracer, value) : undefined;
    const delegates = target?.filter((one) => one.kind === 'function' && isHandler(one)) ?? [];
    return target && delegates.length === target.length && delegates.length > 0
      ? through([...value.via, value.node], delegates).flatMap((one) => settle(one, depth + 1))
      : [value];
  };
  const found = [
    ...supplies.flatMap((supply) =>
      through(
        [supply.node],
        finder
          .values(supply)
          .filter((value) => isPresent(value) || (supply.path.at(-1) === name && name !== undefined)),
      ),
    ),
    ...provided.flatMap((value) => handlerOf(value, value.node)),
  ];
  const isBase = (one: ts.ClassLikeDeclaration): boolean => index.heirs(one).length > 1;
  const declared = classes
    .filter((one) => one !== declaration && !isBase(one))
    .flatMap((node) => handlerOf({ kind: 'instance', node, scope: undefined, via: [] }, node))
    .filter(({ kind }) => kind === 'function');
  const isHandler = (value: Value): boolean =>
    [...found, ...declared].some(({ node }) => node === value.node) ||
    (value.kind === 'function' &&
      value.self?.kind === 'instance' &&
      ts.isClassElement(value.node) &&
      value.node.name?.getText() === name);
  return {
    places: supplies.length,
    bound: found.flatMap((value) => settle(value)),
    omitted: receivers.flatMap(({ node }) =>
      through(
        [node],
        tracer.valuesOrAbsent(node).filter((value) => !isPresent(value)),
      ),
    ),
    declared,
  };
});

/** For `(report) => other.report(report)`, which only wires, what it calls. A class is always an implementation. */
function forwardedTo(tracer: Tracer, handler: ValueOf<'function'>): Value[] | undefined {
  const { body } = handler.node;
  const [only, ...more] = ts.isBlock(body) ? body.statements : [];
  const statement =
    only && more.length === 0 && (ts.isExpressionStatement(only) || ts.isReturnStatement(only))
      ? only.expression
      : undefined;
  const expression = ts.isBlock(body) ? statement : body;
  const call = expression && ts.isAwaitExpression(expression) ? expression.expression : expression;
  if (!call || !ts.isCallExpression(call) || handler.self?.kind === 'instance') return undefined;
  const passesOnlyReport =
    call.arguments.map((one) => one.getText()).join() === valueParameters(handler.node)[0]?.name.getText();
  return passesOnlyReport ? tracer.values(call.expression, enter(handler)) : undefined;
}

/** The class or function that a handler belongs to. */
export function implementationOf(handler: ValueOf<'function'>): ts.Node {
  return handler.self?.kind === 'instance' ? handler.self.node : handler.node;
}
