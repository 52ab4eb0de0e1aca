import { existsSync } from 'node:fs';
import path from 'node:path';
import type { HttpAppend } from '../../checks/black-box/config/black-box-config';
import { findFiles, listOf, readDocument, readText, textOf, treeOf, type Tree } from './documents';
import { exampleBody, exampleValue, type Resolve } from './example-body';

const PLACES = [
  '**/*{openapi,swagger,api-docs}*.{json,yaml,yml}',
  '**/{api,openapi,swagger,spec,specs,docs}/*.{json,yaml,yml}',
  '**/api.{json,yaml,yml}',
];
const CAUSES_NO_EVENT = /login|logout|sign-?in|auth|token|session|search|query|webhook|admin|replay|retry/i;
const MOST_HOPS = 20;

export interface DraftedRequest {
  readonly file: string;
  readonly http: HttpAppend;
  readonly isMarked: boolean;
  readonly needsLogin: boolean;
  readonly others: readonly string[];
}

/** The POST that most likely causes an event. A document whose path holds `service` is preferred. */
export function draftRequest(directory: string, service = ''): DraftedRequest | undefined {
  const files = findFiles(directory, PLACES).filter((file) =>
    /(^|[{,])\s*["']?(openapi|swagger)["']?\s*:\s*["']?[23]/m.test(readText(file)),
  );
  const isOwn = (file: string): number => Number(path.relative(directory, file).includes(service));
  for (const file of files.sort((a, b) => isOwn(b) - isOwn(a))) {
    const [best, ...others] = postsOf(file).sort((a, b) => b.worth - a.worth);
    if (best) return { ...best, file, others: others.map(({ http }) => http.path) };
  }
  return undefined;
}

function postsOf(file: string) {
  const resolve = resolver();
  const document = resolve({ $ref: file });
  const server = treeOf(listOf(document.servers)[0]);
  const base = (textOf(document.basePath ?? server.url) ?? '')
    .replace(/\{(\w+)\}/g, (_, name: string) => textOf(treeOf(treeOf(server.variables)[name]).default) ?? '')
    .replace(/^[^/]*(\/\/[^/]*)?/, '')
    .replace(/\/$/, '');
  return Object.entries(treeOf(document.paths)).flatMap(([route, node]) => {
    const item = resolve(node);
    if (!item.post) return [];
    const post = resolve(item.post);
    const parameters = [...listOf(item.parameters), ...listOf(post.parameters)].map(resolve);
    const content = Object.entries(treeOf(resolve(post.requestBody).content)).find(([type]) =>
      /json|\*\/\*/.test(type),
    )?.[1];
    const schema = treeOf(content).schema ?? parameters.find((one) => one.in === 'body')?.schema;
    const { body, isMarked } = schema ? exampleBody(schema, resolve) : { body: undefined, isMarked: false };
    const required = (place: string): [string, string][] =>
      parameters
        .filter((one) => one.in === place && one.required)
        .map((one) => [String(one.name), String(exampleValue(resolve(one.schema ?? one), String(one.name)))]);
    const query = required('query')
      .map((pair) => pair.join('='))
      .join('&');
    const headers = required('header');
    const http = {
      path: base + route + (query && `?${query}`),
      ...(headers[0] && { headers: Object.fromEntries(headers) }),
      body,
    };
    const creates = ['201', '202'].some((status) => status in treeOf(post.responses));
    const worth =
      2 * Number(isMarked) +
      Number(creates) -
      4 * Number(route.includes('{')) -
      4 * Number(CAUSES_NO_EVENT.test(route));
    return [{ http, isMarked, worth, needsLogin: listOf(post.security ?? document.security).length > 0 }];
  });
}

/** Follows references within a file and to other files, and never to a URL. */
function resolver(): Resolve {
  const documents = new Map<string, Tree>();
  const load = (file: string): Tree => {
    const anchored = (key: string, value: unknown): unknown =>
      key === '$ref' && typeof value === 'string'
        ? value.replace(/^[^#]*/, (other) => (other ? path.resolve(path.dirname(file), other) : file))
        : value;
    if (!documents.has(file) && existsSync(file))
      documents.set(file, treeOf(JSON.parse(JSON.stringify(readDocument(file), anchored))));
    return documents.get(file) ?? {};
  };
  return (node) => {
    let tree = treeOf(node);
    for (let hops = 0; typeof tree.$ref === 'string' && hops < MOST_HOPS; hops++) {
      const [file = '', ...steps] = tree.$ref
        .split(/#\/?/)
        .flatMap((part, at) => (at ? part.split('/').filter(Boolean) : part));
      tree = steps.reduce(
        (within, step) => treeOf(within[step.replaceAll('~1', '/').replaceAll('~0', '~')]),
        load(file),
      );
    }
    return tree;
  };
}
