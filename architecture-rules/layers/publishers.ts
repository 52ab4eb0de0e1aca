import { ts } from 'ts-morph';
import { tracerFor } from '../flow/tracer';
import type { Codebase } from '../project/codebase';
import { memoizeWeakly } from '../project/memo';
import { declarationsOf, lineage, namedDeclaration } from '../project/symbols';
import { isImplemented, propertyName, walk } from '../project/syntax';
import { reportPort } from '../report/declarations';

const failClosedName = /outbox\w*publish|fail_?closed/i;

export function nameOf(node: ts.Node): string {
  const { name }: ts.Node & { name?: ts.Node } = node;
  return name && ts.isIdentifier(name) ? name.text : '';
}

/**
 * The classes, object literals and functions that implement the fail-closed publisher's port. Unless the config names
 * it, that port is the one on which the relay calls `publish`, or one named like `OutboxPublisher`. Failing both, it is
 * the one on which the relay sends inside a `try`.
 */
export const failClosedPublishers = memoizeWeakly((codebase: Codebase): ts.Node[] => {
  const { checker, program, index } = tracerFor(codebase);
  const { failClosedPublisher } = codebase.config;
  const named = failClosedPublisher
    ? [namedDeclaration(codebase, 'failClosedPublisher', failClosedPublisher, true)]
    : undefined;
  const byName = named ?? program.files.flatMap(({ statements }) => statements.filter(isNamedFailClosed));
  const published = named ? [] : relayReceivers(codebase, ({ name }) => name.text === 'publish');
  const isSent = (call: ts.PropertyAccessExpression): boolean =>
    /^(publish|send|dispatch|deliver)/.test(call.name.text) &&
    !!ts.findAncestor(
      call,
      (at) => ts.isBlock(at) && ts.isTryStatement(at.parent) && at.parent.tryBlock === at,
    );
  const receivers = byName.length + published.length > 0 ? published : relayReceivers(codebase, isSent);
  const roots: ts.Declaration[] = [
    ...byName,
    ...receivers.flatMap((receiver) => portsOf(codebase, receiver)),
  ];
  // A class that is wired in need not say that it implements the port.
  const wired = receivers.flatMap((receiver) => tracerFor(codebase).values(receiver));
  const found = new Set<ts.Node>(
    wired.flatMap(({ kind, node }) => (kind === 'instance' || kind === 'object' ? node : [])),
  );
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

/** What the core files that name the report port call a method on, where that has a type of the core's own. */
function relayReceivers(
  codebase: Codebase,
  isWanted: (method: ts.PropertyAccessExpression) => boolean,
): ts.Expression[] {
  if (!codebase.config.reportPort) return [];
  const { program, index } = tracerFor(codebase);
  const { name } = reportPort(codebase);
  return program.files
    .filter(({ fileName, text }) => codebase.inCore(fileName) && text.includes(name))
    .flatMap((file) => index.of(file).calls)
    .flatMap(({ expression }) =>
      ts.isPropertyAccessExpression(expression) && isWanted(expression) ? expression.expression : [],
    )
    .filter(
      (receiver) => receiver.kind !== ts.SyntaxKind.ThisKeyword && portsOf(codebase, receiver).length > 0,
    );
}

export function isFailOpenName(node: ts.Node): boolean {
  return nameOf(node) === 'MessagePublisher' || /fail_?open/i.test(nameOf(node));
}

function portsOf(codebase: Codebase, receiver: ts.Expression): ts.Declaration[] {
  const { checker, program } = tracerFor(codebase);
  return declarationsOf(checker.getTypeAtLocation(receiver))
    .map((declaration) =>
      ts.isTypeLiteralNode(declaration) && ts.isTypeAliasDeclaration(declaration.parent)
        ? declaration.parent
        : declaration,
    )
    .filter(
      (declaration) =>
        program.isOwn(declaration) &&
        nameOf(declaration) !== '' &&
        ![...lineage(checker, declaration)].some(isFailOpenName),
    );
}
