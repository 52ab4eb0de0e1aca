import type { SchemaObject } from 'ajv';

export const text = { type: 'string', pattern: '\\S' };
export const whole = (minimum: number, maximum: number): object => ({ type: 'integer', minimum, maximum });
export const object = (properties: Record<string, object>, required: string[] = []): SchemaObject => ({
  type: 'object',
  additionalProperties: false,
  required,
  properties,
});
