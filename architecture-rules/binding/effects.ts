import { ts } from 'ts-morph';
import { argumentsOf, enter, standardName } from '../flow/calls';
import { lastName } from '../flow/code-index';
import { valueParameters } from '../flow/declarations';
import { member } from '../flow/members';
import type { Tracer } from '../flow/tracer';
import { isPresent, type Arguments, type Frame, type Value, type ValueOf } from '../flow/value';
import { hasModifier } from '../project/compiler';
import { symbolOf } from '../project/symbols';
import { descendants, isAccess, isAssignment, isImplemented, outermost, unwrap } from '../project/syntax';
import { isInert } from './inert-calls';
import { liveNodes } from './live-code';
import { rootOf, Taint } from './taint';

const storing = /^(push|unshift|set|add)$/;

interface Inquiry {
  /** The positions of the arguments that hold the report or something made from it. */
  readonly positions: readonly number[];
  readonly inThis?: boolean;
  readonly args?: Arguments;
  readonly callers: readonly ts.Node[];
  /** Inside a collaborator, such as a logger with levels, one branch that writes is enough. */
  readonly lenient: boolean;
}

/** Whether the report, or anything made from it, leaves the function: to a library, or to state that someone can read. */
export function usesReport(
  tracer: Tracer,
  callee: ValueOf<'function'>,
  inquiry: Inquiry = { positions: [0], callers: [], lenient: false },
): boolean {
  const { node } = callee;
  if (inquiry.callers.filter((caller) => caller === node).length > 1) return false;
  // The relay never iterates what the port returns, so a generator's body does not run.
  if (node.asteriskToken && inquiry.callers.length === 0) return false;
  const seeds = valueParameters(node).filter((parameter, at) =>
    inquiry.positions.some((position) => (parameter.dotDotDotToken ? position >= at : position === at)),
  );
  const frame = enter(callee, inquiry.args);
  const nodes = liveNodes(tracer, node.body, frame);
  const taint = new Taint(tracer.checker, seeds, nodes, inquiry.inThis);
  const inner = { ...inquiry, callers: [...inquiry.callers, node] };
  return nodes.some((at) => {
    if (isAssignment(at)) return taint.holds(at.right) && isReadElsewhere(tracer, at.left, node);
    if (ts.isTaggedTemplateExpression(at)) return taint.holds(at.template);
    return ts.isCallExpression(at) && hasEffect(tracer, at, taint, frame, inner);
  });
}

function hasEffect(
  tracer: Tracer,
  call: ts.CallExpression,
  taint: Taint,
  frame: Frame,
  inquiry: Inquiry,
): boolean {
  const callee = unwrap(call.expression);
  const receiver = isAccess(callee) ? callee.expression : undefined;
  const positions = call.arguments.flatMap((argument, at) => (taint.holds(argument) ? at : []));
  const isOnReport = taint.holds(receiver);
  if (positions.length === 0 && !isOnReport) return false;
  const reaches = (values: Value[], next: Partial<Inquiry>): boolean => {
    const asked = { ...inquiry, positions, inThis: isOnReport, args: undefined, ...next };
    const uses = (value: Value): boolean =>
      value.kind === 'function'
        ? usesReport(tracer, value, asked)
        : value.kind === 'opaque' || value.kind === 'outside';
    const present = values.filter(isPresent);
    return asked.lenient ? present.some(uses) : present.length > 0 && present.every(uses);
  };
  const standard = standardName(tracer, call) ?? (isInert(callee) ? '' : undefined);
  if (standard !== undefined) {
    const [first] = call.arguments;
    if (receiver && /Function\.(call|apply)$/.test(standard))
      return reaches(tracer.values(receiver, frame), { positions: [0, 1, 2] });
    if (receiver && storing.test(lastName(callee) ?? ''))
      return positions.length > 0 && isReadElsewhere(tracer, receiver, frame.owner);
    if (first && standard === 'ObjectConstructor.assign') return isReadElsewhere(tracer, first, frame.owner);
    const callbacks = call.arguments.filter(
      (one) =>
        !isImplemented(one) &&
        (tracer.checker.getTypeAtLocation(one).getCallSignatures().length > 0 ||
          one.getText().startsWith('console.')),
    );
    return callbacks.some((callback) => reaches(tracer.values(callback, frame), { positions: [0] }));
  }
  const targets = tracer.values(callee, frame);
  // As in `logger.child(fields).error('failed')` or `new Line(report).write()`.
  if (positions.length === 0) return call.arguments.length > 0 || reaches(targets, { lenient: true });
  const args = argumentsOf(tracer, call, frame);
  if (!receiver || /^(this|super)$/.test(receiver.getText())) return reaches(targets, { args });
  // Every collaborator that can be wired in must do something: a silent logger makes a silent reporter.
  const results = tracer
    .values(receiver, frame)
    .filter((owner) => isPresent(owner) || ts.isOptionalChain(callee))
    .map((owner) => {
      if (!isPresent(owner)) return false;
      const methods = member(tracer, owner, lastName(callee), callee).filter(isPresent);
      return reaches(methods.length > 0 ? methods : targets, { args, lenient: true });
    });
  return inquiry.lenient ? results.includes(true) : results.length > 0 && !results.includes(false);
}

/** Whether what is stored in `target` can be seen after the call. Private state that nothing reads cannot. */
function isReadElsewhere(tracer: Tracer, target: ts.Expression, within: ts.Node): boolean {
  const root = rootOf(target);
  const symbol = symbolOf(tracer.checker, root);
  const declaration = symbol?.valueDeclaration;
  if (declaration && ts.isParameter(declaration) && ts.isIdentifier(root) && isAssignment(root.parent))
    return false;
  if (!declaration || !(ts.isVariableDeclaration(declaration) || ts.isPropertyDeclaration(declaration)))
    return true;
  const { initializer, name } = declaration;
  const isFresh =
    !!initializer &&
    (ts.isArrayLiteralExpression(initializer) ||
      ts.isObjectLiteralExpression(initializer) ||
      ts.isNewExpression(initializer));
  const isReplaced = isAssignment(outermost(target).parent) && unwrap(target) === root;
  if (!isFresh && !isReplaced) return true;
  if (ts.findAncestor(declaration, (at) => at === within)) return false;
  const isPrivate = ts.isVariableDeclaration(declaration)
    ? !hasModifier(declaration, ts.ModifierFlags.Export)
    : ts.isPrivateIdentifier(name) || hasModifier(declaration, ts.ModifierFlags.Private);
  const mentions = descendants(declaration.getSourceFile(), ts.isMemberName).filter(
    (use) => use.text === name.getText(),
  );
  const isElsewhere = (use: ts.Node): boolean =>
    use !== name && (use.pos < target.pos || use.end > target.end);
  return !isPrivate || mentions.some((use) => isElsewhere(use) && !isOverwritten(use));
}

/** `x = y`, `x.length = 0` and `x.push(y)` read nothing from `x`. */
function isOverwritten(use: ts.Node): boolean {
  const { parent } = use;
  if (!ts.isPropertyAccessExpression(parent)) return isAssignment(parent) && parent.left === use;
  return (parent.expression === use && storing.test(parent.name.text)) || isOverwritten(parent);
}
