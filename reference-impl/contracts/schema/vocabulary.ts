import { isRecord } from '../arguments';
import { FORMATS } from './formats';
import { DIALECT } from './meta-schemas';
import { compilePattern } from './pattern';

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

export const ASSERTIONS = words(`type const enum format pattern minLength maxLength
  minimum maximum exclusiveMinimum exclusiveMaximum multipleOf
  minItems maxItems uniqueItems minContains maxContains minProperties maxProperties required dependentRequired`);
export const SINGLE_SCHEMAS = words(`not if then else items contains unevaluatedItems
  additionalProperties propertyNames unevaluatedProperties contentSchema`);
export const SCHEMA_LISTS = words('allOf anyOf oneOf prefixItems');
export const SCHEMA_MAPS = words('properties patternProperties dependentSchemas $defs definitions');

/** The draft would ignore these, and their author surely meant something by them. */
const FOREIGN = new Map([
  ['dependencies', 'dependentRequired or dependentSchemas'],
  ['additionalItems', 'prefixItems and items'],
  ['nullable', 'a type list with "null"'],
]);

const KEYED_BY_NAME = words('properties patternProperties dependentSchemas dependentRequired');

/** Why the registry could not answer rightly with this keyword, if it could not. */
export function whyUnsupported(keyword: string, value: unknown): string | undefined {
  const replacement = FOREIGN.get(keyword);
  if (replacement) return `${keyword} is not part of Draft 2020-12: use ${replacement}`;
  if (keyword === '$schema' && value !== DIALECT && value !== `${DIALECT}#`) return `must be ${DIALECT}`;
  if (keyword === 'format' && !Object.hasOwn(FORMATS, String(value))) {
    return `the format "${String(value)}" cannot be asserted. These can: ${Object.keys(FORMATS).join(', ')}`;
  }
  if (keyword === 'pattern') return whyNotLinear(String(value));
  if (!KEYED_BY_NAME.has(keyword) || !isRecord(value)) return undefined;
  if (Object.hasOwn(value, '__proto__')) return 'Ajv would skip the name "__proto__"';
  return keyword === 'patternProperties' ? Object.keys(value).map(whyNotLinear).find(Boolean) : undefined;
}

function whyNotLinear(pattern: string): string | undefined {
  try {
    compilePattern(pattern);
    return undefined;
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    return `the pattern cannot run in linear time with ECMAScript's meaning: ${reason}`;
  }
}
