import { ts } from 'ts-morph';
import { localDeclaration } from '../project/compiler';
import { isAccess, unwrap } from '../project/syntax';

const inertGlobals = /^(structuredClone|set(Timeout|Interval|Immediate)|queueMicrotask|Buffer)$/;
const inertModules =
  /^(node:)?(util|assert|crypto|path)(\/|$)|^(lodash|underscore|ramda|remeda|es-toolkit)\b/;

/** Like the standard library, these compute a value or run a callback, and write nowhere. */
export function isInert(callee: ts.Expression): boolean {
  const node = unwrap(callee);
  if (isAccess(node)) return isInert(node.expression);
  if (!ts.isIdentifier(node)) return false;
  const declaration = localDeclaration(node);
  if (!declaration) return inertGlobals.test(node.text);
  const from = ts.findAncestor(declaration, ts.isImportDeclaration)?.moduleSpecifier;
  return !!from && ts.isStringLiteral(from) && inertModules.test(from.text);
}
