import { ts } from 'ts-morph';
import { localDeclaration } from '../project/compiler';
import { isRequire } from '../project/module-references';
import {
  accessedName,
  descendants,
  isAccess,
  isConstant,
  isReference,
  outermost,
  propertyName,
  unwrap,
  walk,
} from '../project/syntax';

export interface GlobalUse {
  /** The places that lead to the use, which is the last. */
  readonly via: readonly ts.Node[];
  readonly node: ts.Node;
  /** What is reached, in words that complete "the core uses". */
  readonly what: string;
}

const globalObjects = new Set(['globalThis', 'global', 'window', 'self']);
const forbidden = new Map([
  ['console', 'the global console'],
  ['Console', 'the type of the global console'],
  ['process', 'the global process'],
  ['eval', 'eval, which can reach any global'],
  ['Function', 'the Function constructor, which can reach any global'],
  ['require', 'require as a value, which can load any module'],
  ['module', 'the module object, which can load any module'],
]);

/** Where a file reaches the console, the process, a way to run or load hidden code, or one of `foreign`. */
export function globalUses(file: ts.SourceFile, foreign: ReadonlyMap<string, string>): GlobalUse[] {
  const uses: GlobalUse[] = [];
  const report = (node: ts.Node, what: string, via: readonly ts.Node[] = []): void => {
    uses.push({ node, what, via: [...via, ts.isIdentifier(node) ? node.parent : node] });
  };

  const member = (name: string | undefined, node: ts.Node, via: readonly ts.Node[]): void => {
    const what =
      name === undefined
        ? 'a computed member of the global object'
        : (forbidden.get(name) ?? foreign.get(name));
    if (what) report(node, what, via);
    else if (globalObjects.has(name ?? '')) follow(node, via);
  };

  const bind = (name: ts.BindingName, via: readonly ts.Node[]): void => {
    if (ts.isIdentifier(name)) {
      const isUse = (node: ts.Node): node is ts.Identifier =>
        ts.isIdentifier(node) &&
        node.text === name.text &&
        isReference(node) &&
        localDeclaration(node) === name.parent;
      if (ts.getCombinedModifierFlags(name.parent as ts.Declaration) & ts.ModifierFlags.Export)
        escape(name, via);
      for (const use of descendants(file, isUse)) follow(use, via);
      return;
    }
    for (const element of [...name.elements].filter(ts.isBindingElement)) {
      member(
        element.dotDotDotToken ? undefined : propertyName(element.propertyName ?? element.name),
        element,
        via,
      );
    }
  };

  const escape = (node: ts.Node, via: readonly ts.Node[]): void =>
    report(node, 'the global object as a value, which hands on the console and the process', via);

  /** `node` evaluates to the global object. */
  const follow = (node: ts.Node, via: readonly ts.Node[]): void => {
    const outer = outermost(node);
    const { parent } = outer;
    if (ts.isBindingElement(node)) bind(node.name, [...via, node]);
    else if (isAccess(parent) && parent.expression === outer) member(accessedName(parent), parent, via);
    else if (ts.isQualifiedName(parent)) member(parent.right.text, parent, via);
    else if (isConstant(parent) && !via.includes(parent)) bind(parent.name, [...via, parent]);
    else if (ts.isTypeQueryNode(parent)) {
      const { parent: indexed } = outermostType(parent);
      if (ts.isIndexedAccessTypeNode(indexed)) member(indexed.indexType.getText().slice(1, -1), indexed, via);
    } else if (!isOnlyTested(outer)) escape(node, via);
  };

  walk(file, (node) => {
    if (ts.isIdentifier(node)) {
      const { text } = node;
      const what = forbidden.get(text) ?? foreign.get(text);
      if (!(what || globalObjects.has(text)) || !isReference(node) || isHarmless(node)) return;
      if (localDeclaration(node, meaningOf(node))) return;
      if (what) report(node, what);
      else follow(node, []);
    } else if (isAccess(node) && isFunctionConstructor(node)) {
      report(node, 'the Function constructor, which can reach any global');
    } else if (ts.isMetaProperty(node) && node.keywordToken === ts.SyntaxKind.ImportKeyword) {
      const name = isAccess(node.parent) ? accessedName(node.parent) : undefined;
      if (['require', 'glob', 'env'].includes(name ?? '')) report(node.parent, `import.meta.${name ?? ''}`);
    } else if (ts.isJsxOpeningLikeElement(node) || ts.isJsxOpeningFragment(node)) {
      report(node, 'JSX, which loads a framework');
    }
  });
  return uses;
}

function outermostType(node: ts.Node): ts.Node {
  return ts.isParenthesizedTypeNode(node.parent) ? outermostType(node.parent) : node;
}

function meaningOf({ parent }: ts.Identifier): ts.SymbolFlags {
  if (ts.isTypeReferenceNode(parent)) return ts.SymbolFlags.Type;
  const either =
    ts.isQualifiedName(parent) || ts.isExpressionWithTypeArguments(parent) || ts.isExportSpecifier(parent);
  return either ? ts.SymbolFlags.All : ts.SymbolFlags.Value;
}

/** `typeof x`, `'name' in x`, `y instanceof x` and comparisons hand nothing on. */
function isOnlyTested(node: ts.Node): boolean {
  const { parent } = node;
  if (!ts.isBinaryExpression(parent)) return ts.isTypeOfExpression(parent);
  return /^(in|instanceof|[!=]==?)$/.test(parent.operatorToken.getText());
}

function isHarmless(name: ts.Identifier): boolean {
  const outer = outermost(name);
  const { parent } = outer;
  const member = isAccess(parent) && parent.expression === outer ? accessedName(parent) : undefined;
  // A direct call is judged as an import.
  const isCalled = (node: ts.Node): boolean =>
    ts.isCallExpression(node.parent) && node.parent.expression === node;
  switch (name.text) {
    case 'Function':
      return ts.isTypeNode(parent) || isOnlyTested(outer) || member === 'prototype';
    case 'require':
      return isCalled(outer) || (member === 'resolve' && isCalled(parent));
    case 'module':
      return member === 'exports' || (isAccess(parent) && isRequire(parent) && isCalled(parent));
    default:
      return false;
  }
}

/** `(() => {}).constructor` or `x.constructor.constructor`, and not the everyday `this.constructor`. */
function isFunctionConstructor(node: ts.PropertyAccessExpression | ts.ElementAccessExpression): boolean {
  const isNamed = (access: ts.Node): boolean => {
    if (ts.isPropertyAccessExpression(access)) return access.name.text === 'constructor';
    return (
      ts.isElementAccessExpression(access) &&
      ts.isStringLiteralLike(access.argumentExpression) &&
      accessedName(access) === 'constructor'
    );
  };
  if (!isNamed(node)) return false;
  const owner = unwrap(node.expression);
  const { parent } = outermost(node);
  // Classes are built with `new`, so a constructor that is simply called is `Function`.
  const isCalled = ts.isCallExpression(parent) && unwrap(parent.expression) === node;
  const subject = ts.isCallExpression(owner) && owner.arguments[0] ? unwrap(owner.arguments[0]) : owner;
  const declaration = ts.isIdentifier(subject) ? localDeclaration(subject) : undefined;
  const value =
    declaration && isConstant(declaration) ? unwrap(declaration.initializer) : (declaration ?? subject);
  return isCalled || isNamed(owner) || ts.isFunctionLike(value) || ts.isClassLike(value);
}
