import type { SchemaObject } from 'ajv';
import { ORDERINGS, POISON_POLICIES } from './history';

const text = { type: 'string' };
const integer = { type: 'integer' };
const boolean = { type: 'boolean' };
const count = { ...integer, minimum: 0 };

function object(required: Record<string, object>, optional: Record<string, object> = {}): SchemaObject {
  return { type: 'object', required: Object.keys(required), properties: { ...required, ...optional } };
}

function step(
  type: string,
  required: Record<string, object>,
  optional?: Record<string, object>,
): SchemaObject {
  return object({ type: { const: type }, at: { type: 'number' }, ...required }, optional);
}

const event = object(
  { id: text, aggregate: text, payload: text },
  { label: text, role: { enum: ['probe', 'poison'] } },
);
const message = { event: text, carriesId: boolean, partition: integer, from: integer };
const reach = { repeats: count, since: count, ofOneSend: boolean };

export const HEADER_SCHEMA = object({
  subject: text,
  check: text,
  seed: integer,
  rerun: text,
  terms: object(
    {
      ordering: { enum: ORDERINGS },
      orderWithinTransaction: boolean,
      poison: { enum: POISON_POLICIES },
    },
    { maxDeliveries: { type: 'integer', minimum: 1 }, duplicateBudget: boolean, broker: text },
  ),
});

export const ENTRY_SCHEMA: SchemaObject = {
  type: 'object',
  discriminator: { propertyName: 'type' },
  oneOf: [
    step('begin', { tx: integer, events: { type: 'array', items: event } }),
    step('commit', { tx: integer }),
    step('end', { tx: integer, result: { enum: ['committed', 'rolled-back', 'unknown'] } }, { error: text }),
    step('delivery', { payload: text }, message),
    step('refusal', { payload: text }, message),
    step('fault', { lane: text, text }, reach),
    step('stall', { text }, reach),
    step('deadline', { waitedMs: { type: 'number' } }, { final: boolean }),
    step('note', { lane: text, kind: text, text }),
  ],
};
