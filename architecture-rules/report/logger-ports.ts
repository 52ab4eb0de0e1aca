import { ts } from 'ts-morph';
import type { Codebase } from '../project/codebase';
import type { Fault } from '../project/places';
import { unionMembers } from '../project/symbols';
import { descendants, enclosingName } from '../project/syntax';
import { typedProgram } from '../project/typed-program';

const level = /^(trace|debug|info|log|warn|warning|error|fatal)$/;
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
  const isLogger = (node: ts.Node): boolean => {
    const members = checker.getTypeAtLocation(node).getProperties();
    const levels = members.filter(logs).length;
    return levels > 1 || (levels === 1 && members.length === 1);
  };
  return codebase.coreFiles
    .map(codebase.sources.parsed)
    .filter(({ text }) => /\b(trace|debug|info|log|warn|warning|error|fatal)\b/.test(text))
    .flatMap((file) => descendants(file, isAbstractType))
    .filter(isLogger)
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
    (ts.isClassDeclaration(node) && !!(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Abstract))
  );
}
