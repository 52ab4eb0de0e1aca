import Ajv, { type SchemaObject, type ValidateFunction } from 'ajv';
import { excerpt } from '../support/excerpt';
import { DriverFault } from './driver-fault';

const ajv = new Ajv({ allowUnionTypes: true });

/** Makes a reader that returns a driver's value typed, or throws `DriverFault` naming what is wrong. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the schema is what proves T
export function shape<T>(name: string, schema: SchemaObject): (value: unknown) => T {
  let validate: ValidateFunction<T> | undefined;
  return (value) => {
    validate ??= ajv.compile<T>(schema);
    if (validate(value)) return value;
    const problem = ajv.errorsText(validate.errors, { dataVar: name });
    const observed = `${problem}: ${excerpt(JSON.stringify(value ?? null))}`;
    throw new DriverFault(`${name} as the protocol defines it`, observed);
  };
}
