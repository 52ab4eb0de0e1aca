import { Ajv, type ErrorObject, type SchemaObject } from 'ajv';
import addFormats from 'ajv-formats';
import { SetupError } from '../support/errors';
import { excerpt } from '../support/excerpt';
import { didYouMean } from '../support/did-you-mean';

const ajv = new Ajv({ allErrors: true, verbose: true, strict: false, validateSchema: false });
addFormats(ajv);

/** Far more than any key needs, and far less than overflows the stack of a parser or a message. */
export const MAX_NESTING = 64;
export const TOO_DEEP = `values are nested more than ${MAX_NESTING} deep.`;

function nestsBelow(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((part) => nestsBelow(part, levels - 1));
}

/** Throws one `SetupError` with a line for each fault: the file, the key and the likely fix. */
export function demandSchema(schema: SchemaObject, value: unknown, file: string): void {
  if (nestsBelow(value, MAX_NESTING)) throw new SetupError(`${file}: ${TOO_DEEP}`);
  const validate = ajv.compile(schema);
  if (validate(value)) return;
  const lines = new Set(withoutEchoes(validate.errors ?? []).map((error) => `${file}: ${describe(error)}`));
  throw new SetupError([...lines].slice(0, 20).join('\n'));
}

/** A union reports itself and each branch. Keep the branches that got furthest into the value. */
function withoutEchoes(errors: ErrorObject[]): ErrorObject[] {
  const isUnion = (error: ErrorObject): boolean => ['anyOf', 'oneOf', 'if'].includes(error.keyword);
  return errors.filter((error) => {
    const closer = errors.filter(
      (other) =>
        other !== error && !isUnion(other) && `${other.instancePath}/`.startsWith(`${error.instancePath}/`),
    );
    if (isUnion(error)) return closer.length === 0;
    return error.keyword !== 'type' || closer.every((other) => other.keyword === 'type');
  });
}

function keyPath(pointer: string): string {
  return pointer
    .split('/')
    .slice(1)
    .map((step) => (/^\d+$/.test(step) ? `[${step}]` : `.${step.replaceAll('~1', '/')}`))
    .join('')
    .replace(/^\./, '');
}

const TYPE_NAMES: Record<string, string> = {
  array: 'a list',
  object: 'an object',
  string: 'a string',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
};

function describe(error: ErrorObject): string {
  const key = keyPath(error.instancePath) || 'the top level';
  const params: Record<string, unknown> = error.params;
  switch (error.keyword) {
    case 'additionalProperties': {
      const name = String(params.additionalProperty);
      const known = Object.keys((error.parentSchema?.properties ?? {}) as object);
      const hint = didYouMean(name, known) || ` The keys here are: ${known.join(', ')}.`;
      return `unknown key "${keyPath(`${error.instancePath}/${name}`)}".${hint}`;
    }
    case 'required':
      return `${key} needs the key "${String(params.missingProperty)}". Add it.`;
    case 'enum': {
      const allowed = (params.allowedValues as unknown[]).map(String);
      const hint = didYouMean(String(error.data), allowed);
      return `${key} is ${shown(error.data)}, and must be one of: ${allowed.join(', ')}.${hint}`;
    }
    case 'const':
      return `${key} is ${shown(error.data)}, and must be ${shown(params.allowedValue)}.`;
    case 'type': {
      const type = String(params.type);
      return `${key} must be ${TYPE_NAMES[type] ?? type}, not ${kindOf(error.data)}.${typeFix(key, type, error.data)}`;
    }
    case 'minItems':
    case 'minLength':
      return params.limit === 1 ? `${key} must not be empty.` : `${key} ${error.message ?? ''}.`;
    case 'pattern':
      if (key.startsWith('reach[')) return `${key} must be host:port, or the absolute path of a Unix socket.`;
      return params.pattern === '\\S' ? `${key} must not be blank.` : `${key} ${error.message ?? ''}.`;
    default:
      return `${key} ${error.message ?? 'is not valid'}.`;
  }
}

function shown(value: unknown): string {
  return excerpt(typeof value === 'string' ? JSON.stringify(value) : String(value), 80);
}

/** Never the value itself, which may be a password. */
function kindOf(value: unknown): string {
  if (value === null || value === undefined || typeof value === 'boolean') return String(value);
  return TYPE_NAMES[Array.isArray(value) ? 'array' : typeof value] ?? `a ${typeof value}`;
}

function typeFix(key: string, type: string, value: unknown): string {
  if (type === 'string' && ['number', 'boolean'].includes(typeof value)) return ' Put quotes around it.';
  if (type !== 'array') return '';
  if (key.endsWith('command')) return ' Write each word on its own, as in ["java", "-jar", "driver.jar"].';
  return value ? ' Put [ ] around it.' : '';
}
