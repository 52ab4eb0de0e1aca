import { ts } from 'ts-morph';
import { PortUses } from '../binding/port-uses';
import type { Call } from '../flow/code-index';
import type { Codebase } from '../project/codebase';
import { violations, type Fault } from '../project/places';
import { unionMembers } from '../project/symbols';
import { enclosingName } from '../project/syntax';
import { typedProgram } from '../project/typed-program';
import { isReport, needs, ownedByCore, portMethods, reportPort, reportType } from '../report/declarations';
import { loggerPorts } from '../report/logger-ports';
import { count, type Rule } from '../rule';

export const reportPortRule: Rule = {
  leftOut: needs('reportType', 'reportPort'),

  judge(codebase) {
    const { checker, isOwn } = typedProgram(codebase);
    const port = reportPort(codebase);
    const report = reportType(codebase);
    const fault = (at: ts.Node | undefined, observed: string, fix: string): Fault => {
      const place = at && isOwn(at) ? at : port.declaration.name;
      return {
        at: place,
        via: [port.declaration.name, place],
        identity: `${port.name}: ${observed}`,
        expected: `${port.name} to have one method, which takes one ${report.name} and nothing else`,
        observed,
        fix,
      };
    };
    const methods = portMethods(codebase);
    const main =
      methods.find(({ signatures }) => signatures.some((one) => misuse(codebase, one) === undefined)) ??
      methods[0];
    const variants = unionMembers(port.type);
    const others = variants
      .flatMap((type) => type.getProperties())
      .filter((property) => property !== main?.property);
    const calls = new PortUses(codebase).calls();
    const isOverfed = ({ arguments: given }: Call): boolean => !!given && given.length > 1;
    const faults = [
      ...ownedByCore(codebase, port),
      ...loggerPorts(codebase).filter(({ at }) => at !== port.declaration),
      ...(main ? [] : [fault(undefined, 'it has no method', 'Give the port one method.')]),
      ...(variants.some((type) => checker.getIndexInfosOfType(type).length > 0)
        ? [fault(undefined, 'it has an index signature', 'Remove the index signature.')]
        : []),
      ...others.map((other) =>
        fault(
          other.declarations?.[0],
          `it has the extra member ${checker.symbolToString(other)}`,
          'Remove the member.',
        ),
      ),
      ...(main?.signatures ?? []).flatMap((signature) => {
        const observed = misuse(codebase, signature);
        return observed
          ? fault(signature.declaration, observed, `Declare the one parameter as ${report.name}.`)
          : [];
      }),
      ...calls
        .filter(isOverfed)
        .map((call) =>
          fault(call, `${enclosingName(call)} passes it more than the report`, 'Pass only the report.'),
        ),
    ];
    const signatures = methods.flatMap((method) => method.signatures).length;
    return {
      violations: violations(codebase, faults),
      summary: `${count(signatures, 'signature')} and ${count(calls.length, 'call')} of ${port.name} examined`,
    };
  },
};

function misuse(codebase: Codebase, signature: ts.Signature): string | undefined {
  const { checker } = typedProgram(codebase);
  const [first, ...more] = signature.parameters;
  const result = signature.getReturnType();
  if (
    unionMembers(checker.getAwaitedType(result) ?? result).some((one) => one.getCallSignatures().length > 0)
  )
    return 'its method returns a function, which can take more';
  if (!first) return 'its method takes no report';
  if (more.length > 0) return `its method also takes ${more.map(({ name }) => name).join(', ')}`;
  const type = checker.getTypeOfSymbol(first);
  const isRest =
    first.valueDeclaration && ts.isParameter(first.valueDeclaration) && first.valueDeclaration.dotDotDotToken;
  if (!isRest && unionMembers(type).every((one) => isReport(codebase, one))) return undefined;
  return `its method takes ${isRest ? '...' : ''}${checker.typeToString(type)}, which is not exactly the report`;
}
