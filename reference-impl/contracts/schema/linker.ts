import { isRecord } from '../arguments';
import { pointerSegments } from '../json/path';
import { ContractRefusal } from '../refusal';
import { refuseTooBroad } from './breadth';
import { isUrn, type SchemaDocument } from './document';
import type { Schema, SchemaNode } from './model';
import { refuseEndlessReferences } from './reference-cycles';
import { ASSERTIONS, SCHEMA_LISTS, SCHEMA_MAPS, SINGLE_SCHEMAS, whyUnsupported } from './vocabulary';

const escape = (key: string): string => key.replaceAll('~', '~0').replaceAll('/', '~1');

/**
 * Copies the documents for Ajv with only the draft's own keywords, and resolves each `$ref` by exact
 * text among them. Ajv never sees a URI, so it can neither normalize nor load one.
 * Returns every subschema by its location, such as `urn:shop:order:1#/properties/total`.
 */
export function link(documents: readonly SchemaDocument[]): Map<string, Schema> {
  const located = new Map<string, Schema>();
  const references: { node: SchemaNode; reference: string; location: string }[] = [];

  function copy(source: unknown, location: string): Schema {
    const schema = isRecord(source) ? copyKeywords(source, location) : source === true;
    located.set(location, schema);
    return schema;
  }

  function copyKeywords(source: Record<string, unknown>, location: string): SchemaNode {
    const node: SchemaNode = {};
    for (const [keyword, value] of Object.entries(source)) {
      const at = `${location}/${escape(keyword)}`;
      const problem = whyUnsupported(keyword, value);
      if (problem) throw new ContractRefusal('UNSUPPORTED_SCHEMA', at, problem);
      if (keyword === '$ref') references.push({ node, reference: String(value), location: at });
      else if (ASSERTIONS.has(keyword)) node[keyword] = value;
      else if (SINGLE_SCHEMAS.has(keyword)) node[keyword] = copy(value, at);
      else if (SCHEMA_LISTS.has(keyword) && Array.isArray(value)) {
        node[keyword] = value.map((item, index) => copy(item, `${at}/${index}`));
      } else if (SCHEMA_MAPS.has(keyword) && isRecord(value)) {
        const entries = Object.entries(value).map(([key, item]) => [key, copy(item, `${at}/${escape(key)}`)]);
        node[keyword] = Object.fromEntries(entries);
      } else refuseOpenReferences(value, at);
    }
    return node;
  }

  for (const { id, root } of documents) copy(root, `${id}#`);
  for (const { node, reference, location } of references) {
    const target = located.get(absolute(reference, location));
    if (target === undefined) {
      const problem = `"${reference}" names no subschema of a supplied document, and nothing is fetched`;
      throw new ContractRefusal('UNKNOWN_SCHEMA', location, problem);
    }
    node.resolvedRef = () => target;
  }
  refuseTooBroad(located);
  refuseEndlessReferences(located);
  return located;
}

/** Nothing here follows a `$ref` in an annotation, but another tool that reads the schema might. */
function refuseOpenReferences(annotation: unknown, location: string): void {
  if (typeof annotation !== 'object' || annotation === null) return;
  for (const [key, value] of Object.entries(annotation)) {
    const at = `${location}/${escape(key)}`;
    if (key === '$ref' && typeof value === 'string') absolute(value, at);
    else refuseOpenReferences(value, at);
  }
}

function absolute(reference: string, location: string): string {
  const [, id = '', fragment = ''] = /^([^#]*)(?:#(.*))?$/s.exec(reference) ?? [];
  const pointer = decodeFragment(fragment);
  if (pointer === undefined || !(id ? isUrn(id) : reference.startsWith('#'))) {
    const problem = `"${reference}" must be a JSON Pointer fragment, or a URN with a lowercase scheme`;
    throw new ContractRefusal('UNSUPPORTED_SCHEMA', location, problem);
  }
  const document = id || location.slice(0, location.indexOf('#'));
  return [`${document}#`, ...pointerSegments(pointer).map(escape)].join('/');
}

function decodeFragment(fragment: string): string | undefined {
  try {
    const pointer = decodeURIComponent(fragment);
    return pointer === '' || pointer.startsWith('/') ? pointer : undefined;
  } catch {
    return undefined;
  }
}
