import { ts } from 'ts-morph';
import { isAmbient } from '../project/compiler';
import { isAccess, isImplemented, propertyName } from '../project/syntax';
import { argumentsOf, elementsOf, standardName } from './calls';
import { member } from './members';
import type { Tracer } from './tracer';
import {
  absent,
  frameOf,
  isPresent,
  opaque,
  scopeAt,
  through,
  type Arguments,
  type Scope,
  type Value,
} from './value';

/** The values of a variable, parameter, function, class or module that is used at `use`. */
export function symbolValues(
  tracer: Tracer,
  symbol: ts.Symbol | undefined,
  use: ts.Node,
  scope: Scope,
): Value[] {
  const declaration = symbol?.declarations?.find(isImplemented) ?? symbol?.valueDeclaration;
  if (!symbol || !declaration || !tracer.program.isOwn(declaration) || isAmbient(declaration)) {
    return opaque(use, 'it has no source in the project');
  }
  if (ts.isSourceFile(declaration) || ts.isModuleDeclaration(declaration))
    return [{ kind: 'module', node: use, symbol, via: [] }];
  const within = scopeAt(scope, declaration);
  if (ts.isClassLike(declaration)) return [{ kind: 'class', node: declaration, scope: within, via: [] }];
  if (isImplemented(declaration)) return [{ kind: 'function', node: declaration, scope: within, via: [] }];
  if (ts.isExportAssignment(declaration)) return tracer.values(declaration.expression);
  if (
    !ts.isVariableDeclaration(declaration) &&
    !ts.isParameter(declaration) &&
    !ts.isBindingElement(declaration)
  ) {
    return opaque(use, 'it is computed at run time');
  }
  const declared = declaredValues(tracer, declaration, within);
  if (ts.getCombinedNodeFlags(declaration) & ts.NodeFlags.Const) return declared;
  const written = tracer.index
    .writes(symbol)
    .flatMap((write) => through([write], tracer.values(write.right, scope)));
  const all = written.length > 0 ? [...declared.filter(isPresent), ...written] : declared;
  return isDestructuredInto(tracer, symbol, declaration)
    ? [...all, ...opaque(use, 'it is assigned by destructuring')]
    : all;
}

function isDestructuredInto(tracer: Tracer, symbol: ts.Symbol, declaration: ts.Node): boolean {
  const holder = declaration.parent.parent.parent as ts.Node | undefined;
  return (tracer.index.of(declaration.getSourceFile()).writes.get(undefined) ?? []).some(
    ({ left }) =>
      (ts.isObjectLiteralExpression(left) || ts.isArrayLiteralExpression(left)) &&
      !!ts.findAncestor(left, (at) => at === holder) &&
      left
        .getText()
        .split(/[^\w$]+/)
        .includes(symbol.name),
  );
}

type Variable = ts.VariableDeclaration | ts.ParameterDeclaration | ts.BindingElement;

export function declaredValues(tracer: Tracer, declaration: Variable, scope: Scope): Value[] {
  return tracer.guarded(declaration, scopeAt(scope, declaration), (within) => {
    const initial = (): Value[] =>
      declaration.initializer ? tracer.values(declaration.initializer, within) : [];
    if (ts.isVariableDeclaration(declaration)) {
      const loop = declaration.parent.parent;
      if (ts.isCatchClause(declaration.parent)) return opaque(declaration, 'it was thrown');
      if (!ts.isForOfStatement(loop)) return through([declaration], initial());
      return elementsOf(tracer, loop.expression, within, declaration);
    }
    const given = ts.isParameter(declaration)
      ? passed(tracer, declaration, within)
      : destructured(tracer, declaration, within);
    if (!declaration.initializer) return given;
    const mayDefault = given.some(({ kind }) => kind === 'absent' || kind === 'outside' || kind === 'opaque');
    return [...given.filter(isPresent), ...(mayDefault ? through([declaration], initial()) : [])];
  });
}

function destructured(tracer: Tracer, element: ts.BindingElement, scope: Scope): Value[] {
  const pattern = element.parent;
  const owners = declaredValues(tracer, pattern.parent, scope).filter(isPresent);
  const nameOf = (one: ts.BindingElement): string | undefined => propertyName(one.propertyName ?? one.name);
  if (ts.isArrayBindingPattern(pattern)) {
    const position = String(pattern.elements.indexOf(element));
    return element.dotDotDotToken
      ? owners
      : owners.flatMap((owner) => member(tracer, owner, position, element));
  }
  if (!element.dotDotDotToken)
    return owners.flatMap((owner) => member(tracer, owner, nameOf(element), element));
  const omitted = pattern.elements
    .filter((other) => other !== element)
    .flatMap((other) => nameOf(other) ?? []);
  return [{ kind: 'copy', node: element, sources: [owners], omitted, via: [] }];
}

/** What the call that is being followed passes or, with no such call, what any production code passes. */
function passed(tracer: Tracer, parameter: ts.ParameterDeclaration, scope: Scope): Value[] {
  const owner = parameter.parent;
  const position = valueParameters(owner).indexOf(parameter);
  const take = (args: Arguments, site: ts.Node): Value[] => {
    if (!parameter.dotDotDotToken) return args(position) ?? absent(site);
    const items = (from: number): Value[][] => {
      const item = from < position + 16 ? args(from) : undefined;
      return item ? [item, ...items(from + 1)] : [];
    };
    return [{ kind: 'list', node: parameter, items: () => items(position), via: [] }];
  };
  const { args } = frameOf(scope, owner) ?? {};
  if (args) return take(args, parameter);
  const { parent } = owner;
  if (position === 0 && ts.isCallExpression(parent) && isAccess(parent.expression)) {
    const isLoop = /Array\.(forEach|map|flatMap)$/.test(standardName(tracer, parent) ?? '');
    if (isLoop) return elementsOf(tracer, parent.expression.expression, scope, parameter);
  }
  const calls = tracer.index
    .callers(owner)
    .flatMap((call) => through([call], take(argumentsOf(tracer, call, undefined), call)));
  const injected = tracer.injector.supplying(parameter, position, calls.length > 0);
  if (calls.length > 0 || injected.length > 0) return [...calls, ...injected];
  const isCallback = ts.isCallExpression(owner.parent) || ts.isNewExpression(owner.parent);
  return isCallback && !parameter.type
    ? opaque(parameter, 'it is passed to a callback')
    : [{ kind: 'outside', node: parameter, parameter, via: [] }];
}

/** A `this` parameter takes no argument. */
export function valueParameters({ parameters }: ts.SignatureDeclaration): ts.ParameterDeclaration[] {
  return parameters.filter(({ name }) => !ts.isIdentifier(name) || name.text !== 'this');
}
