import { listOf, textOf, treeOf, type Tree } from './documents';
import { harmless, isSecretName, NOWHERE, STAND_IN } from './secrets';

const MARKER_LENGTH = 19;
const DEEPEST = 6;
const FORMATS: Record<string, string | undefined> = {
  uuid: '{{eventId}}',
  email: `{{eventId}}@${NOWHERE}`,
  date: '2099-01-01',
  'date-time': '2099-01-01T00:00:00Z',
  time: '00:00:00Z',
  uri: `https://${NOWHERE}/`,
  url: `https://${NOWHERE}/`,
  decimal: '1',
};
/** Names that promise a form which the schema may not state. */
const FORM_BY_NAME: [RegExp, string | undefined][] = [
  [/e-?mail/i, FORMATS.email],
  [/ur[li]$/i, FORMATS.url],
  [/(_at|[a-z]At|[dD]ate|[tT]ime)$/, FORMATS['date-time']],
  [/currency/i, 'USD'],
  [/amount|price|total/i, '1'],
];
const FOR_PROSE = /name|title|subject|description|note|comment|message|text|reference/i;
const NOT_FREE = /id$|type|status|code|phone|country|method/i;

/** Follows a `$ref`. What it returns has references that it can follow too. */
export type Resolve = (node: unknown) => Tree;

interface Spot {
  readonly worth: number;
  readonly mark: () => void;
}

/** The least body that a schema allows, with `{{marker}}` in its freest string. */
export function exampleBody(schema: unknown, resolve: Resolve): { body: unknown; isMarked: boolean } {
  const spots: Spot[] = [];
  const flatten = (node: unknown, depth: number): Tree => {
    const { allOf, oneOf, anyOf, ...own } = resolve(node);
    const choice = listOf(oneOf ?? anyOf).find((one) => resolve(one).type !== 'null');
    const parts = [
      ...(depth > DEEPEST ? [] : [...listOf(allOf), ...listOf(choice)]).map((part) =>
        flatten(part, depth + 1),
      ),
      own,
    ];
    const properties = Object.fromEntries(parts.flatMap((part) => Object.entries(treeOf(part.properties))));
    return {
      ...(Object.assign({}, ...parts) as Tree),
      properties,
      required: parts.flatMap(({ required }) => listOf(required)),
    };
  };
  /** `put` gives the value its place in the body, and an optional one is put there only to hold the marker. */
  const build = (
    node: unknown,
    name: string,
    depth: number,
    put: (value: unknown) => void,
    isNeeded = true,
  ): void => {
    const flat = flatten(node, 0);
    const properties = Object.entries(treeOf(flat.properties)).filter(([, one]) => !resolve(one).readOnly);
    const type =
      listOf(flat.type).find((one) => one !== 'null') ??
      (flat.items ? 'array' : properties[0] ? 'object' : 'string');
    if (type === 'string' && isFree(flat, name)) {
      const worth =
        2 * Number(FOR_PROSE.test(name)) + Number(isNeeded) - 3 * Number(NOT_FREE.test(name)) - depth / 2;
      spots.push({ worth, mark: () => put('{{marker}}') });
    }
    if (!isNeeded) return;
    if (type === 'array') {
      const items: unknown[] = [];
      put(items);
      const count = Math.min(Number(flat.minItems) || 1, 10);
      for (let at = 0; at < count && depth < DEEPEST; at++)
        build(flat.items, name, depth + 1, (item) => (items[at] = item));
    } else if (type === 'object') {
      const [members, required] = [{} as Record<string, unknown>, listOf(flat.required)];
      put(members);
      for (const [key, member] of depth < DEEPEST ? properties : [])
        build(
          member,
          key,
          depth + 1,
          (value) => (members[key] = value),
          required.includes(key) || (!required[0] && depth < 3),
        );
    } else put(exampleValue({ ...flat, type }, name));
  };
  let body: unknown;
  build(schema, '', 0, (value) => (body = value));
  const [best] = spots.sort((a, b) => b.worth - a.worth);
  best?.mark();
  return { body, isMarked: !!best };
}

function isFree(
  { enum: choices, const: only, format, pattern, minLength = 0, maxLength = Infinity }: Tree,
  name: string,
): boolean {
  const fits = Number(minLength) <= MARKER_LENGTH && Number(maxLength) >= MARKER_LENGTH;
  return (
    fits &&
    !(choices ?? only ?? format ?? pattern) &&
    !isSecretName(name) &&
    !FORM_BY_NAME.some(([form]) => form.test(name))
  );
}

export function exampleValue(schema: Tree, name: string): unknown {
  const {
    type,
    format,
    minimum,
    maximum = Infinity,
    exclusiveMinimum,
    minLength,
    maxLength = Infinity,
  } = schema;
  const fixed = schema.const ?? listOf(schema.enum)[0];
  const given = schema.example ?? listOf(schema.examples)[0] ?? schema.default;
  if (fixed !== undefined) return fixed;
  if (type === 'boolean') return given === true;
  if (type === 'integer' || type === 'number') {
    const least =
      typeof exclusiveMinimum === 'number'
        ? exclusiveMinimum + 1
        : Number(minimum ?? 0) + Number(!!exclusiveMinimum);
    return typeof given === 'number' ? given : Math.min(Math.max(1, least), Number(maximum));
  }
  if (/idempoten/i.test(name)) return FORMATS.uuid;
  if (isSecretName(name)) return STAND_IN;
  const text = textOf(given);
  const usable = text && !text.includes('://') && harmless(text) === text ? text : undefined;
  const byName = FORM_BY_NAME.find(([form]) => form.test(name))?.[1];
  const plain = 'example'.padEnd(Math.min(Number(minLength) || 0, 1000), 'x').slice(0, Number(maxLength));
  return FORMATS[textOf(format) ?? ''] ?? usable ?? byName ?? (/id$/i.test(name) ? FORMATS.uuid : plain);
}
