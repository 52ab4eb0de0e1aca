import type { PassResult, SendParams } from '../../../driver/relay-protocol';
import { shape } from '../../../driver/shape';

const BASE64 = '^[A-Za-z0-9+/]*={0,2}$';
const TEXT = { type: 'string' };

const objectOf = (required: object, optional: object = {}) => ({
  type: 'object',
  required: Object.keys(required),
  properties: { ...required, ...optional },
});
const listOf = (items: object) => ({ type: ['array', 'null'], items });

export interface DriverHello {
  name: string;
  clock: 'injected' | 'real';
  capabilities?: string[] | null;
  rowsQuery: string;
}

const HELLO = { name: TEXT, clock: { enum: ['injected', 'real'] }, rowsQuery: { ...TEXT, pattern: '\\S' } };
const CAPABILITIES = { capabilities: listOf(TEXT) };
export const readHello = shape<DriverHello>('the result of hello', objectOf(HELLO, CAPABILITIES));

const DETAILS = ['framework', 'profiles', 'entryPoint', 'context', 'unexercised'] as const;

export type StartDetails = Partial<Record<(typeof DETAILS)[number], string>>;

/** The result of start is otherwise free, so whatever is not a known detail is ignored. */
export function readDetails(result: unknown): StartDetails {
  const given = (result as { details?: Record<string, unknown> } | null | undefined)?.details;
  return Object.fromEntries(
    DETAILS.flatMap((name) => (typeof given?.[name] === 'string' ? [[name, given[name]]] : [])),
  );
}

export const readPassResult = shape<{ outcomes?: PassResult['outcomes'] | null }>(
  'the result of runOnce',
  objectOf({}, { outcomes: listOf(objectOf({ eventId: TEXT, outcome: TEXT })) }),
);

type WireSend = Pick<SendParams, 'topic' | 'value'> & {
  key?: string | null;
  headers?: Record<string, string | null> | null;
};

export const readSend = shape<WireSend>('the parameters of send', {
  type: 'object',
  required: ['topic', 'value'],
  properties: {
    topic: { type: 'string' },
    key: { type: ['string', 'null'], pattern: BASE64 },
    value: { type: 'string', pattern: BASE64 },
    headers: { type: ['object', 'null'], additionalProperties: { type: ['string', 'null'] } },
  },
});

export const readReport = shape<{ report: Record<string, unknown> }>(
  'the parameters of report',
  objectOf({ report: { type: 'object' } }),
);

/** Null means absent. */
export function withoutNulls<T>(record: Record<string, T | null>): Record<string, T> {
  return Object.fromEntries(
    Object.entries(record).filter((entry): entry is [string, T] => entry[1] !== null),
  );
}
