import { ts } from 'ts-morph';
import { Exposure, type Exposed } from '../layers/exposed-types';
import { layerMap } from '../layers/layer-map';
import {
  exportedDeclarations,
  isPort,
  portsOf,
  privateHelpers,
  publicSignatures,
} from '../layers/public-surface';
import { brokerSdks } from '../libraries';
import type { Codebase } from '../project/codebase';
import { namesMatcher } from '../project/globs';
import { violations, type Fault } from '../project/places';
import { enclosingName, propertyName } from '../project/syntax';
import { typedProgram } from '../project/typed-program';
import { count, type Rule } from '../rule';

export const noLeakedTypes: Rule = {
  judge(codebase) {
    const { checker } = typedProgram(codebase);
    const isSdk = namesMatcher(brokerSdks, codebase.config.brokerSdks);
    const helpers = privateHelpers(codebase);
    const faults: Fault[] = [];
    let ports = 0;
    let results = 0;
    const judge = (
      at: ts.Node,
      role: string,
      exposure: Exposure,
      isInternal: (declaration: ts.Declaration) => boolean,
    ): void => {
      const isLeak = ({ packageName, declaration }: Exposed): boolean =>
        packageName === undefined ? !!declaration && isInternal(declaration) : isSdk(packageName);
      const leak = exposure.found.find(isLeak);
      if (leak) faults.push(leakFault(codebase, at, role, leak));
    };
    for (const [file, layer] of layerMap(codebase)) {
      if (codebase.inRoot(file) || file.endsWith('.d.ts')) continue;
      for (const declaration of exportedDeclarations(checker, codebase.sources.parsed(file))) {
        if (isPort(codebase, declaration)) {
          ports++;
          const exposure = new Exposure(codebase, true);
          exposure.written(declaration, []);
          exposure.resolved(checker.getTypeAtLocation(declaration), []);
          judge(declaration, 'the port', exposure, (type) =>
            layer === 'core' ? isAdapterType(codebase, type) : isMarkedInternal(codebase, type),
          );
          continue;
        }
        const implemented = portsOf(codebase, declaration);
        if (
          helpers.has(file) &&
          implemented.length === 0 &&
          !ts.isClassLike(declaration) &&
          !ts.isInterfaceDeclaration(declaration)
        )
          continue;
        for (const signature of publicSignatures(declaration)) {
          results++;
          const exposure = new Exposure(codebase, false);
          exposure.result(signature);
          const name = propertyName(signature.name) ?? '';
          const facesCore =
            layer === 'core' ||
            implemented.some(
              (port) =>
                codebase.inCore(port.getSourceFile().fileName) &&
                checker.getTypeAtLocation(port).getProperty(name),
            );
          judge(signature, 'the return type of', exposure, (type) => {
            if (isMarkedInternal(codebase, type)) return !isMarkedInternal(codebase, declaration);
            // An adapter's own implementation of a core type is how it fulfils a port.
            if (
              !isAdapterType(codebase, type) ||
              (layer !== 'core' && ts.isClassLike(type) && portsOf(codebase, type).length > 0)
            )
              return false;
            return (
              facesCore ||
              (implemented.length > 0 &&
                !ts.isTypeAliasDeclaration(type) &&
                !exportedDeclarations(checker, type.getSourceFile()).includes(type))
            );
          });
        }
      }
    }
    return {
      violations: violations(codebase, faults),
      summary: `${count(ports, 'port or core type', 'ports and core types')} and ${count(results, 'public return type')} examined`,
    };
  },
};

function isAdapterType(codebase: Codebase, declaration: ts.Declaration): boolean {
  return !codebase.inCore(declaration.getSourceFile().fileName);
}

function isMarkedInternal(codebase: Codebase, declaration: ts.Declaration): boolean {
  const { fileName, text } = declaration.getSourceFile();
  const isTagged = /@internal\b/.test(text.slice(declaration.pos, declaration.getStart()));
  return (
    codebase.selected.internalTypes.has(fileName) ||
    (!codebase.inCore(fileName) && (isTagged || codebase.relative(fileName).includes('/internal/')))
  );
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
    fix: `Keep ${name} inside the adapter: return nothing, or a type that the core owns.`,
  };
}
