import { ContractRefusal } from '../refusal';
import type { Schema, SchemaNode } from './model';

/** Subschemas applied to one value, one inside another. */
const LONGEST_CHAIN = 32;

/** Refuses a `$ref` that comes back to itself without moving into the value, which would never finish. */
export function refuseEndlessReferences(located: ReadonlyMap<string, Schema>): void {
  const heights = new Map<Schema, number>();

  function height(schema: Schema | undefined, above: number, location: string): number {
    if (typeof schema !== 'object') return 0;
    let known = heights.get(schema);
    if (above + (known ?? 1) > LONGEST_CHAIN) {
      const problem = `its references loop, or exceed the limit of ${LONGEST_CHAIN} subschemas on one value`;
      throw new ContractRefusal('UNSUPPORTED_SCHEMA', location, problem);
    }
    known ??= 1 + Math.max(...appliedInPlace(schema).map((child) => height(child, above + 1, location)));
    heights.set(schema, known);
    return known;
  }

  for (const [location, schema] of located) height(schema, 0, location);
}

function appliedInPlace(node: SchemaNode): (Schema | undefined)[] {
  const { allOf = [], anyOf = [], oneOf = [], dependentSchemas = {} } = node;
  const singles = [node.resolvedRef?.(), node.not, node.if, node.then, node.else];
  return [...singles, ...allOf, ...anyOf, ...oneOf, ...Object.values(dependentSchemas)];
}
