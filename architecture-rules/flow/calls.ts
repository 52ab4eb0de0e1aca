import { ts } from 'ts-morph';
import { symbolOf } from '../project/symbols';
import { isAccess, returnedExpressions, unwrap } from '../project/syntax';
import { isStandardLibrary } from '../project/typed-program';
import { lastName, type Call } from './code-index';
import { symbolValues } from './declarations';
import { member } from './members';
import type { Tracer } from './tracer';
import {
  absent,
  isPresent,
  isUnknown,
  opaque,
  typeOf,
  type Arguments,
  type Frame,
  type Scope,
  type Value,
  type ValueOf,
} from './value';

export function listItems(tracer: Tracer, elements: readonly ts.Expression[], scope: Scope): Value[][] {
  return elements.flatMap((element) => {
    if (!ts.isSpreadElement(element)) return [tracer.values(element, scope)];
    const lists = tracer.values(element.expression, scope);
    const [only] = lists;
    if (lists.length === 1 && only?.kind === 'list') return only.items();
    return [lists.flatMap((list) => member(tracer, list, undefined, element))];
  });
}

/** What a list holds, with what its own file pushes onto it. */
export function elementsOf(tracer: Tracer, list: ts.Expression, scope: Scope, use: ts.Node): Value[] {
  return [
    ...tracer.values(list, scope).flatMap((one) => member(tracer, one, undefined, use)),
    ...tracer.index.pushes(list).flatMap((item) => listItems(tracer, [item], scope).flat()),
  ];
}

export function argumentsOf(tracer: Tracer, call: Call, scope: Scope): Arguments {
  const given: readonly ts.Expression[] = call.arguments ?? [];
  return (position) => {
    if (given.slice(0, position + 1).some(ts.isSpreadElement)) {
      const items = listItems(tracer, given, scope);
      return items[position] ?? items.at(-1);
    }
    const argument = given[position];
    return argument && tracer.values(argument, scope);
  };
}

export function enter({ node, scope, self }: ValueOf<'function'>, args?: Arguments): Frame {
  return { owner: node, args, self, outer: scope };
}

/** What calling or constructing a value gives. With no arguments, parameters lead to all their callers. */
export function invoke(tracer: Tracer, callee: Value, args?: Arguments): Value[] {
  if (callee.kind === 'class') return [{ ...callee, kind: 'instance', args }];
  if (isUnknown(callee)) {
    const type = typeOf(tracer.checker, callee);
    return [{ ...callee, type: type.getCallSignatures()[0]?.getReturnType() ?? type }];
  }
  if (callee.kind !== 'function') return [];
  if (callee.node.asteriskToken) return opaque(callee.node, 'it comes from a generator');
  const frame = enter(callee, args);
  const returned = returnedExpressions(callee.node);
  return returned.length > 0
    ? returned.flatMap((result) => tracer.values(result, frame))
    : absent(callee.node);
}

export function callResult(tracer: Tracer, call: Call, scope: Scope): Value[] {
  const args = argumentsOf(tracer, call, scope);
  if (call.expression.kind === ts.SyntaxKind.ImportKeyword) {
    const [specifier] = call.arguments ?? [];
    return symbolValues(tracer, specifier && symbolOf(tracer.checker, specifier), call, undefined);
  }
  const standard = standardCall(tracer, call, args, scope);
  if (standard) return standard;
  const callees = tracer.values(call.expression, scope).filter(isPresent);
  return callees.flatMap((callee) => {
    if (callee.kind === 'outside') return [{ ...callee, node: call, type: undefined }];
    if (callee.kind !== 'opaque') return invoke(tracer, { ...callee, via: [] }, args);
    const provided = ['get', 'resolve'].includes(lastName(call.expression) ?? '')
      ? tracer.injector.lookUp(call.arguments?.[0])
      : [];
    return provided.length > 0
      ? provided
      : opaque(call, 'it is the result of code that has no source in the project');
  });
}

/** The name of the standard library function that is called, such as `ObjectConstructor.freeze`. */
export function standardName(tracer: Tracer, call: Call): string | undefined {
  const callee = unwrap(call.expression);
  const declaration = symbolOf(tracer.checker, callee)?.declarations?.[0];
  if (!declaration || !isStandardLibrary(declaration)) return undefined;
  const owner = ts.isInterfaceDeclaration(declaration.parent) ? `${declaration.parent.name.text}.` : '';
  return owner + (lastName(callee) ?? '');
}

/** The standard functions that hand a value on. */
function standardCall(tracer: Tracer, call: Call, args: Arguments, scope: Scope): Value[] | undefined {
  const callee = unwrap(call.expression);
  const receivers = (): Value[] => (isAccess(callee) ? tracer.values(callee.expression, scope) : []);
  const name = standardName(tracer, call);
  const elements = (): Value[] =>
    isAccess(callee) ? elementsOf(tracer, callee.expression, scope, call) : [];
  const listOf = (items: () => Value[]): Value[] => [
    { kind: 'list', node: call, items: () => [items()], via: [] },
  ];
  switch (name?.replace('ReadonlyArray', 'Array')) {
    case 'Array.at':
    case 'Array.find':
    case 'Array.pop':
    case 'Array.shift':
      return elements();
    case 'Array.filter':
    case 'Array.slice':
      return listOf(elements);
    case 'Array.map':
      return listOf(() =>
        (args(0) ?? []).flatMap((callback) =>
          invoke(tracer, callback, (position) => (position === 0 ? elements() : undefined)),
        ),
      );
    case undefined:
      return lastName(callee) === 'structuredClone' ? args(0) : undefined;
    case 'ObjectConstructor.create':
    case 'ObjectConstructor.freeze':
    case 'ObjectConstructor.seal':
    case 'PromiseConstructor.resolve':
    case 'PromiseConstructor.all':
      return args(0) ?? absent(call);
    case 'ObjectConstructor.assign':
      return [
        {
          kind: 'copy',
          node: call,
          sources: listItems(tracer, call.arguments ?? [], scope),
          omitted: [],
          via: [],
        },
      ];
    case 'CallableFunction.bind':
    case 'Function.bind':
      return receivers().map((value) =>
        value.kind === 'function' ? { ...value, self: args(0)?.find(isPresent) ?? value.self } : value,
      );
    case 'Promise.then':
    case 'Promise.catch': {
      const settled = (position: number): Value[] | undefined => (position === 0 ? receivers() : undefined);
      const handled = listItems(tracer, call.arguments ?? [], scope)
        .flat()
        .flatMap((handler) => invoke(tracer, handler, settled));
      return name === 'Promise.catch' ? [...receivers(), ...handled] : handled;
    }
    default:
      return opaque(call, 'it is the result of a library call');
  }
}
