import { ts } from 'ts-morph';
import { tracerFor } from '../flow/tracer';
import type { Codebase } from '../project/codebase';
import { memoizeWeakly } from '../project/memo';
import { declarationsOf, lineage, namedDeclaration } from '../project/symbols';
import { accessedName, isAccess, isImplemented, propertyName, walk } from '../project/syntax';
import { reportPort } from '../report/declarations';

const failClosedName = /outbox\w*publish|fail_?closed/i;

export function nameOf(node: ts.Node): string {
  const { name }: ts.Node & { name?: ts.Node } = node;
  return name && ts.isIdentifier(name) ? name.text : '';
}

/**
 * The classes, object literals and functions that implement the fail-closed publisher's port. Unless the config names
 * it, that port is the one on which the relay calls `publish`, or one named like `OutboxPublisher`.
 */
export const failClosedPublishers = memoizeWeakly((codebase: Codebase): ts.Node[] => {
  const { checker, program, index } = tracerFor(codebase);
  const { failClosedPublisher } = codebase.config;
  const named = failClosedPublisher
    ? [namedDeclaration(codebase, 'failClosedPublisher', failClosedPublisher, true)]
    : undefined;
  const roots: ts.Declaration[] = named ?? [
    ...relayPublishers(codebase),
    ...program.files.flatMap(({ statements }) => statements.filter(isNamedFailClosed)),
  ];
  const found = new Set<ts.Node>();
  for (const root of new Set(roots)) {
    if (!ts.isInterfaceDeclaration(root) && !ts.isTypeAliasDeclaration(root)) found.add(root);
    for (const heir of index.heirs(root)) found.add(heir);
    const type = checker.getTypeAtLocation(root);
    const methods = type.getProperties().map(({ name }) => name);
    for (const file of program
      .dependents(root.getSourceFile())
      .filter(({ text }) => methods.some((name) => text.includes(name)))) {
      walk(file, (node) => {
        if (
          !ts.isObjectLiteralExpression(node) ||
          !node.properties.some(({ name }) => methods.includes(propertyName(name) ?? ''))
        )
          return;
        if (checker.getContextualType(node)?.getNonNullableType() === type) found.add(node);
      });
    }
  }
  return [...found];

  function isNamedFailClosed(node: ts.Statement): node is ts.DeclarationStatement {
    if (!failClosedName.test(nameOf(node)) || /fail_?open/i.test(nameOf(node))) return false;
    if (ts.isFunctionDeclaration(node))
      return !codebase.inRoot(node.getSourceFile().fileName) && returnsPublisher(node);
    const isType =
      ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node);
    return isType && publishes(checker.getTypeAtLocation(node));
  }

  function returnsPublisher(node: ts.FunctionDeclaration): boolean {
    const signature = isImplemented(node) ? checker.getSignatureFromDeclaration(node) : undefined;
    return !!signature && publishes(signature.getReturnType());
  }

  /** A poller such as `OutboxPublisherJob` may log. What publishes has a method that takes the event. */
  function publishes(type: ts.Type): boolean {
    return type.getProperties().some(
      (property) =>
        /^(publish|send)/.test(property.name) &&
        checker
          .getTypeOfSymbol(property)
          .getCallSignatures()
          .some(({ parameters }) => parameters.length > 0),
    );
  }
});

/** The types on which `publish` is called by the core files that name the report port. */
function relayPublishers(codebase: Codebase): ts.Declaration[] {
  if (!codebase.config.reportPort) return [];
  const { checker, program, index } = tracerFor(codebase);
  const { name } = reportPort(codebase);
  return program.files
    .filter(({ fileName, text }) => codebase.inCore(fileName) && text.includes(name))
    .flatMap((file) => index.of(file).calls)
    .flatMap(({ expression }) =>
      isAccess(expression) && accessedName(expression) === 'publish' ? expression.expression : [],
    )
    .flatMap((receiver) => declarationsOf(checker.getTypeAtLocation(receiver)))
    .map((declaration) =>
      ts.isTypeLiteralNode(declaration) && ts.isTypeAliasDeclaration(declaration.parent)
        ? declaration.parent
        : declaration,
    )
    .filter(
      (declaration) =>
        program.isOwn(declaration) &&
        nameOf(declaration) !== '' &&
        ![...lineage(checker, declaration)].some((base) =>
          /^MessagePublisher$|fail_?open/i.test(nameOf(base)),
        ),
    );
}
