import type { ts } from 'ts-morph';
import type { Codebase } from '../project/codebase';
import { memoizeWeakly } from '../project/memo';
import type { Fault } from '../project/places';
import { namedDeclaration, unionMembers, type Named } from '../project/symbols';
import { typedProgram } from '../project/typed-program';

export interface DeclaredType {
  readonly declaration: Named;
  readonly name: string;
  readonly type: ts.Type;
}

function declaredType(codebase: Codebase, key: 'reportType' | 'reportPort'): DeclaredType {
  const declaration = namedDeclaration(codebase, key, codebase.config[key] ?? '');
  const { checker } = typedProgram(codebase);
  const symbol = checker.getSymbolAtLocation(declaration.name);
  const type = symbol ? checker.getDeclaredTypeOfSymbol(symbol) : checker.getTypeAtLocation(declaration);
  return { declaration, name: declaration.name.text, type };
}

export const reportType = memoizeWeakly((codebase: Codebase) => declaredType(codebase, 'reportType'));
export const reportPort = memoizeWeakly((codebase: Codebase) => declaredType(codebase, 'reportPort'));

/** For a rule's `leftOut`. */
export function needs(
  ...keys: ('reportType' | 'reportPort' | 'compositionRoot')[]
): (codebase: Codebase) => string | undefined {
  return ({ config }) => {
    const missing = keys.find((key) => config[key] === undefined);
    return missing && `the config has no ${missing}`;
  };
}

/** Whether the type is the report, one of its variants, or `Readonly` of either. */
export function isReport(codebase: Codebase, type: ts.Type): boolean {
  const report = reportType(codebase);
  const [wrapped] = type.aliasSymbol?.name === 'Readonly' ? (type.aliasTypeArguments ?? []) : [];
  if (unionMembers(report.type).includes(type)) return true;
  if (wrapped && unionMembers(wrapped).every((one) => isReport(codebase, one))) return true;
  return [type.getSymbol(), type.aliasSymbol].some((symbol) =>
    symbol?.declarations?.includes(report.declaration),
  );
}

export function ownedByCore(codebase: Codebase, { declaration, name }: DeclaredType): Fault[] {
  if (codebase.inCore(declaration.getSourceFile().fileName)) return [];
  return [
    {
      at: declaration.name,
      identity: `${name} is outside the core`,
      expected: `${name} to be declared in the core`,
      observed: 'it is declared outside the core',
      fix: `Move ${name} into the core.`,
    },
  ];
}

export interface PortMethod {
  /** Undefined where the port is itself a function. */
  readonly property?: ts.Symbol;
  readonly signatures: readonly ts.Signature[];
}

export function portMethods(codebase: Codebase): PortMethod[] {
  const { checker } = typedProgram(codebase);
  return unionMembers(reportPort(codebase).type)
    .flatMap((type): PortMethod[] => [
      { signatures: type.getCallSignatures() },
      ...type.getProperties().map((property) => ({
        property,
        signatures: checker.getTypeOfSymbol(property).getNonNullableType().getCallSignatures(),
      })),
    ])
    .filter(({ signatures }) => signatures.length > 0);
}
