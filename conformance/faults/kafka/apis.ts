/** A number is that many bytes. An `address` is a host and a port, and `endpoints` is tagged fields that may hold some. */
export type Field = number | 'string' | 'bytes' | 'address' | 'tags' | 'endpoints' | { each: Field[] };

export interface Api {
  readonly flexibleFrom: number;
  /** The newest version whose layout is known. Clients are told of none newer. */
  readonly newest: number;
  /** The reply's fields, as far as its last address. */
  reply?(version: number): Field[];
}

export const PRODUCE = 0;
export const SASL_HANDSHAKE = 17;
export const API_VERSIONS = 18;
export const SASL_AUTHENTICATE = 36;
export const FETCH = 1;
export const OFFSET_COMMIT = 8;
export const JOIN_GROUP = 11;
export const HEARTBEAT = 12;
export const SYNC_GROUP = 14;
export const CONSUMER_GROUP_HEARTBEAT = 68;
export const METADATA = 3;
export const FIND_COORDINATOR = 10;
export const CREATE_TOPICS = 19;
export const DELETE_TOPICS = 20;
export const DESCRIBE_TOPIC_PARTITIONS = 75;
const DESCRIBE_CLUSTER = 60;

const THROTTLE = 4;
const ERROR_CODE = 2;
const NODE_ID = 4;
export const TOPIC_ID = 16;

const each = (...fields: Field[]): Field => ({ each: [...fields, 'tags'] });
const when = (condition: boolean, ...fields: Field[]): Field[] => (condition ? fields : []);

export const NODE_ENDPOINTS: Field[] = [each(NODE_ID, 'address', 'string')];

/** The APIs that the proxy reads, from the message definitions in Apache's `kafka-clients`. */
export const APIS: Readonly<Partial<Record<number, Api>>> = {
  [PRODUCE]: {
    flexibleFrom: 9,
    newest: 13,
    reply: (version) => {
      const partitions = each(4 + ERROR_CODE + 3 * 8, each(4, 'string'), 'string');
      const topics = each(version >= 13 ? TOPIC_ID : 'string', partitions);
      return when(version >= 10, topics, THROTTLE, 'endpoints');
    },
  },
  [FETCH]: {
    flexibleFrom: 12,
    newest: 18,
    reply: (version) => {
      const partitions = each(4 + ERROR_CODE + 3 * 8, each(2 * 8), NODE_ID, 'bytes');
      return when(version >= 16, THROTTLE + ERROR_CODE + 4, each(TOPIC_ID, partitions), 'endpoints');
    },
  },
  [METADATA]: {
    flexibleFrom: 9,
    newest: 13,
    reply: (version) => [
      ...when(version >= 3, THROTTLE),
      each(NODE_ID, 'address', ...when(version >= 1, 'string')),
    ],
  },
  [FIND_COORDINATOR]: {
    flexibleFrom: 3,
    newest: 6,
    reply: (version) => {
      if (version >= 4) return [THROTTLE, each('string', NODE_ID, 'address', ERROR_CODE, 'string')];
      return [ERROR_CODE, ...when(version >= 1, THROTTLE, 'string'), NODE_ID, 'address'];
    },
  },
  [DESCRIBE_CLUSTER]: {
    flexibleFrom: 0,
    newest: 2,
    reply: (version) => [
      THROTTLE + ERROR_CODE,
      'string',
      ...when(version >= 1, 1),
      'string',
      NODE_ID,
      each(NODE_ID, 'address', 'string', ...when(version >= 2, 1)),
    ],
  },
  [CREATE_TOPICS]: { flexibleFrom: 5, newest: 7 },
  [DELETE_TOPICS]: { flexibleFrom: 4, newest: 6 },
  [DESCRIBE_TOPIC_PARTITIONS]: { flexibleFrom: 0, newest: 0 },
  // Version 10 names topics by id.
  [OFFSET_COMMIT]: { flexibleFrom: 8, newest: 9 },
  [JOIN_GROUP]: { flexibleFrom: 6, newest: 9 },
  [HEARTBEAT]: { flexibleFrom: 4, newest: 4 },
  [SYNC_GROUP]: { flexibleFrom: 4, newest: 5 },
  [CONSUMER_GROUP_HEARTBEAT]: { flexibleFrom: 0, newest: 1 },
  [SASL_HANDSHAKE]: { flexibleFrom: Infinity, newest: 1 },
  [SASL_AUTHENTICATE]: { flexibleFrom: 2, newest: 2 },
  [API_VERSIONS]: { flexibleFrom: 3, newest: 4 },
};
