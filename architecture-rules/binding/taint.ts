import { ts } from 'ts-morph';
import { symbolOf } from '../project/symbols';
import {
  descendants,
  isAccess,
  isAssignment,
  isImplemented,
  isReference,
  returnedExpressions,
  unwrap,
} from '../project/syntax';

/** The variables of one function that hold the report or something made from it. */
export class Taint {
  private readonly symbols = new Set<ts.Symbol | undefined>();

  constructor(
    private readonly checker: ts.TypeChecker,
    seeds: readonly ts.ParameterDeclaration[],
    nodes: readonly ts.Node[],
    /** Whether the receiver was made from the report. */
    private readonly inThis = false,
  ) {
    for (const { name } of seeds) this.mark(name);
    for (let size = -1; size !== this.symbols.size;) {
      size = this.symbols.size;
      for (const node of nodes) this.spread(node);
    }
  }

  holds(node: ts.Node | undefined): boolean {
    if (!node || ts.isVoidExpression(node) || ts.isTypeOfExpression(node) || ts.isTypeNode(node))
      return false;
    if (node.kind === ts.SyntaxKind.ThisKeyword) return this.inThis;
    if (isImplemented(node)) return returnedExpressions(node).some((result) => this.holds(result));
    if (!ts.isIdentifier(node)) return ts.forEachChild(node, (child) => this.holds(child)) ?? false;
    const symbol = isReference(node) ? symbolOf(this.checker, node) : undefined;
    return node.text === 'arguments' || (symbol !== undefined && this.symbols.has(symbol));
  }

  private spread(node: ts.Node): void {
    if (ts.isVariableDeclaration(node)) {
      const loop = node.parent.parent;
      if (
        this.holds(
          ts.isForOfStatement(loop) || ts.isForInStatement(loop) ? loop.expression : node.initializer,
        )
      )
        this.mark(node.name);
    } else if (ts.isFunctionDeclaration(node) && node.name && this.holds(node)) this.mark(node.name);
    else if (isAssignment(node) && this.holds(node.right)) this.mark(rootOf(node.left));
    else if (
      ts.isCallExpression(node) &&
      (this.holds(node.expression) || node.arguments.some((one) => this.holds(one)))
    ) {
      // `fields.push(x)` and `Object.assign(fields, x)` fill a variable, and `xs.forEach(callback)` feeds a callback.
      const callee = unwrap(node.expression);
      const [first] = node.arguments;
      if (isAccess(callee) && /^(push|unshift|set|add)$/.test(callee.getLastToken()?.getText() ?? ''))
        this.mark(rootOf(callee));
      if (first && callee.getText() === 'Object.assign') this.mark(rootOf(first));
      for (const callback of node.arguments.filter((one) => isImplemented(one)))
        for (const { name } of callback.parameters) this.mark(name);
    }
  }

  private mark(name: ts.Node): void {
    const names = ts.isIdentifier(name)
      ? [name]
      : descendants(name, ts.isBindingElement).map((element) => element.name);
    for (const one of names) this.symbols.add(symbolOf(this.checker, one));
  }
}

/** `a` of `a.b.c`, or `this.a` of `this.a.b`. */
export function rootOf(expression: ts.Expression): ts.Expression {
  const node = unwrap(expression);
  return isAccess(node) && unwrap(node.expression).kind !== ts.SyntaxKind.ThisKeyword
    ? rootOf(node.expression)
    : node;
}
