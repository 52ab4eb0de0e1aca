import { ts } from 'ts-morph';
import { localDeclaration } from './compiler';

/** Visits every node below `root`, but not below one for which `visit` returns false. */
export function walk(root: ts.Node, visit: (node: ts.Node) => unknown): void {
  const descend = (node: ts.Node): void => {
    if (visit(node) !== false) ts.forEachChild(node, descend);
  };
  ts.forEachChild(root, descend);
}

export function descendants<T extends ts.Node>(root: ts.Node, test: (node: ts.Node) => node is T): T[] {
  const found: T[] = [];
  walk(root, (node) => (test(node) && found.push(node)) || true);
  return found;
}

type Wrapper =
  ts.ParenthesizedExpression | ts.AssertionExpression | ts.SatisfiesExpression | ts.NonNullExpression;

/** Syntax that leaves the run-time value as it is. */
export function isWrapper(node: ts.Node): node is Wrapper {
  return (
    ts.isParenthesizedExpression(node) ||
    ts.isAssertionExpression(node) ||
    ts.isSatisfiesExpression(node) ||
    ts.isNonNullExpression(node)
  );
}

export function unwrap(node: ts.Expression): ts.Expression {
  return isWrapper(node) ? unwrap(node.expression) : node;
}

export function outermost(node: ts.Node): ts.Node {
  return isWrapper(node.parent) && node.parent.expression === node ? outermost(node.parent) : node;
}

export type Access = ts.PropertyAccessExpression | ts.ElementAccessExpression;

export function isAccess(node: ts.Node): node is Access {
  return ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node);
}

export function accessedName(node: Access): string | undefined {
  return ts.isPropertyAccessExpression(node) ? node.name.text : constantText(node.argumentExpression);
}

export function propertyName(name: ts.PropertyName | ts.BindingName | undefined): string | undefined {
  if (!name || ts.isObjectBindingPattern(name) || ts.isArrayBindingPattern(name)) return undefined;
  return ts.isComputedPropertyName(name) ? constantText(name.expression) : name.text;
}

/** The value of a string expression that is built from literals and the file's own constants. */
export function constantText(expression: ts.Expression, depth = 0): string | undefined {
  const node = unwrap(expression);
  if (ts.isStringLiteralLike(node) || ts.isNumericLiteral(node)) return node.text;
  if (depth > 20) return undefined;
  const join = (parts: ts.Expression[], glue: string[] = []): string | undefined => {
    const texts = parts.map((part) => constantText(part, depth + 1));
    return texts.includes(undefined)
      ? undefined
      : texts.map((text, at) => `${text ?? ''}${glue[at] ?? ''}`).join('');
  };
  if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.PlusToken) {
    return join([node.left, node.right]);
  }
  if (ts.isTemplateExpression(node)) {
    const spans = node.templateSpans;
    const rest = join(
      spans.map((span) => span.expression),
      spans.map((span) => span.literal.text),
    );
    return rest === undefined ? undefined : node.head.text + rest;
  }
  const declaration = ts.isIdentifier(node) ? localDeclaration(node) : undefined;
  return declaration && isConstant(declaration)
    ? constantText(declaration.initializer, depth + 1)
    : undefined;
}

export function isConstant(node: ts.Node): node is ts.VariableDeclaration & { initializer: ts.Expression } {
  return ts.isVariableDeclaration(node) && !!node.initializer && !!(node.parent.flags & ts.NodeFlags.Const);
}

/** Whether the identifier refers to something in scope, and is not the name of a member, label or declaration. */
export function isReference(node: ts.Identifier): boolean {
  const parent: ts.Node & { name?: ts.Node; propertyName?: ts.Node; label?: ts.Node } = node.parent;
  if (ts.isShorthandPropertyAssignment(parent)) return true;
  if (ts.isExportSpecifier(parent)) {
    return !parent.parent.parent.moduleSpecifier && (parent.propertyName ?? parent.name) === node;
  }
  if (ts.isQualifiedName(parent)) return parent.left === node;
  if (ts.isImportTypeNode(parent)) return false;
  return parent.name !== node && parent.propertyName !== node && parent.label !== node;
}

export function isAssignment(node: ts.Node): node is ts.BinaryExpression {
  if (!ts.isBinaryExpression(node)) return false;
  const { kind } = node.operatorToken;
  return kind >= ts.SyntaxKind.FirstAssignment && kind <= ts.SyntaxKind.LastAssignment;
}

export type Implemented = ts.FunctionLikeDeclaration & { body: ts.ConciseBody };

export function isImplemented(node: ts.Node): node is Implemented {
  return ts.isFunctionLike(node) && 'body' in node && node.body !== undefined;
}

export function returnedExpressions({ body }: Implemented): ts.Expression[] {
  if (!ts.isBlock(body)) return [body];
  const returned: ts.Expression[] = [];
  walk(body, (node) => {
    if (ts.isReturnStatement(node) && node.expression) returned.push(node.expression);
    return !ts.isFunctionLike(node);
  });
  return returned;
}

/** The node's text on one short line. */
export function snippet(node: ts.Node, length = 70): string {
  const text = node.getText().replace(/\s+/g, ' ');
  return text.length <= length ? text : `${text.slice(0, length)}…`;
}

/** The names of the declarations around a node, such as `Relay.runOnce`. Moving lines does not change it. */
export function enclosingName(node: ts.Node): string {
  const names: string[] = [];
  for (let at = node; !ts.isSourceFile(at); at = at.parent) {
    const { name }: ts.Node & { name?: ts.Node } = at;
    if (name && ts.isMemberName(name) && !ts.isPropertyAccessExpression(at)) names.unshift(name.text);
  }
  return names.join('.') || '(top level)';
}
