import type { ts } from 'ts-morph';
import { bindings, implementationOf } from '../binding/bindings';
import type { Value } from '../flow/value';
import { layerMap } from '../layers/layer-map';
import { violations, type Fault } from '../project/places';
import { enclosingName } from '../project/syntax';
import { needs, reportPort } from '../report/declarations';
import type { Rule } from '../rule';

export const singleReporter: Rule = {
  leftOut: needs('reportPort'),

  judge(codebase) {
    const port = reportPort(codebase);
    const { bound, declared, undeclared } = bindings(codebase);
    const found = new Map<ts.Node, Value>();
    for (const value of [...bound, ...declared, ...undeclared()]) {
      if (value.kind === 'function' && !found.has(implementationOf(value)))
        found.set(implementationOf(value), value);
    }
    const describe = (node: ts.Node): string =>
      `${enclosingName(node)} in ${codebase.relative(node.getSourceFile().fileName)}`;
    const all = [...found.keys()].map(describe).sort().join(', ');
    const expected = `exactly one production implementation of ${port.name}, outside the composition root`;
    const faults = [...found].flatMap(([at, { via }]): Fault[] => {
      const file = at.getSourceFile().fileName;
      const isEntryPoint =
        !codebase.config.adapters && !!codebase.config.compositionRoot && !layerMap(codebase).has(file);
      const fault = (problem: string, observed: string, fix: string): Fault[] => [
        { at, via: [...via, at], identity: `${enclosingName(at)} ${problem}`, expected, observed, fix },
      ];
      return [
        ...(found.size > 1
          ? fault(
              'is one of several',
              `there are ${found.size} implementations: ${all}`,
              'Keep one. Move any other into test code.',
            )
          : []),
        ...(codebase.inRoot(file) || isEntryPoint
          ? fault(
              'is in the composition root',
              `the composition root implements the port: ${describe(at)}`,
              'Move the implementation to an adapter.',
            )
          : []),
      ];
    });
    if (found.size === 0) {
      faults.push({
        at: port.declaration.name,
        identity: `${port.name} has no implementation`,
        expected,
        observed: 'no implementation was found in production code',
        fix: 'Implement the port in an adapter, and bind it.',
      });
    }
    return {
      violations: violations(codebase, faults),
      summary: `Of ${codebase.production().size} production files, only ${all} implements ${port.name}`,
    };
  },
};
