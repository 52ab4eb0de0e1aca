import { ts } from 'ts-morph';
import { lastName } from '../flow/code-index';
import { failClosedPublishers, nameOf } from '../layers/publishers';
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
    failClosedPublishers(codebase).length === 0
      ? 'no fail-closed publisher was found; name it with failClosedPublisher'
      : undefined,

  judge(codebase) {
    const { checker, isOwn } = typedProgram(codebase);
    const publishers = failClosedPublishers(codebase);
    const loggerAt = loggerFinder(codebase);
    const faults = new Map<ts.Node, Fault>();
    let examined = 0;
    for (const publisher of publishers) {
      // Helpers and base classes are part of the publisher. What it is handed, such as the broker, is not.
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
          const isCall = ts.isCallExpression(node) || ts.isExpressionWithTypeArguments(node);
          const helper = isCall && !logger ? helperOf(symbolOf(checker, unwrap(node.expression))) : undefined;
          if (
            helper &&
            isOwn(helper) &&
            !routes.has(helper) &&
            !ts.findAncestor(helper, (at) => routes.has(at))
          )
            routes.set(helper, [...route, node]);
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

/** Names the logger that a node refers to or calls, if any. */
function loggerFinder(codebase: Codebase): (node: ts.Node) => string | undefined {
  const { checker, isOwn } = typedProgram(codebase);
  const { failOpenLogger } = codebase.config;
  const configured = failOpenLogger
    ? namedDeclaration(codebase, 'failOpenLogger', failOpenLogger, true)
    : undefined;
  const isFailOpen = (node: ts.Declaration): boolean =>
    node === configured || (isOwn(node) && !ts.isParameter(node) && /fail_?open/i.test(nameOf(node)));
  return (node) => {
    if (ts.isIdentifier(node) && (isReference(node) || isAccess(node.parent))) {
      const declarations = [
        ...(symbolOf(checker, node)?.declarations ?? []),
        ...declarationsOf(checker.getTypeAtLocation(node).getNonNullableType()),
      ];
      const failOpen = declarations.flatMap((one) => [...lineage(checker, one)]).findLast(isFailOpen);
      if (failOpen) return `the fail-open ${nameOf(failOpen)}`;
      if (node.text === 'console' && isReference(node) && !declarations.some(isOwn)) return 'the console';
      const library = packageOfName(codebase, node);
      if (library && (isLoggerPackage(library) || /Logger/.test(node.text)))
        return `the logger of ${library}`;
    }
    if (!ts.isCallExpression(node) || !isAccess(node.expression)) return undefined;
    if (/^process\.std(out|err)\.write$/.test(node.expression.getText())) return 'the standard streams';
    const type = checker.getTypeAtLocation(node.expression.expression).getNonNullableType();
    const isLevel = /^(trace|debug|info|log|warn|error|fatal)$/.test(lastName(node.expression) ?? '');
    const name = (type.aliasSymbol ?? type.getSymbol())?.name ?? '';
    if (!isLevel || declarationsOf(type).some((one) => [...lineage(checker, one)].some(isFailOpen)))
      return undefined;
    return /log/i.test(name) || type.getProperty('warn')
      ? `the logger ${name.startsWith('__') ? node.expression.expression.getText() : name}`
      : undefined;
  };
}
