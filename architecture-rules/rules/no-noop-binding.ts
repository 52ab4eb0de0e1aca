import type { ts } from 'ts-morph';
import { bindings, implementationOf } from '../binding/bindings';
import { usesReport } from '../binding/effects';
import { tracerFor } from '../flow/tracer';
import type { Value } from '../flow/value';
import { violations, type Fault } from '../project/places';
import { enclosingName } from '../project/syntax';
import { needs, reportPort } from '../report/declarations';
import { count, type Rule } from '../rule';

export const noNoopBinding: Rule = {
  leftOut: needs('reportPort'),

  judge(codebase) {
    const tracer = tracerFor(codebase);
    const port = reportPort(codebase);
    const { places, bound, omitted } = bindings(codebase);
    const expected = `every production value of ${port.name} to be an implementation that uses the report`;
    const fault = ({ via, node }: Value, at: ts.Node, observed: string, fix: string): Fault => ({
      at,
      via: [...via, node],
      identity: observed.startsWith(enclosingName(at)) ? observed : `${enclosingName(at)}: ${observed}`,
      expected,
      observed,
      fix,
    });
    const faults = bound.flatMap((value) => {
      if (value.kind === 'function') {
        if (usesReport(tracer, value)) return [];
        const at = implementationOf(value);
        return fault(
          value,
          at,
          `${enclosingName(at)} does nothing with the report`,
          'Bind the real reporter, with a real logger. Keep no-ops in tests.',
        );
      }
      const why =
        value.kind === 'opaque' ? value.why : "it is only a cast, of a value that lacks the port's method";
      return fault(
        value,
        value.node,
        `the binding cannot be followed: ${why}`,
        'Construct the reporter in plain code, or in a provider, and pass it with no cast.',
      );
    });
    faults.push(
      ...omitted.map((value) =>
        fault(
          value,
          value.node,
          'no reporter is supplied here, so reports are dropped',
          'Make the port a required dependency.',
        ),
      ),
    );
    if (bound.length === 0) {
      const observed = 'the binding cannot be followed: no production code supplies a value as the port';
      faults.push({
        at: port.declaration.name,
        identity: `${port.name} is never bound`,
        expected,
        observed,
        fix: 'Pass the reporter to the relay in the composition root, and include that code in the tsconfig.',
      });
    }
    return {
      violations: violations(codebase, faults),
      summary: `${count(places, 'place')} where ${port.name} is supplied or called, each followed to its implementation`,
    };
  },
};
