import { ts } from 'ts-morph';
import { allowedSources } from '../project/allowed-sources';
import type { Codebase } from '../project/codebase';
import { memoize } from '../project/memo';
import { exportedDeclarations } from '../project/symbols';
import { typedProgram } from '../project/typed-program';
import { LeakSearch } from './exposed-types';
import { portsOf } from './public-surface';
import { TypeParts } from './type-parts';

/** Where a type is exposed. That decides which of the project's own types count as internal. */
export type Audience =
  | 'core port'
  | 'other port'
  | 'core result'
  | 'port result'
  | 'implementation result'
  | 'internal result'
  | 'other result';

export function searches(
  codebase: Codebase,
  isSdk: (name: string) => boolean,
): (audience: Audience, chosen?: ReadonlySet<ts.Declaration>) => LeakSearch {
  const { checker } = typedProgram(codebase);
  const isMarked = (type: ts.Declaration): boolean => isMarkedInternal(codebase, type);
  const isAdapters = (type: ts.Declaration): boolean => isAdapterType(codebase, type);
  // An adapter's own implementation of a core type is how it fulfils a port.
  const isDetail = (type: ts.Declaration): boolean =>
    isAdapters(type) && !(ts.isClassLike(type) && portsOf(codebase, type).length > 0);
  const isUnexported = (type: ts.Declaration): boolean =>
    !ts.isTypeAliasDeclaration(type) && !exportedDeclarations(checker, type.getSourceFile()).includes(type);
  const isInternal: Record<Audience, (type: ts.Declaration) => boolean> = {
    'core port': isAdapters,
    'other port': isMarked,
    'core result': (type) => isMarked(type) || isAdapters(type),
    'port result': (type) => isMarked(type) || isDetail(type),
    'implementation result': (type) => isMarked(type) || (isDetail(type) && isUnexported(type)),
    'internal result': () => false,
    'other result': isMarked,
  };
  const [ofPorts, ofResults] = [new TypeParts(codebase, true), new TypeParts(codebase, false)];
  const search = (audience: Audience, chosen?: ReadonlySet<ts.Declaration>): LeakSearch =>
    new LeakSearch(audience.endsWith('port') ? ofPorts : ofResults, ({ packageName, declaration }) => {
      if (packageName !== undefined) return isSdk(packageName);
      return (
        !!declaration &&
        isInternal[chosen?.has(declaration) ? 'implementation result' : audience](declaration)
      );
    });
  const shared = memoize((audience: Audience) => search(audience));
  return (audience, chosen) => (chosen?.size ? search(audience, chosen) : shared(audience));
}

/** Who gets the result of a member of an exported declaration, which implements `ports`. */
export function audienceOf(
  codebase: Codebase,
  declaration: ts.Declaration,
  ports: readonly ts.Declaration[],
  member: string,
): Audience {
  const { checker } = typedProgram(codebase);
  if (!isAdapterType(codebase, declaration)) return 'core result';
  if (
    ports.some(
      (port) => !isAdapterType(codebase, port) && checker.getTypeAtLocation(port).getProperty(member),
    )
  )
    return 'port result';
  if (isMarkedInternal(codebase, declaration)) return 'internal result';
  return ports.length > 0 ? 'implementation result' : 'other result';
}

function isAdapterType(codebase: Codebase, declaration: ts.Declaration): boolean {
  const { fileName } = declaration.getSourceFile();
  return !codebase.inCore(fileName) && !allowedSources(codebase).has(fileName);
}

export function isMarkedInternal(
  codebase: Codebase,
  declaration: ts.Node,
  end = declaration.getStart(),
): boolean {
  const { fileName, text } = declaration.getSourceFile();
  if (codebase.selected.internalTypes.has(fileName)) return true;
  const { pos } = ts.isVariableDeclaration(declaration) ? declaration.parent : declaration;
  return (
    !codebase.inCore(fileName) &&
    (/@internal\b/.test(text.slice(pos, end)) || codebase.relative(fileName).includes('/internal/'))
  );
}
