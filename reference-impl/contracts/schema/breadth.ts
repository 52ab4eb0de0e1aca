import { ContractRefusal } from '../refusal';
import type { Schema } from './model';
import { SCHEMA_LISTS, SCHEMA_MAPS, SINGLE_SCHEMAS } from './vocabulary';

/** Ajv nests the code for each sibling inside the one before, and compiles that by recursion. */
const GREATEST_BREADTH = 1000;

/** Refuses a schema whose subschemas, with those beside each of their ancestors, would overflow the stack. */
export function refuseTooBroad(located: ReadonlyMap<string, Schema>): void {
  const breadths = new Map<Schema, number>();
  // The linker lists a subschema before the schema that holds it.
  for (const [location, schema] of located) {
    if (typeof schema !== 'object') continue;
    const children = Object.entries(schema).flatMap(([keyword, value]) => compiledInPlace(keyword, value));
    const names = Object.entries(schema.dependentRequired ?? {}).flat(2);
    const inner = children.reduce((most: number, child) => Math.max(most, breadths.get(child) ?? 0), 0);
    const breadth = children.length + names.length + inner;
    if (breadth > GREATEST_BREADTH) {
      const problem = `exceeds the limit of ${GREATEST_BREADTH} subschemas side by side: move some behind a $ref`;
      throw new ContractRefusal('LIMIT_EXCEEDED', location, problem);
    }
    breadths.set(schema, breadth);
  }
}

function compiledInPlace(keyword: string, value: unknown): Schema[] {
  if (keyword === '$defs' || keyword === 'definitions') return [];
  if (SINGLE_SCHEMAS.has(keyword)) return [value as Schema];
  const holdsSeveral = SCHEMA_LISTS.has(keyword) || SCHEMA_MAPS.has(keyword);
  return holdsSeveral ? Object.values(value as Record<string, Schema>) : [];
}
