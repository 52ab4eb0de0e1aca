import Ajv2020, { type ErrorObject, type ValidateFunction } from 'ajv/dist/2020';
import { ContractRefusal } from '../refusal';
import { exactKeywords } from './exact-keywords';
import { FORMATS } from './formats';
import type { Fault, Judge, Schema } from './model';
import type { NumberTable } from './number-table';
import { compilePattern, type LinearPattern } from './pattern';

/** Ajv's Draft 2020-12 build with exact numbers, linear-time patterns and asserted formats. */
export class Validator {
  private readonly compiled = new Map<Schema, ValidateFunction>();
  private readonly patterns = new Map<string, LinearPattern>();
  /** Without these, branches that meet again in one `$ref` would take exponential time. */
  private readonly verdicts = new Map<Schema, Map<unknown, Fault | undefined>>();

  /** Compiles the roots, and each subschema that an exact keyword may hand to `judge`. */
  constructor(roots: readonly Schema[], subschemas: Iterable<Schema>, numbers: NumberTable) {
    const ajv = new Ajv2020({
      meta: false,
      validateSchema: false,
      addUsedSchema: false,
      strict: false,
      logger: false,
      formats: FORMATS,
      code: {
        regExp: Object.assign((source: string) => this.patternFor(source), { code: 'compilePattern' }),
      },
    });
    // The 2020 build turns its own tracking on whatever the options say.
    ajv.opts.unevaluated = false;
    for (const definition of exactKeywords({ numbers, judge: this.judge, patternFor: this.patternFor })) {
      ajv.removeKeyword(String(definition.keyword)).addKeyword(definition);
    }
    for (const schema of [...roots, ...judgedAlone([...subschemas])])
      this.compiled.set(schema, ajv.compile(schema));
  }

  validate(root: Schema, value: unknown): Fault | undefined {
    try {
      return this.run(root, value);
    } catch (error) {
      // A recursive schema's frames vary too much in size for any depth limit to rule this out.
      if (!(error instanceof RangeError)) throw error;
      throw new ContractRefusal(
        'LIMIT_EXCEEDED',
        '$',
        'nests deeper than the call stack can follow its schema',
      );
    } finally {
      if (this.verdicts.size > 0) this.verdicts.clear();
    }
  }

  private readonly judge: Judge = (schema, value) => {
    let known = this.verdicts.get(schema);
    if (!known) this.verdicts.set(schema, (known = new Map<unknown, Fault | undefined>()));
    if (!known.has(value)) known.set(value, this.run(schema, value));
    return known.get(value);
  };

  private readonly patternFor = (source: string): LinearPattern => {
    const pattern = this.patterns.get(source) ?? compilePattern(source);
    this.patterns.set(source, pattern);
    return pattern;
  };

  private run(schema: Schema, value: unknown): Fault | undefined {
    const validate = this.compiled.get(schema);
    if (!validate) throw new Error('A subschema was not compiled at start-up.');
    // The last error is the one that decided; those before it are failed branches.
    return validate(value) ? undefined : toFault(validate.errors?.at(-1));
  }
}

function judgedAlone(schemas: readonly Schema[]): Schema[] {
  const nodes = schemas.filter((schema) => typeof schema === 'object');
  const asksBranches = nodes.some((node) => 'unevaluatedItems' in node || 'unevaluatedProperties' in node);
  return nodes
    .flatMap((node) => [
      node.resolvedRef?.(),
      node.contains,
      node.unevaluatedItems,
      node.unevaluatedProperties,
      ...(asksBranches ? [node.if, ...(node.anyOf ?? []), ...(node.oneOf ?? [])] : []),
    ])
    .filter((schema) => schema !== undefined);
}

function toFault(error: ErrorObject | undefined): Fault {
  const { instancePath = '', keyword = 'schema', message = 'is invalid', params = {} } = error ?? {};
  const { fault = message } = params as { fault?: Fault | string };
  if (typeof fault === 'string') return { pointer: instancePath, keyword, problem: fault };
  return { ...fault, pointer: instancePath + fault.pointer };
}
