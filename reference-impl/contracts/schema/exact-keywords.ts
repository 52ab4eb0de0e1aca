// The keywords where Ajv rounds, takes quadratic time, or trips over a key such as `valueOf`.
import { _, type CodeKeywordDefinition, type JSONType } from 'ajv/dist/2020';
import { canonicalJson } from '../json/canonical';
import type { Fault, Judge, Schema, SchemaNode } from './model';
import type { NumberTable } from './number-table';
import type { LinearPattern } from './pattern';
import { unevaluatedItems, unevaluatedProperties } from './unevaluated';

export interface KeywordTools {
  readonly numbers: NumberTable;
  readonly judge: Judge;
  readonly patternFor: (source: string) => LinearPattern;
}

/** The meta-schema vouches for the keyword's value, and Ajv for the type of the data. */
type Build = (expected: never, node: SchemaNode) => Test;
type Test = (data: never) => Fault | string | false | undefined;

function keyword(name: string, type: JSONType | undefined, build: Build): CodeKeywordDefinition {
  return {
    keyword: name,
    type,
    // After `prefixItems`, Ajv skips the other array keywords when the array is too short for it.
    before: type === 'array' ? 'prefixItems' : undefined,
    error: { message: '', params: ({ params }) => _`{fault: ${params.fault}}` },
    code(context) {
      const test = context.gen.scopeValue('func', {
        ref: build(context.schema as never, context.parentSchema),
      });
      const fault = context.gen.const('fault', _`${test}(${context.data})`);
      context.setParams({ fault });
      context.fail(fault);
    },
  };
}

/** Scalars are compared as they are, and containers by their canonical text. */
class ValueSet {
  private readonly scalars = new Set<unknown>();
  private readonly containers = new Set<string>();

  constructor(values: readonly unknown[]) {
    for (const value of values) {
      if (typeof value === 'object') this.containers.add(canonicalJson(value));
      else this.scalars.add(value);
    }
  }

  get size(): number {
    return this.scalars.size + this.containers.size;
  }

  has(value: unknown): boolean {
    if (typeof value !== 'object') return this.scalars.has(value);
    return this.containers.size > 0 && this.containers.has(canonicalJson(value));
  }
}

export function exactKeywords({ numbers, judge, patternFor }: KeywordTools): CodeKeywordDefinition[] {
  const bound = (name: string, holds: (order: number) => boolean): CodeKeywordDefinition =>
    keyword(name, 'number', (limit: number) => (data: number) => {
      return !holds(numbers.compare(data, limit)) && `breaks the schema's ${name}`;
    });
  const oneOfValues = (values: unknown[]): Test => {
    const allowed = new ValueSet(values);
    return (data: unknown) => !allowed.has(data) && 'is not a value that the schema allows';
  };
  return [
    bound('minimum', (order) => order >= 0),
    bound('maximum', (order) => order <= 0),
    bound('exclusiveMinimum', (order) => order > 0),
    bound('exclusiveMaximum', (order) => order < 0),
    keyword('multipleOf', 'number', (divisor: number) => (data: number) => {
      return !numbers.isMultiple(data, divisor) && "breaks the schema's multipleOf";
    }),
    keyword('enum', undefined, oneOfValues),
    keyword('const', undefined, (value: unknown) => oneOfValues([value])),
    keyword('uniqueItems', 'array', (unique: boolean) => (items: unknown[]) => {
      return unique && new ValueSet(items).size < items.length && 'has duplicate items';
    }),
    keyword('contains', 'array', (wanted: Schema, { minContains = 1, maxContains = Infinity }) => {
      return (items: unknown[]) => {
        const count = items.filter((item) => !judge(wanted, item)).length;
        return (count < minContains || count > maxContains) && 'has too few or too many matching items';
      };
    }),
    keyword('resolvedRef', undefined, (resolve: () => Schema) => {
      const target = resolve();
      return (data: unknown) => judge(target, data);
    }),
    keyword('unevaluatedItems', 'array', (rest: Schema, node) => (items: unknown[]) => {
      return unevaluatedItems(rest, node, items, judge);
    }),
    keyword('unevaluatedProperties', 'object', (rest: Schema, node) => (members: object) => {
      return unevaluatedProperties(rest, node, members, judge, patternFor);
    }),
  ];
}
