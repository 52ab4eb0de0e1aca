import { ts } from 'ts-morph';
import { standardName } from '../flow/calls';
import { SupplyFinder, type Supply } from '../flow/supplies';
import { tracerFor, type Tracer } from '../flow/tracer';
import type { Codebase } from '../project/codebase';
import { violations, type Fault } from '../project/places';
import { unionMembers } from '../project/symbols';
import { accessedName, constantText, descendants, enclosingName, isAccess, unwrap } from '../project/syntax';
import { carriedFields, type CarriedField } from '../report/carried-fields';
import { isReport, needs, reportType } from '../report/declarations';
import { reportFields } from '../report/safe-types';
import { count, type Rule } from '../rule';

export const reportConstruction: Rule = {
  leftOut: needs('reportType'),

  judge(codebase) {
    const tracer = tracerFor(codebase);
    const { checker } = tracer;
    const report = reportType(codebase);
    const files = tracer.program.dependents(report.declaration.getSourceFile());
    const finder = new SupplyFinder(tracer, (type) => isReport(codebase, type));
    const { copied, written } = mutations(codebase, tracer, files);
    const supplies = [...finder.in(files), ...copied.map((node): Supply => ({ node, path: [] }))];
    // A field that the type itself declares is the shape rule's concern.
    const own = unionMembers(report.type).flatMap((type) =>
      type.getProperties().map((one) => checker.symbolToString(one)),
    );
    const isExtra = ({ name }: CarriedField): boolean =>
      name === undefined || ![...reportFields, ...own].includes(name);
    const carried = supplies.flatMap((supply) =>
      finder
        .values(supply)
        .flatMap((value) => carriedFields(tracer, value))
        .map(({ name, via }) => ({ name, via: [supply.node, ...via] })),
    );
    return {
      violations: violations(codebase, faults([...carried, ...written].filter(isExtra))),
      summary: `${count(supplies.length, 'place')} where ${report.name} is supplied, in ${count(files.length, 'file')}, examined`,
    };
  },
};

/** Each field is reported once, at the supply nearest to where it comes from. */
function faults(extras: readonly CarriedField[]): Fault[] {
  const nearest = extras
    .toSorted((a, b) => a.via.length - b.via.length)
    .filter(
      ({ name, via }, at, all) =>
        !all
          .slice(0, at)
          .some((other) => other.name === name && other.via.every((node) => via.includes(node))),
    );
  return [...new Set(nearest.flatMap(({ via }) => via[0] ?? []))].map((at) => {
    const here = nearest.filter(({ via }) => via[0] === at);
    const names = [...new Set(here.map(({ name }) => name ?? 'fields that no type limits'))]
      .sort()
      .join(', ');
    return {
      at,
      via: here[0]?.via,
      identity: `${enclosingName(at)} adds ${names}`,
      expected: 'a report to hold only its own fields at run time',
      observed: `it is built from a wider object, and also carries ${names}`,
      fix: 'Name each allowed field. A spread, a cast or a narrower type removes nothing at run time.',
    };
  });
}

/** What is put on an existing report, `this` in its constructor included: objects copied whole, and single fields. */
function mutations(
  codebase: Codebase,
  tracer: Tracer,
  files: readonly ts.SourceFile[],
): { copied: ts.Expression[]; written: CarriedField[] } {
  const copied: ts.Expression[] = [];
  const written: CarriedField[] = [];
  const holdsReport = (node: ts.Expression): boolean =>
    unionMembers(tracer.checker.getTypeAtLocation(unwrap(node))).some((type) => isReport(codebase, type));
  const write = (at: ts.Node, name: string | undefined): void => {
    if (name === undefined) copied.push(...enumerated(tracer, at));
    else written.push({ name, via: [at] });
  };
  for (const { calls, writes } of files.map(tracer.index.of)) {
    for (const call of calls) {
      const [target, ...rest] = call.arguments ?? [];
      const method = isAccess(call.expression) ? accessedName(call.expression) : undefined;
      if (!target || !/^(assign|set|definePropert(y|ies))$/.test(method ?? '') || !holdsReport(target))
        continue;
      if (!/^(ObjectConstructor\.|set$|defineProperty$)/.test(standardName(tracer, call) ?? '')) continue;
      if (method === 'assign' || method === 'defineProperties') copied.push(...rest);
      else write(call, rest[0] && constantText(rest[0]));
    }
    for (const assignment of [...writes.values()].flat()) {
      const target = unwrap(assignment.left);
      if (isAccess(target) && holdsReport(target.expression)) write(assignment, accessedName(target));
    }
  }
  return { copied, written };
}

/** The objects whose keys a loop around the node goes through. */
function enumerated(tracer: Tracer, node: ts.Node): ts.Expression[] {
  const loop = ts.findAncestor(
    node,
    (at) => ts.isForInStatement(at) || ts.isForOfStatement(at) || (ts.isCallExpression(at) && at !== node),
  );
  if (!loop || ts.isForInStatement(loop)) return loop ? [loop.expression] : [];
  return descendants(loop, ts.isCallExpression)
    .filter((call) => /^ObjectConstructor\.(keys|entries)$/.test(standardName(tracer, call) ?? ''))
    .flatMap((call) => call.arguments);
}
