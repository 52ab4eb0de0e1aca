import { ts } from 'ts-morph';
import { once } from '../project/memo';
import { isNullish, symbolOf, unionMembers } from '../project/symbols';
import { constantText, isImplemented } from '../project/syntax';
import { argumentsOf, invoke } from './calls';
import { lastName } from './code-index';
import { symbolValues } from './declarations';
import { member } from './members';
import { decorator, decoratorsOf, Modules } from './modules';
import type { Tracer } from './tracer';
import {
  absent,
  isPresent,
  opaque,
  through,
  type Arguments,
  type Scope,
  type Value,
  type ValueOf,
} from './value';

type Provider = ValueOf<'object'>;

/** NestJS-style injection: `{ provide, useClass | useValue | useFactory | useExisting }`, `@Inject` and `inject`. */
export class Injector {
  private readonly modules: Modules;

  constructor(private readonly tracer: Tracer) {
    this.modules = new Modules(tracer);
  }

  /** What the container passes for a constructor parameter, a factory parameter or a decorated property. */
  supplying(
    target: ts.ParameterDeclaration | ts.PropertyDeclaration,
    position = 0,
    hasCallers = false,
  ): Value[] {
    const { tracer } = this;
    const named = decoratorsOf(target).find((call) => /^inject$/i.test(lastName(call.expression) ?? ''));
    if (ts.isParameter(target) && !ts.isConstructorDeclaration(target.parent)) {
      return this.providers()
        .filter((provider) => this.part(provider, 'useFactory').some(({ node }) => node === target.parent))
        .flatMap((provider) => through([provider.node], this.injectedArguments(provider)(position) ?? []));
    }
    const isManaged =
      ts.isParameter(target) &&
      ts.isClassLike(target.parent.parent) &&
      decoratorsOf(target.parent.parent).length > 0;
    if (!named && !isManaged) return [];
    const [argument] = named?.arguments ?? [];
    const typeName = target.type && (ts.isUnionTypeNode(target.type) ? target.type.types[0] : target.type);
    const byType =
      typeName && ts.isTypeReferenceNode(typeName) ? symbolOf(tracer.checker, typeName.typeName) : undefined;
    const tokens = argument ? tracer.values(argument) : symbolValues(tracer, byType, target, undefined);
    const provided = through([target], this.provided(tokens));
    const consumer = ts.isParameter(target) ? target.parent.parent : target.parent;
    if (decorator(target, 'Optional') && (provided.length > 0 || !hasCallers))
      return [...provided, ...this.mayLack(consumer, tokens, target)];
    if (provided.length > 0 || hasCallers) return provided;
    return opaque(target, 'no provider for its injection token was found');
  }

  /** An optional injection gives `undefined`, whatever its type says, unless a provider is registered on every path. */
  private mayLack(consumer: ts.Node, tokens: readonly Value[], target: ts.Node): Value[] {
    const wanted = tokens.map((token) => this.identity(token));
    const isToken = (entry: Value): boolean =>
      (entry.kind === 'object' ? this.part(entry, 'provide') : [entry]).some((one) =>
        wanted.includes(this.identity(one)),
      );
    if (this.modules.alwaysOffer(consumer, isToken)) return [];
    const isTyped = unionMembers(this.tracer.checker.getTypeAtLocation(target)).some(isNullish);
    return absent(target).map((value) => ({ ...value, despiteType: !isTyped }));
  }

  /** What `container.get(token)` gives. */
  lookUp(token: ts.Expression | undefined): Value[] {
    return token ? this.provided(this.tracer.values(token)) : [];
  }

  /** The tokens for which some provider supplies a value that passes the test. */
  tokensOf(isWanted: (value: Value) => boolean): Value[] {
    return this.providers()
      .filter((provider) => this.supplied(provider).some(isWanted))
      .flatMap((provider) => this.part(provider, 'provide'));
  }

  /** What the providers of the tokens supply. A concrete class with no provider object provides itself. */
  provided(tokens: readonly Value[]): Value[] {
    return tokens.flatMap((token) => {
      // `forwardRef(() => Token)`
      const [lazy] =
        ts.isCallExpression(token.node) && lastName(token.node.expression) === 'forwardRef'
          ? token.node.arguments
          : [];
      if (lazy) return this.provided(this.tracer.values(lazy).flatMap((thunk) => invoke(this.tracer, thunk)));
      const providers = this.providers().filter((provider) =>
        this.part(provider, 'provide').some((offered) => this.identity(offered) === this.identity(token)),
      );
      if (providers.length > 0) return providers.flatMap((provider) => this.supplied(provider));
      const isConcrete =
        token.kind === 'class' && !(ts.getCombinedModifierFlags(token.node) & ts.ModifierFlags.Abstract);
      return isConcrete ? invoke(this.tracer, token) : [];
    });
  }

  private supplied(provider: Provider): Value[] {
    const { tracer } = this;
    const [anchor = provider.node] = provider.node.properties;
    return tracer.guarded(anchor, provider.scope, () => {
      const values = [
        ...this.part(provider, 'useValue'),
        ...this.part(provider, 'useClass').flatMap((type) => invoke(tracer, type)),
        ...this.part(provider, 'useFactory').flatMap((factory) =>
          invoke(tracer, factory, this.injectedArguments(provider)),
        ),
        ...this.provided(this.part(provider, 'useExisting')),
      ];
      return through(
        [provider.node],
        values.length > 0 ? values : opaque(provider.node, 'its provider supplies nothing that can be found'),
      );
    });
  }

  private injectedArguments(provider: Provider): Arguments {
    return (position) => {
      const entries = this.part(provider, 'inject').flatMap((list) =>
        member(this.tracer, list, String(position), provider.node),
      );
      const tokens = entries.flatMap((token) =>
        token.kind === 'object' ? this.part(token, 'token') : token,
      );
      const provided = this.provided(tokens);
      const optional = entries.find(
        (entry) =>
          entry.kind === 'object' &&
          this.part(entry, 'optional').some(({ node }) => node.kind !== ts.SyntaxKind.FalseKeyword),
      );
      if (optional) return [...provided, ...this.mayLack(provider.node, tokens, optional.node)];
      return provided.length > 0
        ? provided
        : opaque(provider.node, 'no provider for its injection token was found');
    };
  }

  private part(provider: Provider, name: string): Value[] {
    return member(this.tracer, provider, name, provider.node).filter(isPresent);
  }

  /** Equal strings are one token, as are equal `Symbol.for` keys. Anything else is known by where it is made. */
  private identity({ node }: Value): unknown {
    const type = this.tracer.checker.getTypeAtLocation(node);
    if (type.isStringLiteral()) return type.value;
    const [key] =
      ts.isCallExpression(node) && node.expression.getText() === 'Symbol.for' ? node.arguments : [];
    if (key) return `Symbol.for ${constantText(key) ?? key.getText()}`;
    return ts.isIdentifier(node) || ts.isPropertyAccessExpression(node) ? node.getText() : node;
  }

  /** A provider that a helper function builds counts once for each call, so that tokens and classes stay paired. */
  private readonly providers = once((): Provider[] =>
    this.tracer.index.providers().flatMap((node) => {
      const helper = ts.findAncestor(node, isImplemented);
      const calls = helper && helper.parameters.length > 0 ? this.tracer.index.callers(helper) : [];
      const scopes: Scope[] = helper
        ? calls.map((call) => ({
            owner: helper,
            args: argumentsOf(this.tracer, call, undefined),
            outer: undefined,
          }))
        : [];
      return (scopes.length > 0 ? scopes : [undefined]).map((scope): Provider => ({
        kind: 'object',
        node,
        scope,
        via: [],
      }));
    }),
  );
}
