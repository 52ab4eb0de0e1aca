import { SupplyFinder, type Supply } from '../flow/supplies';
import { tracerFor } from '../flow/tracer';
import { violations, type Fault } from '../project/places';
import { unionMembers } from '../project/symbols';
import { enclosingName } from '../project/syntax';
import { carriedFields, type CarriedField } from '../report/carried-fields';
import { isReport, needs, reportType } from '../report/declarations';
import { mutations, reportTest } from '../report/mutations';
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
    const direct = finder.in(files);
    const { copied, written } = mutations(
      tracer,
      files,
      reportTest(
        codebase,
        tracer,
        direct.flatMap((supply) => finder.values(supply)),
      ),
    );
    const supplies = [...direct, ...copied.map((node): Supply => ({ node, path: [] }))];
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
