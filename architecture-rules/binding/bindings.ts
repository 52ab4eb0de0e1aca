import { ts } from 'ts-morph';
import { enter } from '../flow/calls';
import { valueParameters } from '../flow/declarations';
import { member } from '../flow/members';
import type { Supply } from '../flow/supplies';
import { tracerFor, type Tracer } from '../flow/tracer';
import { isPresent, opaque, through, type Value, type ValueOf } from '../flow/value';
import type { Codebase } from '../project/codebase';
import { hasModifier } from '../project/compiler';
import { memoizeWeakly } from '../project/memo';
import { isNullish, unionMembers } from '../project/symbols';
import { portMethods, reportPort } from '../report/declarations';
import { lookAlikes } from './look-alikes';
import { PortUses } from './port-uses';

export interface Bindings {
  /** How many places supply or call the port. */
  readonly places: number;
  /** What ends up handling a report, or stands where a handler should. Each route starts where it is supplied. */
  readonly bound: readonly Value[];
  /** Calls of the port that find nothing there, because it is optional and some path leaves it out. */
  readonly omitted: readonly Value[];
  /** The handlers of classes that implement the port, bound or not. */
  readonly declared: readonly Value[];
  /** Further handlers that fit the port, though nothing says so or binds them. */
  readonly undeclared: () => Value[];
}

export const bindings = memoizeWeakly((codebase: Codebase): Bindings => {
  const tracer = tracerFor(codebase);
  const { declaration } = reportPort(codebase);
  const uses = new PortUses(codebase);
  const { method } = uses;
  const handlerOf = (value: Value): Value[] =>
    method === undefined ? [value] : member(tracer, value, method, value.node);
  const isAbstract = (node: ts.Declaration): boolean => hasModifier(node, ts.ModifierFlags.Abstract);

  const receivers = uses.receivers();
  const supplies = [...uses.supplies(), ...uses.patches(), ...receivers];
  const token: Value[] =
    ts.isClassLike(declaration) && isAbstract(declaration)
      ? [{ kind: 'class', node: declaration, scope: undefined, via: [] }]
      : [];
  // A token that any provider binds to a reporter is the port's, whether or not its consumer is in sight.
  const isReporter = (value: Value): boolean =>
    value.kind === 'instance'
      ? tracer.index.heirs(declaration).includes(value.node)
      : value.kind === 'object' &&
        handlerOf(value).some((one) => one.kind === 'function' && takesReport(codebase, one));
  const found = [
    ...supplies.flatMap((supply) => supplied(tracer, uses, supply)),
    ...tracer.injector.provided([...token, ...tracer.injector.tokensOf(isReporter)]).flatMap(handlerOf),
  ];
  const declared = tracer.index
    .heirs(declaration)
    .filter((heir) => heir !== declaration && !isAbstract(heir) && tracer.index.heirs(heir).length === 1)
    .flatMap((node) => handlerOf({ kind: 'instance', node, scope: undefined, via: [] }))
    .filter(({ kind }) => kind === 'function');

  const isHandler = (value: Value): boolean =>
    value.kind === 'function' &&
    (declared.some(({ node }) => node === value.node) ||
      (!codebase.inRoot(value.node.getSourceFile().fileName) && takesReport(codebase, value)));
  const settle = (value: Value, depth = 0): Value[] => {
    if (value.kind === 'outside') {
      // Whoever fills a parameter of the port's type is a supplier too, and is judged there.
      const isTyped = uses.finder.paths(tracer.checker.getTypeAtLocation(value.parameter)).length > 0;
      return isTyped
        ? []
        : through(value.via, opaque(value.parameter, 'no production code passes this parameter'));
    }
    const delegates = value.kind === 'function' && depth < 5 ? forwardedTo(tracer, value) : [];
    const isWiring = delegates.length > 0 && delegates.every(isHandler);
    return isWiring
      ? through([...value.via, value.node], delegates).flatMap((one) => settle(one, depth + 1))
      : [value];
  };
  const bound = found.flatMap((value) => settle(value));
  // What guards the relay's own call of the port is a user of the port.
  const callsPort = ({ node }: Value): boolean =>
    receivers.some((receiver) => ts.findAncestor(receiver.node, (at) => at === node));
  const isKnown = (value: Value): boolean => [...bound, ...declared].some(({ node }) => node === value.node);
  return {
    places: supplies.length,
    bound,
    undeclared: () =>
      lookAlikes(codebase)
        .filter((value) => !callsPort(value))
        .flatMap((value) => settle(value))
        .filter((value) => !isKnown(value)),
    omitted: receivers.flatMap(({ node }) =>
      through(
        [node],
        tracer.valuesOrAbsent(node).filter((value) => !isPresent(value)),
      ),
    ),
    declared,
  };
});

function supplied(tracer: Tracer, { finder, method }: PortUses, supply: Supply): Value[] {
  const { node, path } = supply;
  const start = tracer.values(node);
  const isThePort = path.length === (method === undefined ? 0 : 1);
  const isOptional = unionMembers(tracer.checker.getTypeAtLocation(node)).some(isNullish);
  if (start.length === 0 && isThePort && !isOptional)
    return opaque(node, 'nothing that can be found gives it a value');
  // An absent port is for its callers to judge. An absent method means that the port was only claimed.
  return through(
    [node],
    finder
      .values(supply, start)
      .filter((value) => isPresent(value) || (method !== undefined && path.at(-1) === method)),
  );
}

function takesReport(codebase: Codebase, { node }: ValueOf<'function'>): boolean {
  const { checker } = tracerFor(codebase);
  const [first] = valueParameters(node);
  const [taken] = portMethods(codebase)[0]?.signatures[0]?.parameters ?? [];
  return !!first && !!taken && checker.getTypeAtLocation(first) === checker.getTypeOfSymbol(taken);
}

/** For `(report) => other.report(report)`, which only wires, what it calls. A class is always an implementation. */
function forwardedTo(tracer: Tracer, handler: ValueOf<'function'>): Value[] {
  const { body } = handler.node;
  const [only, ...more] = ts.isBlock(body) ? body.statements : [];
  const statement =
    only && more.length === 0 && (ts.isExpressionStatement(only) || ts.isReturnStatement(only))
      ? only.expression
      : undefined;
  const expression = ts.isBlock(body) ? statement : body;
  const call = expression && ts.isAwaitExpression(expression) ? expression.expression : expression;
  if (!call || !ts.isCallExpression(call) || handler.self?.kind === 'instance') return [];
  const passesOnlyReport =
    call.arguments.map((one) => one.getText()).join() === valueParameters(handler.node)[0]?.name.getText();
  return passesOnlyReport ? tracer.values(call.expression, enter(handler)) : [];
}

/** The class or function that a handler belongs to. */
export function implementationOf(handler: ValueOf<'function'>): ts.Node {
  return handler.self?.kind === 'instance' ? handler.self.node : handler.node;
}
