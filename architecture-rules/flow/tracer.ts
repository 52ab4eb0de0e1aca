import { ts } from 'ts-morph';
import type { Codebase } from '../project/codebase';
import { memoizeWeakly } from '../project/memo';
import { isNullish, symbolOf, unionMembers } from '../project/symbols';
import { accessedName, isAccess, isImplemented, isWrapper, unwrap } from '../project/syntax';
import { typedProgram, type TypedProgram } from '../project/typed-program';
import { callResult, listItems } from './calls';
import { selfAt } from './classes';
import { CodeIndex } from './code-index';
import { symbolValues } from './declarations';
import { Injector } from './injector';
import { member } from './members';
import { absent, isPresent, opaque, scopeAt, through, type Scope, type Value } from './value';

const MAX_DEPTH = 150;
const MAX_STEPS = 20_000;

/** Follows an expression back to the values that it may have, through the project's production code. */
export class Tracer {
  readonly checker: ts.TypeChecker;
  readonly index: CodeIndex;
  readonly injector = new Injector(this);
  private readonly known = new Map<ts.Node, Value[]>();
  private readonly open: { node: ts.Node; scope: Scope }[] = [];
  /** The depth of the outermost open question that a cycle has come back to. Answers below it are partial. */
  private cycleDepth = Infinity;
  private steps = 0;

  constructor(readonly program: TypedProgram) {
    this.checker = program.checker;
    this.index = new CodeIndex(program);
  }

  values(node: ts.Expression, scope?: Scope): Value[] {
    const values = this.valuesOrAbsent(node, scope);
    if (values.every(isPresent) || isWrapper(node)) return values;
    // The compiler knows where a guard has ruled `undefined` out.
    const type = this.checker.getTypeAtLocation(node);
    const mayBeAbsent = unionMembers(type).some(
      (one) => isNullish(one) || one.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown),
    );
    return mayBeAbsent ? values : values.filter((value) => value.kind !== 'absent' || value.despiteType);
  }

  valuesOrAbsent(node: ts.Expression, scope?: Scope): Value[] {
    return this.guarded(node, scopeAt(scope, node), (within) => this.evaluate(node, within));
  }

  /** Ends cycles and runaway searches, and remembers answers that depend on no call. */
  guarded(node: ts.Node, scope: Scope, compute: (scope: Scope) => Value[]): Value[] {
    const known = scope ? undefined : this.known.get(node);
    if (known) return known;
    const depth = this.open.length;
    if (depth === 0) this.steps = 0;
    const visits = this.open.filter((asked) => asked.node === node);
    const repeat =
      visits.find((asked) => asked.scope === scope) ?? (visits.length > 3 ? visits[0] : undefined);
    if (repeat) {
      this.cycleDepth = Math.min(this.cycleDepth, this.open.indexOf(repeat));
      return [];
    }
    if (depth > MAX_DEPTH || ++this.steps > MAX_STEPS) {
      this.cycleDepth = 0;
      return opaque(node, 'the way back to it is too long');
    }
    this.open.push({ node, scope });
    try {
      const values = distinct(compute(scope));
      if (!scope && this.cycleDepth >= depth) this.known.set(node, values);
      return values;
    } finally {
      this.open.pop();
      if (this.cycleDepth >= depth) this.cycleDepth = Infinity;
    }
  }

  private evaluate(node: ts.Expression, scope: Scope): Value[] {
    if (isWrapper(node)) {
      const isCast = !ts.isParenthesizedExpression(node) && !ts.isSatisfiesExpression(node);
      const hidesNothing =
        isCast &&
        isNothing(unwrap(node)) &&
        !unionMembers(this.checker.getTypeAtLocation(node)).some(isNullish);
      return hidesNothing ? opaque(node, 'it is only a cast') : this.values(node.expression, scope);
    }
    if (isNothing(node)) return absent(node);
    if (ts.isAwaitExpression(node)) return this.values(node.expression, scope);
    if (ts.isIdentifier(node)) return symbolValues(this, symbolOf(this.checker, node), node, scope);
    if (ts.isObjectLiteralExpression(node)) return [{ kind: 'object', node, scope, via: [] }];
    if (ts.isClassExpression(node)) return [{ kind: 'class', node, scope, via: [] }];
    if (isImplemented(node)) return [{ kind: 'function', node, scope, via: [] }];
    if (ts.isArrayLiteralExpression(node)) {
      return [{ kind: 'list', node, items: () => listItems(this, node.elements, scope), via: [] }];
    }
    if (ts.isCallExpression(node) || ts.isNewExpression(node))
      return through([node], callResult(this, node, scope));
    if (ts.isConditionalExpression(node))
      return [node.whenTrue, node.whenFalse].flatMap((side) => this.values(side, scope));
    if (ts.isBinaryExpression(node)) return this.operands(node, scope);
    if (isAccess(node)) return this.accessed(node, scope);
    if (node.kind === ts.SyntaxKind.ThisKeyword) return selfAt(this, node, scope);
    if (ts.isYieldExpression(node) || ts.isTaggedTemplateExpression(node) || ts.isMetaProperty(node)) {
      return opaque(node, 'it is computed at run time');
    }
    return [{ kind: 'primitive', node, via: [] }];
  }

  private operands(node: ts.BinaryExpression, scope: Scope): Value[] {
    const operator = node.operatorToken.getText();
    const right = (): Value[] => this.values(node.right, scope);
    if (this.checker.getTypeAtLocation(node).flags & ts.TypeFlags.BooleanLike)
      return [{ kind: 'primitive', node, via: [] }];
    if (/^(\?\?|\|\|)=?$/.test(operator)) {
      const isKept = ({ kind }: Value): boolean =>
        kind !== 'absent' && (kind !== 'primitive' || operator.startsWith('?'));
      return [...this.values(node.left, scope).filter(isKept), ...right()];
    }
    return /^(=|,|&&=?)$/.test(operator) ? right() : [{ kind: 'primitive', node, via: [] }];
  }

  private accessed(node: ts.PropertyAccessExpression | ts.ElementAccessExpression, scope: Scope): Value[] {
    const keyType = ts.isElementAccessExpression(node)
      ? this.checker.getTypeAtLocation(node.argumentExpression)
      : undefined;
    const name = accessedName(node) ?? (keyType?.isStringLiteral() ? keyType.value : undefined);
    const symbol = symbolOf(this.checker, node);
    if (node.expression.kind === ts.SyntaxKind.SuperKeyword) {
      const [self] = selfAt(this, node, scope);
      return symbolValues(this, symbol, node, scope).map((value) =>
        value.kind === 'function' ? { ...value, self } : value,
      );
    }
    const owners = this.values(node.expression, scope).filter(isPresent);
    // Writes through `this` belong to one instance, and are found with its class.
    const writes = [
      ...(symbol ? this.index.writes(symbol) : []),
      ...this.index.keyedWrites(node.expression, name),
    ].filter(({ left }) => !isAccess(left) || left.expression.kind !== ts.SyntaxKind.ThisKeyword);
    const written = writes.flatMap((write) => through([write], this.values(write.right, scope)));
    const pushed = ts.isElementAccessExpression(node) ? this.index.pushes(node.expression) : [];
    written.push(...pushed.flatMap((item) => through([item.parent], this.values(item, scope))));
    const held = owners.flatMap((owner) => member(this, owner, name, node));
    return [...(written.length > 0 ? held.filter(isPresent) : held), ...written];
  }
}

export const tracerFor = memoizeWeakly((codebase: Codebase) => new Tracer(typedProgram(codebase)));

function isNothing(node: ts.Node): boolean {
  const isUndefined = ts.isIdentifier(node) && node.text === 'undefined';
  return isUndefined || node.kind === ts.SyntaxKind.NullKeyword || ts.isVoidExpression(node);
}

/** One value that arrives by many routes is kept once, or their number would double with every branch. */
function distinct(values: Value[]): Value[] {
  const context = (value: Value): unknown[] => {
    if (value.kind === 'instance') return [value.scope, value.args];
    if (value.kind === 'function')
      return [value.scope, value.self?.node, value.self && context(value.self).at(-1)];
    if (value.kind === 'list') return [value.items];
    if (value.kind === 'copy') return [value.sources];
    return 'scope' in value ? [value.scope] : [];
  };
  const same = (a: Value, b: Value): boolean =>
    a.node === b.node && a.kind === b.kind && context(a).every((part, at) => part === context(b)[at]);
  return values.filter((value, at) => values.findIndex((other) => same(value, other)) === at);
}
