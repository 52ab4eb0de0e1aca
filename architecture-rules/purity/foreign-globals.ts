import { ts } from 'ts-morph';
import type { Codebase } from '../project/codebase';

/** A file that has an import or export statement declares nothing globally, except in a `declare global` block. */
const plainModule = /^(import|export)\s/m;

/** The global names that project files outside the core declare: a way into the core that needs no import. */
export function foreignGlobals(codebase: Codebase): Map<string, string> {
  const names = new Map<string, string>();
  const own = new Set<string>();
  for (const file of codebase.listed.filter((name) => /\.[cm]?tsx?$/.test(name))) {
    const text = codebase.sources.text(file);
    if (codebase.isTest(file) || (plainModule.test(text) && !/\bdeclare\s+global\b/.test(text))) continue;
    for (const name of globalStatements(codebase.sources.parsed(file)).flatMap(declaredNames)) {
      // Adding to a standard type, such as `interface Array`, does not make that type foreign.
      if (codebase.inCore(file) || name in globalThis || name === 'NodeJS') own.add(name);
      else names.set(name, `the global ${name}, which ${codebase.relative(file)} declares outside the core`);
    }
  }
  for (const name of own) names.delete(name);
  return names;
}

function globalStatements(file: ts.SourceFile): readonly ts.Statement[] {
  if (!ts.isExternalModule(file)) return file.statements;
  return file.statements
    .filter(ts.isModuleDeclaration)
    .filter(({ flags }) => flags & ts.NodeFlags.GlobalAugmentation)
    .flatMap(({ body }) => (body && ts.isModuleBlock(body) ? body.statements : []));
}

function declaredNames(statement: ts.Statement): string[] {
  const declarations: readonly (ts.Node & { name?: ts.Node })[] = ts.isVariableStatement(statement)
    ? statement.declarationList.declarations
    : [statement];
  return declarations.flatMap(({ name }) => (name && ts.isIdentifier(name) ? name.text : []));
}
