/** A schema that has passed the meta-schema, less its annotations. Only what is walked is typed. */
export interface SchemaNode {
  [keyword: string]: unknown;
  /** Stands for `$ref`. A function, so that Ajv's own walk does not follow it round a cycle. */
  resolvedRef?: () => Schema;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  not?: Schema;
  if?: Schema;
  then?: Schema;
  else?: Schema;
  dependentSchemas?: Record<string, Schema>;
  properties?: Record<string, Schema>;
  patternProperties?: Record<string, Schema>;
  required?: string[];
  dependentRequired?: Record<string, string[]>;
  prefixItems?: Schema[];
  contains?: Schema;
  minContains?: number;
  maxContains?: number;
  unevaluatedItems?: Schema;
  unevaluatedProperties?: Schema;
}

export type Schema = boolean | SchemaNode;

/** The first thing wrong with a value. */
export interface Fault {
  /** A JSON Pointer from that value. */
  readonly pointer: string;
  readonly keyword: string;
  readonly problem: string;
}

/** Judges a value by a subschema. */
export type Judge = (schema: Schema, value: unknown) => Fault | undefined;
