import { ts } from 'ts-morph';
import { audienceOf, isMarkedInternal, searches } from '../layers/audiences';
import { heldParts, resultParts, type Exposed } from '../layers/exposed-types';
import { layerMap } from '../layers/layer-map';
import { isPort, portsOf, privateHelpers, publicOutlets, type Outlet } from '../layers/public-surface';
import { chosenTypes } from '../layers/type-arguments';
import { brokerSdks } from '../libraries';
import type { Codebase } from '../project/codebase';
import { namesMatcher } from '../project/globs';
import { memoize } from '../project/memo';
import { violations, type Fault } from '../project/places';
import { exportedDeclarations, lineage, packageOfDeclaration } from '../project/symbols';
import { enclosingName, propertyName } from '../project/syntax';
import { typedProgram } from '../project/typed-program';
import { count, type Rule } from '../rule';

export const noLeakedTypes: Rule = {
  judge(codebase) {
    const { checker, isOwn, typedFrom } = typedProgram(codebase);
    const isSdk = memoize(namesMatcher(brokerSdks, codebase.config.brokerSdks));
    const searchFor = searches(codebase, isSdk);
    const untyped = untypedPackages(codebase).filter((name) => isSdk(name));
    // Inferring a return type checks the function's body, so it is done only where a leak could come from.
    const mayLeak = typedFrom(isSdk, (file) => isMarkedInternal(codebase, file, file.end));
    const helpers = privateHelpers(codebase);
    const faults: Fault[] = [];
    let ports = 0;
    let results = 0;
    for (const [file, layer] of layerMap(codebase)) {
      if (codebase.inRoot(file) || file.endsWith('.d.ts')) continue;
      for (const declaration of exportedDeclarations(checker, codebase.sources.parsed(file))) {
        if (isPort(codebase, declaration)) {
          ports++;
          const roots = [{ inner: declaration }, { inner: checker.getTypeAtLocation(declaration) }];
          const leak = searchFor(layer === 'core' ? 'core port' : 'other port').from(roots);
          if (leak) faults.push(leakFault(codebase, declaration, 'the port', leak));
          continue;
        }
        const implemented = portsOf(codebase, declaration);
        const isType = ts.isClassLike(declaration) || ts.isInterfaceDeclaration(declaration);
        if (helpers.has(file) && !isType) continue;
        const bases = [...lineage(checker, declaration)].filter(
          (base) => base === declaration || ts.isClassLike(base),
        );
        const partsOf = (outlet: Outlet) =>
          ts.isFunctionLike(outlet) ? resultParts(codebase, outlet) : heldParts(codebase, outlet);
        for (const outlet of bases.filter(isOwn).flatMap(publicOutlets)) {
          results++;
          const name = ts.isExportAssignment(outlet) ? '' : (propertyName(outlet.name) ?? '');
          const audience = audienceOf(codebase, declaration, implemented, name);
          if (audience === 'other result' && !mayLeak(file)) continue;
          const chosen =
            audience === 'port result' ? chosenTypes(codebase, declaration, implemented, name) : undefined;
          const leak = searchFor(audience, chosen).from(partsOf(outlet));
          if (leak) faults.push(leakFault(codebase, outlet, 'the return type of', leak));
        }
        const inherited = bases
          .filter((base) => !isOwn(base) && isSdk(packageOfDeclaration(base) ?? ''))
          .flatMap(publicOutlets);
        const leak = searchFor('internal result').from(inherited.flatMap(partsOf));
        if (leak)
          faults.push(leakFault(codebase, declaration, 'a member inherited by', { ...leak, via: [] }));
      }
    }
    return {
      violations: violations(codebase, faults),
      summary: `${count(ports, 'port or core type', 'ports and core types')} and ${count(results, 'public return type')} examined`,
      unseen:
        untyped.length > 0
          ? `types inferred from ${untyped.join(', ')}, whose declarations are not installed`
          : undefined,
    };
  },
};

function untypedPackages(codebase: Codebase): string[] {
  const names = [...codebase.production()]
    .flatMap(codebase.sources.imports)
    .flatMap(({ target }) => (target.kind === 'package' && !target.file?.endsWith('ts') ? target.name : []));
  return [...new Set(names)].sort();
}

function leakFault(
  codebase: Codebase,
  at: ts.Node,
  role: string,
  { name, via, packageName, declaration }: Exposed,
): Fault {
  const origin = declaration
    ? `which is internal to ${codebase.relative(declaration.getSourceFile().fileName)}`
    : `from the broker SDK ${packageName ?? ''}`;
  const identity = `${role} ${enclosingName(at)} exposes ${name}`;
  return {
    at,
    via: [at, ...via, ...(declaration ? [declaration] : [])],
    identity,
    expected: 'no broker SDK or adapter-internal type in a port or a public return type',
    observed: `${identity}, ${origin}`,
    fix: `Keep ${name} inside the adapter: make it private, or hand out a type that the core owns.`,
  };
}
