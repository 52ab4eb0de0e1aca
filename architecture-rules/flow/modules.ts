import { ts } from 'ts-morph';
import { once } from '../project/memo';
import { unwrap } from '../project/syntax';
import { invoke } from './calls';
import { lastName } from './code-index';
import { member } from './members';
import type { Tracer } from './tracer';
import { isPresent, type Value } from './value';

type Test = (value: Value) => boolean;

/** NestJS modules, which decide whether an optional injection finds its provider. */
export class Modules {
  constructor(private readonly tracer: Tracer) {}

  /** Whether, on every path, each module that holds the consumer can see an entry for the token. */
  alwaysOffer(consumer: ts.Node, isToken: Test): boolean {
    const isConsumer = (entry: Value): boolean =>
      [entry, ...this.part(entry, 'useClass')].some(({ node }) => node === consumer);
    const homes = this.all().filter((module) =>
      [...this.entries(module, 'providers'), ...this.entries(module, 'controllers')].some(isConsumer),
    );
    const isImported = ({ node }: Value, by: Test): boolean =>
      this.all().some((other) => this.always(other, 'imports', (one) => this.isModule(one, node) && by(one)));
    const isShared = (module: Value): boolean => this.isGlobal(module) && this.exports(module, isToken, []);
    const sees = (module: Value): boolean => this.sees(module, isToken, []);
    if (this.all().some((module) => isImported(module, isShared))) return true;
    return homes.length > 0 ? homes.every(sees) : this.all().some(sees);
  }

  private sees(module: Value, isToken: Test, path: readonly ts.Node[]): boolean {
    return (
      this.always(module, 'providers', isToken) ||
      this.always(module, 'imports', (other) => this.exports(other, isToken, [...path, module.node]))
    );
  }

  private exports(module: Value, isToken: Test, path: readonly ts.Node[]): boolean {
    if (path.includes(module.node)) return false;
    const passesOn = ({ node }: Value): boolean =>
      this.always(
        module,
        'imports',
        (other) => this.isModule(other, node) && this.exports(other, isToken, [...path, module.node]),
      );
    return this.always(module, 'exports', (one) =>
      isToken(one) ? this.sees(module, isToken, path) : passesOn(one),
    );
  }

  private always(module: Value, key: string, test: Test): boolean {
    return this.metadata(module).some((data) => this.holds(member(this.tracer, data, key, data.node), test));
  }

  /** Whether each of the alternatives passes the test, or is a list with an entry that always does. */
  private holds(alternatives: readonly Value[], test: Test, depth = 0): boolean {
    const { tracer } = this;
    const isSure = (entry: ts.Expression): boolean => {
      const node = unwrap(ts.isSpreadElement(entry) ? entry.expression : entry);
      if (ts.isBinaryExpression(node) && node.operatorToken.getText() === '&&') return false;
      const [lazy] =
        ts.isCallExpression(node) && lastName(node.expression) === 'forwardRef' ? node.arguments : [];
      const values = lazy
        ? tracer.values(lazy).flatMap((thunk) => invoke(tracer, thunk))
        : tracer.values(node);
      return this.holds(values, test, depth + 1);
    };
    const passes = (value: Value): boolean => {
      if (value.kind !== 'list') return test(value);
      const { node } = value;
      if (ts.isArrayLiteralExpression(node))
        return [...node.elements, ...this.alwaysPushed(node)].some(isSure);
      // Any filter but `Boolean` may drop the entry.
      if (!ts.isCallExpression(node) || !ts.isPropertyAccessExpression(node.expression)) return false;
      return node.arguments[0]?.getText() === 'Boolean' && isSure(node.expression.expression);
    };
    return depth < 10 && alternatives.length > 0 && alternatives.every(passes);
  }

  /** What the block that declares the list pushes onto it, outside any branch. */
  private alwaysPushed({ parent }: ts.ArrayLiteralExpression): ts.Expression[] {
    if (!ts.isVariableDeclaration(parent) || !ts.isIdentifier(parent.name)) return [];
    const block = parent.parent.parent.parent;
    return this.tracer.index
      .pushes(parent.name)
      .filter(({ parent: call }) => ts.isExpressionStatement(call.parent) && call.parent.parent === block);
  }

  /** A dynamic module, `{ module, providers }`, adds to what its class declares. */
  private metadata(module: Value): Value[] {
    if (module.kind === 'object')
      return [module, ...this.part(module, 'module').flatMap((one) => this.metadata(one))];
    const [argument] = (module.kind === 'class' && decorator(module.node, 'Module')?.arguments) || [];
    return argument ? this.tracer.values(argument) : [];
  }

  private isModule(module: Value, node: ts.Node): boolean {
    return [module, ...this.part(module, 'module')].some((one) => one.node === node);
  }

  private isGlobal(module: Value): boolean {
    return (
      this.part(module, 'global').some(({ node }) => node.kind === ts.SyntaxKind.TrueKeyword) ||
      [module, ...this.part(module, 'module')].some(
        (one) => one.kind === 'class' && decorator(one.node, 'Global'),
      )
    );
  }

  private entries(module: Value, key: string): Value[] {
    return this.metadata(module)
      .flatMap((data) => this.part(data, key))
      .flatMap((list) => member(this.tracer, list, undefined, list.node));
  }

  private part(owner: Value, name: string): Value[] {
    return owner.kind === 'object' ? member(this.tracer, owner, name, owner.node).filter(isPresent) : [];
  }

  private readonly all = once((): Value[] => {
    const classes = this.tracer.program.files
      .filter(({ text }) => text.includes('@Module'))
      .flatMap((file) => this.tracer.index.of(file).classes)
      .map((node): Value => ({ kind: 'class', node, scope: undefined, via: [] }));
    const imported = classes.flatMap((module) => this.entries(module, 'imports'));
    return [...classes, ...imported.filter(({ kind }) => kind === 'object')];
  });
}

export function decorator(node: ts.HasDecorators, name: string): ts.CallExpression | undefined {
  return decoratorsOf(node).find((call) => lastName(call.expression) === name);
}

export function decoratorsOf(node: ts.HasDecorators): ts.CallExpression[] {
  return (ts.getDecorators(node) ?? []).map(({ expression }) => expression).filter(ts.isCallExpression);
}
