import { ts } from 'ts-morph';
import { valueParameters } from '../flow/declarations';
import { member } from '../flow/members';
import { tracerFor } from '../flow/tracer';
import type { Value, ValueOf } from '../flow/value';
import { isPublic } from '../layers/type-parts';
import type { Codebase } from '../project/codebase';
import { hasModifier } from '../project/compiler';
import { propertyName, walk } from '../project/syntax';
import { portMethods } from '../report/declarations';

/** The handlers of classes and objects that have the port's method, for the report, whether or not they say so. */
export function lookAlikes(codebase: Codebase): ValueOf<'function'>[] {
  const tracer = tracerFor(codebase);
  const { checker, index, program } = tracer;
  const [port] = portMethods(codebase);
  const method = port?.property?.name;
  const taken = port?.signatures[0]?.parameters[0];
  if (method === undefined || !taken) return [];
  const report = checker.getTypeOfSymbol(taken);

  const ownersOf = (node: ts.ClassElement | ts.ObjectLiteralElement): Value[] => {
    const { parent } = node;
    const place = { scope: undefined, via: [] };
    if (ts.isObjectLiteralExpression(parent)) return [{ kind: 'object', node: parent, ...place }];
    if (!ts.isClassLike(parent) || !isPublic(node)) return [];
    if (hasModifier(node, ts.ModifierFlags.Static)) return [{ kind: 'class', node: parent, ...place }];
    return index
      .heirs(parent)
      .filter((heir) => !hasModifier(heir, ts.ModifierFlags.Abstract) && index.heirs(heir).length === 1)
      .map((heir) => ({ kind: 'instance', node: heir, ...place }));
  };
  // A method that takes anything, nothing or a mere id fits the port too, and says nothing of reports.
  const takesReport = ({ node }: ValueOf<'function'>): boolean => {
    const [first] = valueParameters(node);
    const type = first && checker.getTypeAtLocation(first).getNonNullableType();
    return (
      !!type &&
      !(type.flags & ts.TypeFlags.Any) &&
      type.getProperties().length * 2 > report.getProperties().length &&
      checker.isTypeAssignableTo(report, type)
    );
  };

  const owners: Value[] = [];
  for (const file of program.files.filter(({ text }) => text.includes(method))) {
    walk(file, (node) => {
      if ((ts.isClassElement(node) || ts.isObjectLiteralElement(node)) && propertyName(node.name) === method)
        owners.push(...ownersOf(node));
    });
  }
  return owners
    .flatMap((owner) => member(tracer, owner, method, owner.node))
    .filter((value) => value.kind === 'function')
    .filter(takesReport);
}
