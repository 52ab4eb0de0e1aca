import { isRecord, refuseDuplicates } from '../arguments';
import type { Decimal } from '../json/decimal';
import { ContractRefusal } from '../refusal';

declare const valueType: unique symbol;

/** The type of a field whose values are `T`. */
export interface FieldType<T = unknown> {
  readonly [valueType]: T;
}

export interface OptionalType<T = unknown> {
  readonly [valueType]: T | undefined;
  readonly optional: true;
}

/** A class made by `record`, or one that extends such a class. */
export type RecordClass<T extends object = object> = new (values: never) => T;

type RequiredType = FieldType | RecordClass;
type Fields = Readonly<Record<string, RequiredType | OptionalType>>;
type ValueOf<F> = F extends RecordClass<infer T> ? T : F extends FieldType<infer T> ? T : never;
type OptionalKeys<F> = { [K in keyof F]: F[K] extends OptionalType ? K : never }[keyof F];
export type Values<F> = { readonly [K in Exclude<keyof F, OptionalKeys<F>>]: ValueOf<F[K]> } & {
  readonly [K in OptionalKeys<F>]?: ValueOf<F[K]>;
};

export type ScalarKind = 'string' | 'boolean' | 'int32' | 'int64' | 'double' | 'decimal';

/** What the writer follows. */
export type Shape =
  | { readonly kind: ScalarKind }
  | { readonly kind: 'enum'; readonly values: ReadonlySet<unknown> }
  | { readonly kind: 'list'; readonly item: Shape }
  | RecordShape;

export interface RecordShape {
  readonly kind: 'record';
  readonly name: string;
  readonly prototype: unknown;
  readonly fields: readonly Field[];
}

export interface Field {
  readonly name: string;
  readonly shape: Shape;
  readonly optional: boolean;
  /** The text before the value: `{"name":` for the first member, and `,"name":` for a later one. */
  readonly first: string;
  readonly later: string;
}

// Callers hold empty tokens. What a token means is kept here, where it cannot be made up or edited.
const shapes = new WeakMap<object, Shape>();
const optionals = new WeakMap<object, Shape>();
const declaredFields = new WeakMap<object, readonly Field[]>();

function token(meanings: WeakMap<object, Shape>, shape: Shape): never {
  const made = Object.freeze({});
  meanings.set(made, shape);
  return made as never;
}

function scalar<T>(kind: ScalarKind): FieldType<T> {
  return token(shapes, { kind });
}

function invalidType(path: string, problem: string): ContractRefusal {
  return new ContractRefusal('INVALID_TYPE', path, problem);
}

function shapeOf(type: RequiredType, path: string): Shape {
  const shape = typeof type === 'function' ? recordShape(type, path) : shapes.get(type);
  if (!shape)
    throw invalidType(
      path,
      'must be a scalar, an enum, a list or a record, as `field` and `record` make them',
    );
  return shape;
}

export function recordShape(type: RecordClass, path: string): RecordShape {
  const isClass = typeof type === 'function';
  const fields =
    isClass && (declaredFields.get(type) ?? declaredFields.get(Object.getPrototypeOf(type) as object));
  if (!fields) throw invalidType(path, 'must be a class made by `record`, or one that directly extends it');
  if ('toJSON' in type.prototype) throw invalidType(path, 'has toJSON, and custom serializers are refused');
  return { kind: 'record', name: type.name, prototype: type.prototype, fields };
}

export const field = Object.freeze({
  string: scalar<string>('string'),
  boolean: scalar<boolean>('boolean'),
  int32: scalar<number>('int32'),
  int64: scalar<bigint>('int64'),
  double: scalar<number>('double'),
  decimal: scalar<Decimal>('decimal'),
  enum<const V extends readonly [string, ...string[]]>(...values: V): FieldType<V[number]> {
    if (values.length === 0 || values.some((value) => typeof value !== 'string')) {
      throw invalidType('field.enum', 'takes one or more strings');
    }
    refuseDuplicates(values, 'field.enum', 'value');
    return token(shapes, { kind: 'enum', values: new Set(values) });
  },
  list<F extends RequiredType>(item: F): FieldType<readonly ValueOf<F>[]> {
    return token(shapes, { kind: 'list', item: shapeOf(item, 'field.list') });
  },
  /** An absent value is left out of the JSON. */
  optional<F extends RequiredType>(type: F): OptionalType<ValueOf<F>> {
    return token(optionals, shapeOf(type, 'field.optional'));
  },
});

/** No leading digit, because JavaScript would move such a key to the front. */
const FIELD_NAME = /^[A-Za-z_][\w-]{0,127}$/;

/** Declares a payload type: `class OrderPlaced extends record({ orderId: field.string }) {}`. */
export function record<const F extends Fields>(declaration: F): new (values: Values<F>) => Values<F> {
  if (!isRecord(declaration)) throw invalidType('record', 'takes an object of fields');
  const fields = Object.entries(declaration).map(([name, type]): Field => {
    if (!FIELD_NAME.test(name) || name === 'toJSON' || name in Object.prototype) {
      throw invalidType(`record.${name}`, 'is not a name that a field can have');
    }
    const optional = optionals.get(type);
    const shape = optional ?? shapeOf(type, `record.${name}`);
    return { name, shape, optional: optional !== undefined, first: `{"${name}":`, later: `,"${name}":` };
  });
  // eslint-disable-next-line @typescript-eslint/no-extraneous-class -- the class itself is the type's identity
  class PayloadRecord {
    constructor(values: object) {
      Object.assign(this, values);
    }
  }
  declaredFields.set(PayloadRecord, fields);
  return PayloadRecord as new (values: Values<F>) => Values<F>;
}
