import { ts } from 'ts-morph';
import { ArchitectureConfigError } from '../config';
import { lastName } from '../flow/code-index';
import { tracerFor, type Tracer } from '../flow/tracer';
import { failClosedPublishers, isFailOpenName, nameOf } from '../layers/publishers';
import { loggers } from '../libraries';
import type { Codebase } from '../project/codebase';
import { namesMatcher } from '../project/globs';
import { violations, type Fault } from '../project/places';
import { declarationsOf, lineage, namedDeclaration, packageOfName, symbolOf } from '../project/symbols';
import { enclosingName, isAccess, isImplemented, isReference, unwrap, walk } from '../project/syntax';
import { typedProgram } from '../project/typed-program';
import { count, type Rule } from '../rule';

const isLoggerPackage = namesMatcher(loggers);

export const failClosedPublisher: Rule = {
  leftOut: (codebase) =>
    failClosedPublishers(codebase).length === 0 && !configuredLogger(codebase)
      ? 'no fail-closed publisher was found; name it with failClosedPublisher'
      : undefined,

  judge(codebase) {
    const tracer = tracerFor(codebase);
    const publishers = failClosedPublishers(codebase);
    if (publishers.length === 0)
      throw new ArchitectureConfigError(
        'No fail-closed publisher was found to keep from the failOpenLogger. Name it with failClosedPublisher',
      );
    const loggerAt = loggerFinder(codebase);
    const faults = new Map<ts.Node, Fault>();
    let examined = 0;
    for (const publisher of publishers) {
      // Helpers and base classes are part of the publisher. The broker is not.
      const routes = new Map<ts.Node, ts.Node[]>([[publisher, [publisher]]]);
      const seen = new Set<string>();
      for (const [code, route] of routes) {
        examined++;
        walk(code, (node) => {
          const logger = loggerAt(node);
          if (logger && !seen.has(logger) && !faults.has(node)) {
            const identity = `${enclosingName(publisher)} uses ${logger}`;
            faults.set(node, {
              at: node,
              via: [...route, node],
              identity,
              expected: 'the fail-closed publisher to log nothing and let failures through',
              observed: identity,
              fix: 'Remove the logger from the publisher. The relay reports each failure once.',
            });
          }
          if (logger) seen.add(logger);
          for (const helper of logger ? [] : helpersOf(tracer, node)) {
            if (tracer.program.isOwn(helper) && !ts.findAncestor(helper, (at) => routes.has(at)))
              routes.set(helper, [...route, node]);
          }
          return !logger;
        });
      }
    }
    const names = [...new Set(publishers.map(enclosingName))].join(', ');
    return {
      violations: violations(codebase, [...faults.values()]),
      summary: `${count(publishers.length, 'publisher')} (${names}) and ${count(examined - publishers.length, 'helper')} examined`,
    };
  },
};

const sends = /^(send|publish|produce)/;

/** The code that runs on the publisher's behalf at a node. A collaborator that sends, or is awaited, is the broker's side. */
function helpersOf(tracer: Tracer, node: ts.Node): ts.Node[] {
  if (!ts.isCallExpression(node) && !ts.isExpressionWithTypeArguments(node)) return [];
  const { checker } = tracer;
  const callee = unwrap(node.expression);
  const helper = helperOf(symbolOf(checker, callee));
  if (helper) return [helper];
  if (sends.test(lastName(callee) ?? '') || checker.getTypeAtLocation(node).getProperty('then')) return [];
  const isBroker =
    isAccess(callee) &&
    callee.expression.kind !== ts.SyntaxKind.ThisKeyword &&
    checker
      .getTypeAtLocation(callee.expression)
      .getProperties()
      .some(({ name }) => sends.test(name));
  return isBroker
    ? []
    : tracer.values(callee).flatMap((value) => (value.kind === 'function' ? value.node : []));
}

function helperOf(symbol: ts.Symbol | undefined): ts.Node | undefined {
  const declaration = symbol?.declarations?.find(isImplemented) ?? symbol?.valueDeclaration;
  if (!declaration || ts.isFunctionDeclaration(declaration) || ts.isClassDeclaration(declaration))
    return declaration;
  if (
    ts.isMethodDeclaration(declaration) &&
    ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Static
  )
    return declaration;
  return ts.isVariableDeclaration(declaration) &&
    declaration.initializer &&
    isImplemented(declaration.initializer)
    ? declaration
    : undefined;
}

function configuredLogger(codebase: Codebase): ts.Declaration | undefined {
  const { failOpenLogger } = codebase.config;
  return failOpenLogger ? namedDeclaration(codebase, 'failOpenLogger', failOpenLogger, true) : undefined;
}

/** Names the logger that a node refers to or calls, if any. */
function loggerFinder(codebase: Codebase): (node: ts.Node) => string | undefined {
  const { checker, isOwn } = typedProgram(codebase);
  const configured = configuredLogger(codebase);
  const isFailOpen = (node: ts.Declaration): boolean =>
    node === configured || (isOwn(node) && !ts.isParameter(node) && isFailOpenName(node));
  const isBorrowed = (node: ts.Declaration): boolean => !isOwn(node) || ts.isBindingElement(node);
  const isWriteTo = ({ parent }: ts.Node): boolean => isAccess(parent) && lastName(parent) === 'write';
  return (node) => {
    if (ts.isIdentifier(node) && (isReference(node) || isAccess(node.parent))) {
      const declarations = [
        ...(symbolOf(checker, node)?.declarations ?? []),
        ...declarationsOf(checker.getTypeAtLocation(node).getNonNullableType()),
      ];
      const failOpen = declarations.flatMap((one) => [...lineage(checker, one)]).findLast(isFailOpen);
      if (failOpen) return `the fail-open ${nameOf(failOpen)}`;
      if (node.text === 'console' && isReference(node) && !declarations.some(isOwn)) return 'the console';
      if (/^(emitWarning|debuglog)$/.test(node.text) && declarations.every(isBorrowed))
        return `Node's ${node.text}`;
      const isWritten = isWriteTo(
        isAccess(node.parent) && node.parent.expression !== node ? node.parent : node,
      );
      if (/^std(out|err)$/.test(node.text) && isWritten && declarations.every(isBorrowed))
        return 'the standard streams';
      const library = packageOfName(codebase, node);
      if (library && (isLoggerPackage(library) || /Logger/.test(node.text)))
        return `the logger of ${library}`;
    }
    if (!ts.isCallExpression(node) || !isAccess(node.expression)) return undefined;
    const type = checker.getTypeAtLocation(node.expression.expression).getNonNullableType();
    const isLevel = /^(trace|debug|info|log|warn|error|fatal)$/.test(lastName(node.expression) ?? '');
    const name = (type.aliasSymbol ?? type.getSymbol())?.name ?? '';
    if (
      !(isLevel || name.endsWith('Logger')) ||
      declarationsOf(type).some((one) => [...lineage(checker, one)].some(isFailOpen))
    )
      return undefined;
    return /log/i.test(name) || type.getProperty('warn')
      ? `the logger ${name.startsWith('__') ? node.expression.expression.getText() : name}`
      : undefined;
  };
}
