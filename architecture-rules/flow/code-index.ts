import { ts } from 'ts-morph';
import { append, memoize, once } from '../project/memo';
import { lineage, symbolOf } from '../project/symbols';
import { accessedName, isAccess, isAssignment, propertyName, unwrap, walk } from '../project/syntax';
import type { TypedProgram } from '../project/typed-program';
import { signaturesOf, uncastType } from './expected-types';

export type Call = ts.CallExpression | ts.NewExpression;

/** A file's calls, writes, classes and providers, found in one walk with no type check. */
const survey = (file: ts.SourceFile) => {
  const calls: Call[] = [];
  const writes = new Map<string | undefined, ts.BinaryExpression[]>();
  const classes: ts.ClassLikeDeclaration[] = [];
  const providers: ts.ObjectLiteralExpression[] = [];
  walk(file, (node) => {
    if (ts.isCallExpression(node) || ts.isNewExpression(node)) calls.push(node);
    else if (isAssignment(node)) append(writes, lastName(node.left), node);
    else if (ts.isClassLike(node)) classes.push(node);
    else if (
      ts.isObjectLiteralExpression(node) &&
      node.properties.some(({ name }) => propertyName(name) === 'provide')
    ) {
      providers.push(node);
    }
  });
  return { calls, writes, classes, providers };
};

export function lastName(expression: ts.Expression): string | undefined {
  const node = unwrap(expression);
  if (isAccess(node)) return accessedName(node);
  return ts.isIdentifier(node) ? node.text : undefined;
}

/** Answers "who calls this?" and "who writes this?", looking only in files that could. */
export class CodeIndex {
  readonly of = memoize(survey);

  constructor(private readonly program: TypedProgram) {}

  readonly providers = once(() =>
    this.program.files
      .filter(({ text }) => text.includes('provide'))
      .flatMap((file) => this.of(file).providers),
  );

  readonly callers = memoize((callee: ts.SignatureDeclaration): Call[] => {
    const { dependents } = this.program;
    const name = ts.isClassElement(callee) ? propertyName(callee.name) : undefined;
    const mayCall = (call: Call): boolean => {
      const constructs = ts.isNewExpression(call) || call.expression.kind === ts.SyntaxKind.SuperKeyword;
      return ts.isConstructorDeclaration(callee)
        ? constructs
        : !constructs && (!name || lastName(call.expression) === name);
    };
    const isCallee = ({ declaration }: ts.Signature): boolean =>
      declaration === callee || (declaration?.parent === callee.parent && isOverloadOf(declaration, callee));
    return dependents(callee.getSourceFile())
      .flatMap((file) => this.of(file).calls)
      .filter((call) => mayCall(call) && this.signatures(call).some(isCallee));
  });

  /** The assignments whose target is the symbol. */
  readonly writes = memoize((symbol: ts.Symbol): ts.BinaryExpression[] => {
    const { checker, dependents, isOwn } = this.program;
    const declaration = symbol.valueDeclaration;
    if (!declaration || !isOwn(declaration)) return [];
    const file = declaration.getSourceFile();
    return (symbol.flags & ts.SymbolFlags.Variable ? [file] : dependents(file))
      .flatMap((source) => this.of(source).writes.get(symbol.name) ?? [])
      .filter(({ left }) => symbolOf(checker, unwrap(left))?.valueDeclaration === declaration);
  });

  /** `owner.name = value` and `owner[key] = value` in the same file, where the owner's type declares no such member. */
  keyedWrites(owner: ts.Expression, name: string | undefined): ts.BinaryExpression[] {
    const { writes } = this.of(owner.getSourceFile());
    const named =
      name === undefined
        ? [...writes.values()].flat()
        : [...(writes.get(name) ?? []), ...(writes.get(undefined) ?? [])];
    return named.filter(({ left }) => isAccess(left) && this.isSame(left.expression, owner));
  }

  /** What the same file pushes onto the list. */
  pushes(list: ts.Expression): ts.Expression[] {
    return this.of(list.getSourceFile())
      .calls.filter(
        ({ expression }) =>
          isAccess(expression) &&
          /^(push|unshift)$/.test(lastName(expression) ?? '') &&
          this.isSame(expression.expression, list),
      )
      .flatMap((call) => call.arguments ?? []);
  }

  private isSame(a: ts.Expression, b: ts.Expression): boolean {
    const { checker } = this.program;
    const symbol = lastName(a) === lastName(b) ? symbolOf(checker, unwrap(a)) : undefined;
    return symbol !== undefined && symbol === symbolOf(checker, unwrap(b));
  }

  /** The classes that extend or implement the declaration, and itself if it is a class. */
  readonly heirs = memoize((declaration: ts.Declaration): ts.ClassLikeDeclaration[] =>
    this.program
      .dependents(declaration.getSourceFile())
      .flatMap((file) => this.of(file).classes)
      .filter((heir) => lineage(this.program.checker, heir).has(declaration)),
  );

  /** The signatures of what is called. Choosing among them would check the arguments, which costs far more. */
  readonly signatures = memoize((call: Call) =>
    signaturesOf(uncastType(this.program.checker, call.expression)),
  );
}

function isOverloadOf(
  signature: ts.SignatureDeclaration | ts.JSDocSignature,
  callee: ts.SignatureDeclaration,
): boolean {
  if (
    ts.isJSDocSignature(signature) ||
    signature.kind !== callee.kind ||
    ('body' in signature && signature.body)
  )
    return false;
  return signature.name?.getText() === callee.name?.getText();
}
