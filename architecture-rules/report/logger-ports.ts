import { ts } from 'ts-morph';
import { nameOf } from '../layers/publishers';
import type { Codebase } from '../project/codebase';
import type { Fault } from '../project/places';
import { unionMembers } from '../project/symbols';
import { descendants, enclosingName } from '../project/syntax';
import { typedProgram } from '../project/typed-program';

const level = /^(trace|debug|info|log|warn|warning|error|fatal)$/;
const logFunction = /^(log(ger)?(fn|function|port)?|warn|debug)$/i;
const mentionsLogging = /\b(trace|debug|info|log|warn|error|fatal|Warn|WARN|Log)|Level|Severity/;
const freeText = ts.TypeFlags.String | ts.TypeFlags.Any | ts.TypeFlags.Unknown;

/** The core's abstract types that take free text at a log level: a way around the report. */
export function loggerPorts(codebase: Codebase): Fault[] {
  const { checker } = typedProgram(codebase);
  const takesText = ({ parameters }: ts.Signature): boolean =>
    parameters
      .map((parameter) => checker.getTypeOfSymbol(parameter))
      .flatMap((type) => unionMembers(checker.isArrayType(type) ? (type.getNumberIndexType() ?? type) : type))
      .some(({ flags }) => flags & freeText);
  const logs = (member: ts.Symbol): boolean =>
    level.test(member.name) &&
    checker.getTypeOfSymbol(member).getNonNullableType().getCallSignatures().some(takesText);
  const isLevel = (parameter: ts.Symbol): boolean => {
    const names = unionMembers(checker.getTypeOfSymbol(parameter).getNonNullableType()).map((type) =>
      type.isStringLiteral() ? type.value : (type.getSymbol()?.name ?? ''),
    );
    return names.length > 1 && names.every((name) => level.test(name.toLowerCase()));
  };
  const isLogger = (node: ts.Node): boolean => {
    if (ts.isFunctionLike(node)) {
      const signature = checker.getSignatureFromDeclaration(node);
      if (!signature || !takesText(signature)) return false;
      const isCalledLog = ts.isFunctionTypeNode(node) && logFunction.test(nameOf(node.parent));
      return isCalledLog || signature.parameters.some(isLevel);
    }
    const members = checker.getTypeAtLocation(node).getProperties();
    const levels = members.filter(logs).length;
    return levels > 1 || (levels === 1 && members.length === 1);
  };
  const found = codebase.coreFiles
    .map(codebase.sources.parsed)
    .filter(({ text }) => mentionsLogging.test(text))
    .flatMap((file) => descendants(file, isAbstractType))
    .filter(isLogger);
  return found
    .filter(({ parent }) => !ts.findAncestor(parent, (at) => found.includes(at)))
    .map((at) => ({
      at,
      identity: `${enclosingName(at)} is a logger port`,
      expected: 'the core to have no general logger port',
      observed: `${enclosingName(at)} takes free text at a log level`,
      fix: 'Hand typed facts to a port of their own, and let an adapter word the log.',
    }));
}

function isAbstractType(node: ts.Node): node is ts.Node {
  return (
    ts.isInterfaceDeclaration(node) ||
    ts.isTypeLiteralNode(node) ||
    ts.isFunctionTypeNode(node) ||
    ts.isCallSignatureDeclaration(node) ||
    ts.isMethodSignature(node) ||
    (ts.isMethodDeclaration(node) && !node.body) ||
    (ts.isClassDeclaration(node) && !!(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Abstract))
  );
}
