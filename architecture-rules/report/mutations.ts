import { ts } from 'ts-morph';
import { standardName } from '../flow/calls';
import type { Tracer } from '../flow/tracer';
import type { Value } from '../flow/value';
import type { Codebase } from '../project/codebase';
import { symbolOf, unionMembers } from '../project/symbols';
import { accessedName, constantText, descendants, isAccess, outermost, unwrap } from '../project/syntax';
import { carriedFields, type CarriedField } from './carried-fields';
import { isReport } from './declarations';

/** Whether an expression is a report: by its type, or as a variable whose object is `supplied` as one or spread into one. */
export function reportTest(
  codebase: Codebase,
  tracer: Tracer,
  supplied: readonly Value[],
): (node: ts.Expression) => boolean {
  const { checker } = tracer;
  const objects = supplied.flatMap((value) => [
    value.node,
    ...carriedFields(tracer, value).flatMap(({ via }) => via.at(-1)?.parent ?? []),
  ]);
  const drafts = new Set(objects.filter(ts.isObjectLiteralExpression).map((node) => outermost(node).parent));
  return (node) => {
    const declaration = symbolOf(checker, unwrap(node))?.valueDeclaration;
    return (
      (!!declaration && drafts.has(declaration)) ||
      unionMembers(checker.getTypeAtLocation(unwrap(node))).some((type) => isReport(codebase, type))
    );
  };
}

/** What is put on an existing report, `this` in its constructor included: objects copied whole, and single fields. */
export function mutations(
  tracer: Tracer,
  files: readonly ts.SourceFile[],
  holdsReport: (node: ts.Expression) => boolean,
): { copied: ts.Expression[]; written: CarriedField[] } {
  const copied: ts.Expression[] = [];
  const written: CarriedField[] = [];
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
