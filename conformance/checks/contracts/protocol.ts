/** Version 1 of the contracts driver protocol, as docs/contracts.md describes it. Bytes are base64. */
export const CAPABILITIES = ['catalog', 'encoder', 'registry', 'evidence'] as const;
export type Capability = (typeof CAPABILITIES)[number];

export const LIMIT_NAMES = [
  'depth',
  'stringCharacters',
  'stringBytes',
  'arrayLength',
  'objectSize',
  'numberCharacters',
  'payloadBytes',
  'envelopeBytes',
] as const;
export type DeclaredLimits = Record<(typeof LIMIT_NAMES)[number], number>;

export interface SchemaBytes {
  bytes: string;
  sha256: string;
}

export interface Contribution {
  id: string;
  version: number;
  destination: string;
  type: 'Order' | 'Line' | 'Note' | 'MapNote' | 'RawNote' | 'AnyNote';
  fieldOrder: string[];
  schema: SchemaBytes;
}

export interface Binding {
  destination: string;
  topic: string;
  bootstrapServers: string[];
  relax?: 'ordering' | 'schema' | 'security';
}

export interface Card {
  id: string;
  role: string;
  readiness: string;
}

/** Wide and inexact numbers travel as text, so that the transport cannot round them. */
export interface OrderValues {
  reference: string;
  quantity: string;
  amount: string;
  ratio: string;
  express: boolean;
  channel: string;
  note: string | null;
  tags: string[];
  lines: { sku: string; count: number }[];
}

export interface Metadata {
  eventId: string;
  occurredAt: string;
  tenant: string;
  aggregateType: string;
  aggregateId: string;
  correlationId: string;
}

/** What the driver does to the order before it hands it to the encoder. */
export type Twist =
  | 'subtype'
  | 'nested-subtype'
  | 'map'
  | 'unregistered'
  | 'custom-serializer'
  | 'unstable-field'
  | 'growing-list'
  | 'shrinking-list'
  | 'endless-list'
  | 'too-deep'
  | 'too-wide';

export interface Methods {
  hello: {
    params: { protocol: number };
    result: { name: string; capabilities: string[]; limits: DeclaredLimits; evidenceParts?: string[] | null };
  };
  compileCatalog: {
    params: { contracts: Contribution[] };
    result: { contractIds: string[]; catalogDigest: string; schemaDigest: string };
  };
  activate: {
    params: {
      state: 'ACTIVE' | 'DISABLED';
      contracts: Contribution[];
      bindings: Binding[];
      card?: { id: string; role: string; readiness?: 'implemented' };
    };
    result: {
      state: string;
      readiness: string;
      settingsDigest: string;
      resources: number;
      cards: Card[];
      contracts: unknown;
    };
  };
  cards: { params: object; result: { cards: Card[] } };
  forge: { params: { kind: 'contract' | 'binding' | 'descriptor'; genuine: boolean }; result: object };
  partitionKey: {
    params: { tenant: string | null; destination: string; aggregateType: string; aggregateId: string };
    result: { key: string };
  };
  encode: {
    params: { contract: Contribution; order: OrderValues; metadata: Metadata; twist?: Twist };
    result: { envelope: string; validated: string; reads?: number | null };
  };
  parse: { params: { bytes: string; as: 'payload' | 'envelope' }; result: { json: string } };
  loadSchemas: { params: { schemas: SchemaBytes[]; alterMetaSchema?: string }; result: object };
  validate: { params: { schemaId: string; bytes: string }; result: { valid: boolean } };
  metaSchemas: { params: object; result: { pins: { id: string; sha256: string }[] } };
  combineEvidence: {
    params: { parts: { id: string; passed: boolean }[] };
    result: { manifest: string; schemaId: string; schemas: SchemaBytes[]; unsupportedClaims: string[] };
  };
  checkEvidence: { params: { manifest: string }; result: object };
}

export type Method = keyof Methods;
export type Params<M extends Method> = Methods[M]['params'];
export type Result<M extends Method> = Methods[M]['result'];

/** The implementation said no on purpose. A crash, such as a stack overflow, is an error reply instead. */
export interface Refusal {
  refused: string;
  resources?: number | null;
  reads?: number | null;
}

export type Reply<M extends Method> = Result<M> | Refusal;
export type ContractsDriver = { [M in Method]: (params: Params<M>) => Reply<M> | Promise<Reply<M>> };

export function isRefusal(reply: object): reply is Refusal {
  return 'refused' in reply && typeof reply.refused === 'string';
}
