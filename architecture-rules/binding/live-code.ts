import { ts } from 'ts-morph';
import { valueParameters } from '../flow/declarations';
import type { Tracer } from '../flow/tracer';
import type { Frame } from '../flow/value';
import { descendants, isAssignment, isReference, unwrap } from '../project/syntax';

/** The nodes of a function body that can run: none after a return, behind a constant condition or in an unused function. */
export function liveNodes(tracer: Tracer, body: ts.Node, frame: Frame): ts.Node[] {
  const { checker } = tracer;
  const nodes: ts.Node[] = [];
  const truth = (condition: ts.Expression): boolean | undefined => {
    const node = unwrap(condition);
    if (ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.ExclamationToken) {
      const inner = truth(node.operand);
      return inner === undefined ? undefined : !inner;
    }
    const type = checker.getTypeAtLocation(node);
    if (type.isNumberLiteral()) return type.value !== 0;
    // The compiler narrows a local flag to its first value even when a callback sets it later.
    const isSetLater = descendants(body, isAssignment).some(({ left }) => left.getText() === node.getText());
    if (isSetLater || !(type.flags & ts.TypeFlags.BooleanLike)) return undefined;
    if (type.flags & ts.TypeFlags.BooleanLiteral) return checker.typeToString(type) === 'true';
    // A switch that the wiring sets to a literal is as constant as one in the body.
    const settings = new Set(tracer.valuesOrAbsent(node, frame).map((value) => value.node.kind));
    return [true, false].find(
      (value) =>
        settings.size === 1 && settings.has(value ? ts.SyntaxKind.TrueKeyword : ts.SyntaxKind.FalseKeyword),
    );
  };
  const taken = <Branch>(condition: ts.Expression, then: Branch, otherwise: Branch): Branch[] => {
    const known = truth(condition);
    return known === undefined ? [then, otherwise] : [known ? then : otherwise];
  };
  const isNeverRun = (node: ts.SignatureDeclaration): boolean => {
    const { parent } = node;
    if (ts.isFunctionDeclaration(node)) return isUnused(node.name, body);
    if (ts.isVariableDeclaration(parent)) return isUnused(parent.name, body);
    const position = ts.isCallExpression(parent) ? parent.arguments.findIndex((one) => one === node) : -1;
    const takers =
      ts.isCallExpression(parent) && position >= 0 ? tracer.values(parent.expression, frame) : [];
    return (
      takers.length > 0 &&
      takers.every(
        (taker) =>
          taker.kind === 'function' && isUnused(valueParameters(taker.node)[position]?.name, taker.node.body),
      )
    );
  };

  /** Returns whether control never gets past the node. */
  const visit = (node: ts.Node | undefined): boolean => {
    if (!node) return false;
    if (ts.isFunctionLike(node) && isNeverRun(node)) return false;
    nodes.push(node);
    if (ts.isBlock(node)) {
      const ends = node.statements.some(
        (statement) => !ts.isFunctionDeclaration(statement) && visit(statement),
      );
      node.statements.filter(ts.isFunctionDeclaration).forEach(visit);
      return ends;
    }
    if (ts.isIfStatement(node)) {
      visit(node.expression);
      return taken(node.expression, node.thenStatement, node.elseStatement).map(visit).every(Boolean);
    }
    const guard = ts.isBinaryExpression(node) ? node.operatorToken.getText() : '';
    if (ts.isConditionalExpression(node))
      [node.condition, ...taken(node.condition, node.whenTrue, node.whenFalse)].forEach(visit);
    else if (
      ts.isBinaryExpression(node) &&
      /^(&&|\|\|)$/.test(guard) &&
      truth(node.left) === (guard === '||')
    )
      visit(node.left);
    else if (!ts.isWhileStatement(node) || truth(node.expression) !== false)
      ts.forEachChild(node, (child) => void visit(child));
    return ts.isReturnStatement(node) || ts.isThrowStatement(node);
  };
  visit(body);
  return nodes;
}

function isUnused(name: ts.Node | undefined, within: ts.Node): boolean {
  if (!name || !ts.isIdentifier(name)) return false;
  const names = [within, ...descendants(within, ts.isIdentifier)].filter(ts.isIdentifier);
  return !names.some((use) => use.text === name.text && isReference(use));
}
