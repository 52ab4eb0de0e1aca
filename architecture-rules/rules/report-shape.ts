import { ts } from 'ts-morph';
import type { Codebase } from '../project/codebase';
import { hasModifier, isReadonly } from '../project/compiler';
import { violations, type Fault } from '../project/places';
import { lineage, unionMembers } from '../project/symbols';
import { typedProgram } from '../project/typed-program';
import { needs, ownedByCore, reportType } from '../report/declarations';
import { isClassMethod, isOpen, isSafeField, reportFields } from '../report/safe-types';
import { count, type Rule } from '../rule';

export const reportShape: Rule = {
  leftOut: needs('reportType'),

  judge(codebase) {
    const { checker } = typedProgram(codebase);
    const report = reportType(codebase);
    const variants = unionMembers(report.type);
    const whole = (identity: string, observed: string, fix: string): Fault => ({
      at: report.declaration.name,
      identity: `${report.name} ${identity}`,
      expected: `${report.name} to have exactly ${reportFields.join(', ')}`,
      observed,
      fix,
    });
    const isMissing = (field: string): boolean => {
      const having = variants.filter((variant) => variant.getProperty(field)).length;
      // Only a retry has a next attempt, so a dead-letter variant may leave that field out.
      return having < (field === 'nextAttemptAt' ? 1 : variants.length);
    };
    const unknownBases = [...lineage(checker, report.declaration)]
      .flatMap((at) =>
        ts.isClassLike(at) || ts.isInterfaceDeclaration(at) ? (at.heritageClauses ?? []) : [],
      )
      .flatMap(({ token, types }) => (token === ts.SyntaxKind.ExtendsKeyword ? types : []))
      .filter((base) => checker.getTypeAtLocation(base).flags & ts.TypeFlags.Any);
    const parts = variants.flatMap((variant) => (variant.isIntersection() ? variant.types : variant));
    const properties = variants.flatMap((variant) => variant.getProperties());
    const faults = [
      ...ownedByCore(codebase, report),
      ...reportFields
        .filter(isMissing)
        .map((field) => whole(`lacks ${field}`, `it lacks ${field}`, `Add the readonly field ${field}.`)),
      ...(unknownBases.length > 0 || parts.some((part) => isOpen(checker, part))
        ? [
            whole(
              'is open',
              'it admits fields that it does not name',
              'Remove the index signature, call signature or unknown base type.',
            ),
          ]
        : []),
      ...properties.flatMap((property) => fieldFaults(codebase, property)),
    ];
    return {
      violations: violations(codebase, faults),
      summary: `${count(properties.length, 'member')} of ${report.name} in ${count(variants.length, 'variant')} examined`,
    };
  },
};

function fieldFaults(codebase: Codebase, property: ts.Symbol): Fault[] {
  const { checker, isOwn } = typedProgram(codebase);
  const report = reportType(codebase);
  const declaration = property.declarations?.find(isOwn);
  const type = checker.getTypeOfSymbol(property);
  const written = checker.symbolToString(property);
  const isHidden =
    /^[#[]/.test(written) || hasModifier(declaration, ts.ModifierFlags.NonPublicAccessibilityModifier);
  // A private field may back the getter of the same name.
  const name = isHidden ? written.replace(/^[#_]+/, '') : written;
  const fault = (problem: string, expected: string, observed: string, fix: string): Fault => ({
    at: declaration ?? report.declaration.name,
    via: [report.declaration.name, declaration ?? report.declaration.name],
    identity: `${report.name}.${written} ${problem}`,
    expected,
    observed,
    fix,
  });
  if (!reportFields.includes(name)) {
    const isBrand =
      isHidden &&
      unionMembers(type).length === 1 &&
      type.flags & (ts.TypeFlags.Unit | ts.TypeFlags.Void | ts.TypeFlags.Never);
    if (isBrand || isClassMethod(property)) return [];
    return [
      fault(
        'is extra',
        `only ${reportFields.join(', ')}`,
        `the report has the extra field ${written}`,
        `Remove ${written}. Whoever needs more can look the row up by its event id.`,
      ),
    ];
  }
  const faults: Fault[] = [];
  if (!isReadonly(property)) {
    faults.push(
      fault('is mutable', `${written} to be readonly`, `${written} is mutable`, `Mark ${written} readonly.`),
    );
  }
  if (!isSafeField(codebase, name, property)) {
    const safe = name === 'cause' ? 'plain Error' : 'a string, a number, an enum, a date or an instant';
    const shown = checker.typeToString(type);
    faults.push(
      fault(
        'is unsafe',
        `${written} to be ${safe}`,
        `${written} has the unsafe type ${shown}, which can carry more`,
        `Declare ${written} as ${safe}, with nothing added.`,
      ),
    );
  }
  return faults;
}
