// Ajv tracks evaluated items as one count and merges what a failed `if` saw, so it answers some
// `unevaluated*` schemas wrongly. This follows the draft: ask which subschemas hold, then what they cover.
import type { Fault, Judge, Schema, SchemaNode } from './model';
import type { LinearPattern } from './pattern';

/** The schema, and each subschema that applies to the same value and holds. */
function holdingSchemas(root: SchemaNode, value: object, judge: Judge): SchemaNode[] {
  const found = new Set([root]);
  for (const node of found) {
    const { allOf = [], anyOf = [], oneOf = [], dependentSchemas = {} } = node;
    // If one of these fails, so does the node, and what it covers no longer matters.
    const children = [node.resolvedRef?.(), ...allOf];
    children.push(...[...anyOf, ...oneOf].filter((branch) => !judge(branch, value)));
    if (node.if !== undefined) children.push(...(judge(node.if, value) ? [node.else] : [node.if, node.then]));
    for (const [name, dependent] of Object.entries(dependentSchemas)) {
      if (!Array.isArray(value) && Object.hasOwn(value, name)) children.push(dependent);
    }
    for (const child of children) if (typeof child === 'object') found.add(child);
  }
  return [...found];
}

function firstFault(
  keyword: string,
  rest: Schema,
  entries: [string, unknown][],
  judge: Judge,
): Fault | undefined {
  for (const [key, item] of entries) {
    const fault = judge(rest, item);
    if (!fault) continue;
    const step = `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
    if (rest === false) return { pointer: step, keyword, problem: 'is not allowed' };
    return { ...fault, pointer: step + fault.pointer };
  }
  return undefined;
}

export function unevaluatedItems(
  rest: Schema,
  root: SchemaNode,
  items: unknown[],
  judge: Judge,
): Fault | undefined {
  const nodes = holdingSchemas(root, items, judge);
  if (nodes.some((node) => 'items' in node || (node !== root && 'unevaluatedItems' in node)))
    return undefined;
  const covers = ({ prefixItems = [], contains }: SchemaNode, index: number): boolean =>
    index < prefixItems.length || (contains !== undefined && !judge(contains, items[index]));
  const left = Object.entries(items).filter((_, index) => !nodes.some((node) => covers(node, index)));
  return firstFault('unevaluatedItems', rest, left, judge);
}

export function unevaluatedProperties(
  rest: Schema,
  root: SchemaNode,
  members: object,
  judge: Judge,
  patternFor: (source: string) => LinearPattern,
): Fault | undefined {
  const nodes = holdingSchemas(root, members, judge);
  const coversAll = (node: SchemaNode): boolean =>
    'additionalProperties' in node || (node !== root && 'unevaluatedProperties' in node);
  if (nodes.some(coversAll)) return undefined;
  const covers = ({ properties = {}, patternProperties = {} }: SchemaNode, key: string): boolean =>
    Object.hasOwn(properties, key) ||
    Object.keys(patternProperties).some((source) => patternFor(source).test(key));
  const left = Object.entries(members).filter(([key]) => !nodes.some((node) => covers(node, key)));
  return firstFault('unevaluatedProperties', rest, left, judge);
}
