import { ts } from 'ts-morph';
import { memoize, memoizeWeakly } from '../project/memo';
import { declarationsOf, isNullish, typeArguments, unionMembers } from '../project/symbols';
import { isAccess, isAssignment, walk } from '../project/syntax';
import { invoke } from './calls';
import { lastName, type Call } from './code-index';
import { decidingCall, expectedTypes, signaturesOf } from './expected-types';
import { member, mayHave } from './members';
import type { Tracer } from './tracer';
import { isPresent, isUnknown, type Value } from './value';

/** How to get from a value to a part of it: a member's name, any element, or the result of a call. */
export type Path = readonly (string | typeof ELEMENT | typeof RESULT)[];
const ELEMENT = Symbol('element');
const RESULT = Symbol('result');
const MAX_PATH = 5;

/** An expression that stands where a type is expected that holds the target at `path`. */
export interface Supply {
  readonly node: ts.Expression;
  readonly path: Path;
}

/** Finds the places where production code supplies a value of some type, alone or inside another value. */
export class SupplyFinder {
  private readonly known = Array.from({ length: MAX_PATH + 1 }, () => new Map<ts.Type, Path[]>());

  constructor(
    private readonly tracer: Tracer,
    private readonly isTarget: (type: ts.Type) => boolean,
  ) {}

  in(files: readonly ts.SourceFile[]): Supply[] {
    const { checker, index } = this.tracer;
    return files.flatMap(suppliedExpressions).flatMap((node) => {
      const call = decidingCall(node);
      const fed = call === node.parent ? [...this.fedTo(node, call), ...this.handedOn(node, call)] : [];
      if (call && !this.mayTake(call)) return fed;
      const expected = new Set(expectedTypes(checker, node, index.signatures));
      return [...fed, ...[...expected].flatMap((type) => this.paths(type)).map((path) => ({ node, path }))];
    });
  }

  /** Resolving a call checks its arguments, which is most of a type check. Few calls can take the target at all. */
  private readonly mayTake = memoize((call: Call): boolean =>
    this.tracer.index
      .signatures(call)
      .some(
        (signature) =>
          this.takes(signature).length > 0 ||
          (!!signature.typeParameters &&
            (!!call.typeArguments || !!call.arguments?.some((one) => this.takenBy(one).length > 0))),
      ),
  );

  private readonly takes = memoize(({ parameters }: ts.Signature): Path[] =>
    parameters.flatMap((parameter) => this.paths(this.tracer.checker.getTypeOfSymbol(parameter))),
  );

  /** Where the parameters of a function or class that is passed by name hold the target. */
  private takenBy(node: ts.Expression): Path[] {
    if (!ts.isIdentifier(node) && !isAccess(node)) return [];
    return signaturesOf(this.tracer.checker.getTypeAtLocation(node)).flatMap(this.takes);
  }

  /** In `f.call(self, x)`, `f.bind(self, x)` and `build(f, x)`, it is `f` that takes `x`. */
  private handedOn(node: ts.Expression, { expression, arguments: all }: Call): Supply[] {
    const { checker } = this.tracer;
    const position = (all?.indexOf(node) ?? 0) - 1;
    const isMethod = isAccess(expression) && /^(call|bind)$/.test(lastName(expression) ?? '');
    const taker = isMethod ? expression.expression : all?.[0];
    if (position < 0 || !taker || this.takenBy(taker).length === 0) return [];
    return signaturesOf(checker.getTypeAtLocation(taker))
      .map((signature) => signature.getTypeParameterAtPosition(position))
      .filter((type) => checker.isTypeAssignableTo(checker.getTypeAtLocation(node), type))
      .flatMap((type) => this.paths(type).map((path) => ({ node, path })));
  }

  /** `list.forEach(handler)` and `promise.then(handler)` supply their receiver's contents to the handler. */
  private fedTo(handler: ts.Expression, { expression }: Call): Supply[] {
    const name = lastName(expression) ?? '';
    if (!isAccess(expression) || !/^(forEach|map|then)$/.test(name)) return [];
    return this.takenBy(handler).map((path) => ({
      node: expression.expression,
      path: name === 'then' ? path : [ELEMENT, ...path],
    }));
  }

  paths(type: ts.Type, room = MAX_PATH): Path[] {
    const known = this.known[room]?.get(type);
    if (known) return known;
    const paths = unionMembers(type).flatMap((one) => (isNullish(one) ? [] : this.search(one, room)));
    this.known[room]?.set(type, paths);
    return paths;
  }

  /** The values at the end of the path. `absent` ones are those whose last member is missing. */
  values({ node, path }: Supply, start = this.tracer.values(node)): Value[] {
    const { tracer } = this;
    const [first] = path;
    // An options object from anywhere is harmless when its own type lacks the optional member.
    const lacksIt =
      typeof first === 'string' && path.length > 1 && !mayHave(tracer.checker.getTypeAtLocation(node), first);
    return path.reduce<Value[]>(
      (values, step) =>
        values.filter(isPresent).flatMap((value) => {
          return step === RESULT
            ? invoke(tracer, value)
            : member(tracer, value, step === ELEMENT ? undefined : step, node);
        }),
      lacksIt ? start.filter((value) => !isUnknown(value)) : start,
    );
  }

  private search(type: ts.Type, room: number): Path[] {
    if (this.isTarget(type)) return [[]];
    if (room === 0 || !(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return [];
    const { checker, program } = this.tracer;
    const below = (step: Path[number], inner: ts.Type | undefined): Path[] =>
      inner ? this.paths(inner, room - 1).map((path) => [step, ...path]) : [];
    if (/^Promise(Like)?$/.test(type.getSymbol()?.name ?? '')) {
      return typeArguments(checker, type).flatMap((inner) => this.paths(inner, room - 1));
    }
    if (checker.isTupleType(type))
      return typeArguments(checker, type).flatMap((inner, at) => below(String(at), inner));
    if (checker.isArrayType(type)) return below(ELEMENT, type.getNumberIndexType());
    const isClass = declarationsOf(type).some(ts.isClassLike);
    const members = type.getProperties().flatMap((property) => {
      if (!property.declarations?.some(program.isOwn)) return [];
      const inner = checker.getTypeOfSymbol(property);
      // What an instance holds was supplied when it was built.
      return isClass && !this.isTarget(inner) ? [] : below(property.name, inner);
    });
    return [
      ...members,
      ...below(ELEMENT, type.getStringIndexType()),
      ...type.getCallSignatures().flatMap((signature) => below(RESULT, signature.getReturnType())),
    ];
  }
}

/** Arguments, initializers, assigned and returned values, and the operands of casts. */
const suppliedExpressions = memoizeWeakly((file: ts.SourceFile): ts.Expression[] => {
  const found: (ts.Expression | undefined)[] = [];
  walk(file, (node) => {
    if (ts.isCallExpression(node) || ts.isNewExpression(node)) found.push(...(node.arguments ?? []));
    else if (ts.isArrayLiteralExpression(node)) found.push(...node.elements);
    else if (ts.isShorthandPropertyAssignment(node)) found.push(node.name);
    else if (ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node))
      found.push(node.type && node.initializer);
    else if (ts.isParameter(node) || ts.isBindingElement(node) || ts.isPropertyAssignment(node))
      found.push(node.initializer);
    else if (isAssignment(node)) found.push(node.right);
    else if (ts.isArrowFunction(node) && !ts.isBlock(node.body)) found.push(node.body);
    else if (ts.isReturnStatement(node) || ts.isYieldExpression(node)) found.push(node.expression);
    else if (ts.isAssertionExpression(node) || ts.isSatisfiesExpression(node)) found.push(node.expression);
    return !ts.isTypeNode(node) && !ts.isImportDeclaration(node);
  });
  return found
    .filter((node) => node !== undefined)
    .filter((node) => !isPrimitive(node) && !ts.isSpreadElement(node));
});

/** No port or report can be written this way. Only a cast makes one of it, and a cast is a supply itself. */
function isPrimitive(node: ts.Expression): boolean {
  if (ts.isBinaryExpression(node)) return !/^(\?\?|\|\||&&|,|=)=?$/.test(node.operatorToken.getText());
  return ts.isLiteralExpression(node) || ts.isTemplateExpression(node) || ts.isPrefixUnaryExpression(node);
}
