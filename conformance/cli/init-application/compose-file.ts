import { existsSync } from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { listOf, readDocument, readText, textOf, treeOf, type Tree } from './documents';

/** Stands for a `${VARIABLE}` that only the shell or a private file has. Neither is asked. */
export const UNSET = 'UNSET_VARIABLE';
const EXAMPLES = ['.example', '.sample', '.template', '.dist'];
const VARIABLE = /\$\$|\$(\w+)|\$\{(\w+)(?:(:?[-?+])((?:[^{}]|\{[^{}]*\})*))?\}/g;

export interface Variable {
  readonly value: string;
  /** From an env file that is no example, and so may hold anything. */
  readonly isPrivate?: boolean;
}

export interface ComposeService {
  readonly name: string;
  /** The names by which others reach it. */
  readonly hosts: readonly string[];
  /** As Compose names it, where Compose builds it. */
  readonly image: string;
  readonly isBuilt: boolean;
  /** The last part of its image's name or, where it is built, its own name. */
  readonly product: string;
  readonly command: readonly string[];
  readonly env: Readonly<Record<string, Variable>>;
  readonly ports: readonly { inside: number; published: number }[];
  readonly mounts: readonly { source: string; target: string }[];
  readonly dependsOn: readonly string[];
  /** Keys that it has, and that a config has no place for. */
  readonly unread: readonly string[];
}

type Variables = Readonly<Record<string, string | undefined>>;

const exampleOf = (file: string): string | undefined => EXAMPLES.map((end) => file + end).find(existsSync);
const readEnv = (file?: string): Variables => (file && existsSync(file) ? parseEnv(readText(file)) : {});

/** The variables of an env file's example or, where it has none, its own. */
export function envFile(file: string): Record<string, Variable> {
  const example = EXAMPLES.some((end) => file.endsWith(end)) ? file : exampleOf(file);
  const variables = readEnv(example ?? file);
  const entries = Object.entries(variables);
  return Object.fromEntries(
    entries.map(([name, value = '']) => [
      name,
      { value: interpolate(value, variables), isPrivate: !example },
    ]),
  );
}

function interpolate(text: string, known: Variables): string {
  return text.replace(
    VARIABLE,
    (whole, bare?: string, braced?: string, operator?: string, word: string = '') => {
      if (whole === '$$') return '$';
      const value = known[bare ?? braced ?? ''] ?? '';
      if (operator?.endsWith('+')) return value && interpolate(word, known);
      return value || (operator?.endsWith('-') ? interpolate(word, known) : UNSET);
    },
  );
}

/** The services of a compose file, and of those that it includes. */
export function readCompose(file: string, project?: string, seen: readonly string[] = []): ComposeService[] {
  if (seen.includes(file)) return [];
  const folder = path.dirname(file);
  const known = readEnv(exampleOf(path.join(folder, '.env')));
  const text = (value: unknown): string => interpolate(textOf(value) ?? '', known);
  const { name, include, services } = readDocument(file);
  project ??= (text(name) || path.basename(folder)).toLowerCase().replace(/[^\w-]/g, '');
  const included = listOf(include).flatMap((entry) => listOf(treeOf(entry).path ?? entry));
  const context = { folder, project, text };
  return [
    ...included.flatMap((other) => readCompose(path.resolve(folder, text(other)), project, [...seen, file])),
    ...Object.entries(treeOf(services)).map(([key, service]) => serviceOf(key, treeOf(service), context)),
  ];
}

interface Context {
  readonly folder: string;
  readonly project: string;
  readonly text: (value: unknown) => string;
}

function serviceOf(name: string, service: Tree, context: Context): ComposeService {
  const { folder, project, text } = context;
  const { build, command, depends_on: needs } = service;
  const image = text(service.image).replace(`:${UNSET}`, '');
  const aliases = Object.values(treeOf(service.networks)).flatMap((network) =>
    listOf(treeOf(network).aliases),
  );
  const mounts = listOf(service.volumes).flatMap((volume) => {
    const { source: from, target: to } = treeOf(volume);
    const [source = '', target = ''] = to ? [text(from), text(to)] : text(volume).split(':');
    return /^[./]/.test(source) && target ? [{ source: path.resolve(folder, source), target }] : [];
  });
  return {
    name,
    hosts: [name, service.container_name, service.hostname, ...aliases].map(text).filter(Boolean),
    image: image && !image.includes(UNSET) ? image : `${project}-${name}`,
    isBuilt: !!build,
    product: build || !image ? name : image.replace(/@.*/, '').replace(/.*\/|:[^/]*$/g, ''),
    command: Array.isArray(command) ? command.map(text) : wordsOf(text(command)),
    env: environmentOf(service, context),
    ports: [...listOf(service.ports), ...listOf(service.expose)].flatMap((port) => {
      const { target, published } = treeOf(port);
      const parts = target ? [published, target].map(text) : text(port).split(':');
      const [inside = NaN, outside = NaN] = parts.reverse().map((part) => parseInt(part));
      return inside ? [{ inside, published: outside }] : [];
    }),
    mounts,
    dependsOn: Array.isArray(needs) ? needs.map(text) : Object.keys(treeOf(needs)),
    unread: [
      ...['entrypoint', 'extends', 'secrets', 'configs'].filter((key) => service[key]),
      ...(mounts[0] ? ['volumes'] : []),
    ],
  };
}

function environmentOf({ environment, env_file: files, build }: Tree, { folder, text }: Context) {
  const pairs = Array.isArray(environment)
    ? environment.map((line) => /^([^=]*)(?:=(.*))?$/s.exec(textOf(line) ?? '')?.slice(1) ?? [])
    : Object.entries(treeOf(environment));
  const names = listOf(files).map((entry) => text(treeOf(entry).path ?? entry));
  // With no variables at all, it probably reads a file of its own.
  if (build && pairs.length + names.length === 0)
    names.push(path.join(text(treeOf(build).context ?? build), '.env.example'));
  return Object.fromEntries([
    ...names.flatMap((name) => Object.entries(envFile(path.resolve(folder, name)))),
    ...pairs.map(([name = '', value]) => [name, { value: text(value ?? `\${${name}}`) }] as const),
  ]);
}

const wordsOf = (line: string): string[] =>
  (line.match(/(?:"(?:\\.|[^"\\])*"|'[^']*'|[^\s"'])+/g) ?? []).map((word) =>
    word.replace(
      /"((?:\\.|[^"\\])*)"|'([^']*)'/g,
      (_, double?: string, single?: string) => single ?? double?.replace(/\\(["\\])/g, '$1') ?? '',
    ),
  );
