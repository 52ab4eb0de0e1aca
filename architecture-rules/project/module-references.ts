import { ts } from 'ts-morph';
import { localDeclaration } from './compiler';
import { memoizeWeakly } from './memo';
import { accessedName, constantText, isAccess, isConstant, unwrap, walk } from './syntax';

export interface ModuleReference {
  /** Undefined when it is computed at run time. */
  readonly specifier: string | undefined;
  /** How the module is reached, as in "a type-only import". */
  readonly route: string;
  readonly position: number;
  readonly node?: ts.Node;
}

const testLoaders = new Set(['mock', 'doMock', 'requireActual', 'requireMock', 'importActual', 'importMock']);

/** Every place where the file names another module. */
export function moduleReferences(file: ts.SourceFile): ModuleReference[] {
  const references: ModuleReference[] = [
    ...file.referencedFiles.map(({ fileName, pos }) => directive(fileName.replace(/^(?![./])/, './'), pos)),
    ...file.typeReferenceDirectives.map(({ fileName, pos }) => directive(fileName, pos)),
  ];
  const add = (route: string, node: ts.Expression | undefined): void => {
    for (const branch of node ? branches(node) : []) {
      references.push({
        specifier: constantText(branch),
        route,
        position: branch.getStart(file),
        node: branch,
      });
    }
  };
  const isScript = /\.[cm]?jsx?$/.test(file.fileName);
  const visit = (node: ts.Node): void => {
    if (ts.isImportDeclaration(node) || ts.isJSDocImportTag(node))
      add(importRoute(node), node.moduleSpecifier);
    else if (ts.isExportDeclaration(node)) add('a re-export', node.moduleSpecifier);
    else if (ts.isExternalModuleReference(node)) add('import = require', node.expression);
    else if (ts.isCallExpression(node)) {
      const route = loaderRoute(node.expression);
      if (route) add(route, node.arguments[0]);
    } else if (ts.isImportTypeNode(node) && ts.isLiteralTypeNode(node.argument)) {
      add('an import type', node.argument.literal);
    } else if (ts.isModuleDeclaration(node) && ts.isStringLiteral(node.name) && ts.isExternalModule(file)) {
      add('a module augmentation', node.name);
    }
    if (isScript) for (const comment of (node as { jsDoc?: ts.JSDoc[] }).jsDoc ?? []) walk(comment, visit);
  };
  walk(file, visit);
  return references;
}

function directive(specifier: string, position: number): ModuleReference {
  return { specifier, route: 'a reference directive', position };
}

function importRoute({ importClause }: ts.ImportDeclaration | ts.JSDocImportTag): string {
  if (!importClause) return 'a side-effect import';
  return importClause.phaseModifier === ts.SyntaxKind.TypeKeyword ? 'a type-only import' : 'an import';
}

function branches(expression: ts.Expression): ts.Expression[] {
  const node = unwrap(expression);
  return ts.isConditionalExpression(node) ? [node.whenTrue, node.whenFalse].flatMap(branches) : [node];
}

function loaderRoute(expression: ts.Expression): string | undefined {
  if (expression.kind === ts.SyntaxKind.ImportKeyword) return 'a dynamic import';
  // The text test keeps files that cannot hold a loader from being bound.
  if (!mentionsLoader(expression.getSourceFile())) return undefined;
  const callee = unwrap(expression);
  if (isRequire(callee)) return 'require';
  if (!isAccess(callee)) return undefined;
  const name = accessedName(callee) ?? '';
  const owner = unwrap(callee.expression);
  if (name === 'resolve' && (isRequire(owner) || ts.isMetaProperty(owner))) return 'a resolve call';
  return testLoaders.has(name) && ts.isIdentifier(owner) && ['jest', 'vi'].includes(owner.text)
    ? `${owner.text}.${name}`
    : undefined;
}

const mentionsLoader = memoizeWeakly((file: ts.SourceFile) =>
  /require|jest|\bvi\b|\bmeta\b|\\u/i.test(file.text),
);

/** The global `require`, `module.require`, what `createRequire` returns, or a constant that holds one. */
export function isRequire(expression: ts.Expression, depth = 0): boolean {
  const node = unwrap(expression);
  if (ts.isCallExpression(node)) return /\bcreateRequire$/.test(node.expression.getText());
  if (ts.isPropertyAccessExpression(node)) {
    const owner = unwrap(node.expression);
    return (
      node.name.text === 'require' &&
      ts.isIdentifier(owner) &&
      owner.text === 'module' &&
      !localDeclaration(owner)
    );
  }
  if (!ts.isIdentifier(node) || depth > 10) return false;
  const declaration = localDeclaration(node);
  if (!declaration) return node.text === 'require';
  return isConstant(declaration) && isRequire(declaration.initializer, depth + 1);
}
