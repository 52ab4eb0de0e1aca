import { ts } from 'ts-morph';
import { descendants, isAssignment, isReference, unwrap } from '../project/syntax';

/** The nodes of a function body that can run: none after a return, behind a constant condition or in an unused function. */
export function liveNodes(checker: ts.TypeChecker, body: ts.Node): ts.Node[] {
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
    return type.flags & ts.TypeFlags.BooleanLiteral && !isSetLater
      ? checker.typeToString(type) === 'true'
      : undefined;
  };
  const taken = <Branch>(condition: ts.Expression, then: Branch, otherwise: Branch): Branch[] => {
    const known = truth(condition);
    return known === undefined ? [then, otherwise] : [known ? then : otherwise];
  };
  const isUnused = (name: ts.Node | undefined): boolean =>
    !!name &&
    ts.isIdentifier(name) &&
    !descendants(body, ts.isIdentifier).some((use) => use.text === name.text && isReference(use));

  /** Returns whether control never gets past the node. */
  const visit = (node: ts.Node | undefined): boolean => {
    if (!node) return false;
    if (
      ts.isFunctionLike(node) &&
      isUnused(
        ts.isVariableDeclaration(node.parent)
          ? node.parent.name
          : ts.isFunctionDeclaration(node)
            ? node.name
            : undefined,
      )
    )
      return false;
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
