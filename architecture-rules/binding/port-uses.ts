import type { ts } from 'ts-morph';
import { standardName } from '../flow/calls';
import { lastName, type Call } from '../flow/code-index';
import { SupplyFinder, type Supply } from '../flow/supplies';
import { tracerFor, type Tracer } from '../flow/tracer';
import type { Codebase } from '../project/codebase';
import { constantText, isAccess, unwrap } from '../project/syntax';
import { portMethods, reportPort } from '../report/declarations';

/** The places where production code supplies, calls or patches the report port. Each path ends at the port's method. */
export class PortUses {
  /** Undefined where the port is itself a function. */
  readonly method: string | undefined;
  readonly finder: SupplyFinder;
  private readonly tracer: Tracer;
  private readonly signatures: readonly ts.Signature[];
  /** The composition root comes first, so that chains start where the wiring is. */
  private readonly files: ts.SourceFile[];

  constructor(private readonly codebase: Codebase) {
    const [first] = portMethods(codebase);
    this.tracer = tracerFor(codebase);
    this.method = first?.property?.name;
    this.signatures = first?.signatures ?? [];
    this.finder = new SupplyFinder(this.tracer, (type) =>
      type.getCallSignatures().some(this.isPortSignature),
    );
    const rank = ({ fileName }: ts.SourceFile): number => (codebase.inRoot(fileName) ? 0 : 1);
    this.files = this.tracer.program
      .dependents(reportPort(codebase).declaration.getSourceFile())
      .toSorted((a, b) => rank(a) - rank(b));
  }

  supplies(): Supply[] {
    return this.finder.in(this.files);
  }

  calls(): Call[] {
    const { method, tracer } = this;
    return this.files
      .flatMap((file) => tracer.index.of(file).calls)
      .filter((call) => method === undefined || lastName(call.expression) === method)
      .filter((call) => tracer.index.signatures(call).some(this.isPortSignature));
  }

  /** What the port's method is called on. */
  receivers(): Supply[] {
    const { method } = this;
    return this.calls()
      .map((call) => unwrap(call.expression))
      .map((callee) =>
        method !== undefined && isAccess(callee)
          ? { node: callee.expression, path: [method] }
          : { node: callee, path: [] },
      );
  }

  /** What replaces the method of an existing reporter, or of its prototype. */
  patches(): Supply[] {
    const { method, tracer } = this;
    if (method === undefined) return [];
    return this.files.map(tracer.index.of).flatMap(({ writes, calls }) => [
      ...(writes.get(method) ?? [])
        .filter(({ left }) => isAccess(left) && this.isReporter(left.expression))
        .map(({ right }) => ({ node: right, path: [] })),
      ...calls.flatMap((call): Supply[] => {
        const [target, key, value] = call.arguments ?? [];
        const name = lastName(call.expression) ?? '';
        if (
          !target ||
          !/^(assign|setPrototypeOf|set|defineProperty)$/.test(name) ||
          !standardName(tracer, call) ||
          !this.isReporter(target)
        )
          return [];
        if (name === 'set' || name === 'defineProperty')
          return key && value && constantText(key) === method
            ? [{ node: value, path: name === 'set' ? [] : ['value'] }]
            : [];
        const sources = call.arguments
          ?.slice(1)
          .filter((source) => tracer.checker.getTypeAtLocation(source).getProperty(method));
        return (sources ?? []).map((node) => ({ node, path: [method] }));
      }),
    ]);
  }

  /** Its method must name the report: an empty `report()` of something else is assignable to the port too. */
  private isReporter(node: ts.Expression): boolean {
    const { checker } = this.tracer;
    const type = checker.getTypeAtLocation(unwrap(node));
    const property = type.getProperty(this.method ?? '');
    const takesSomething =
      !!property &&
      checker
        .getTypeOfSymbol(property)
        .getCallSignatures()
        .some(({ parameters }) => parameters.length > 0);
    return takesSomething && checker.isTypeAssignableTo(type, reportPort(this.codebase).type);
  }

  /** The parameter tells `Sink<Report>` from other uses of a generic `Sink`. */
  private readonly isPortSignature = (signature: ts.Signature): boolean => {
    const taken = ({ parameters: [first] }: ts.Signature): ts.Type | undefined =>
      first && this.tracer.checker.getTypeOfSymbol(first);
    return this.signatures.some(
      (own) => own.declaration === signature.declaration && taken(own) === taken(signature),
    );
  };
}
