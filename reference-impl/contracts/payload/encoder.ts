import { canonicalName, identifier, invalidArgument, isRecord } from '../arguments';
import { catalogMint, type CompiledCatalog } from '../catalog/catalog';
import type { CompiledContract } from '../catalog/contract';
import { ContractRefusal } from '../refusal';
import { isDateTime, UUID } from '../schema/formats';
import { PayloadWriter } from './writer';

export interface EventMetadata {
  /** A UUID in lowercase. */
  readonly eventId: string;
  /** RFC 3339 in UTC, with up to six decimals. */
  readonly occurredAt: string;
  readonly tenant: string;
  readonly aggregateType: string;
  readonly aggregateId: string;
  readonly correlationId: string;
}

export interface EncodedEvent {
  readonly contract: CompiledContract;
  readonly envelope: Uint8Array;
  /** The bytes that were validated: a view of the envelope's end, less its closing brace. */
  readonly payload: Uint8Array;
}

export interface Encoder {
  encode(payload: object, metadata: EventMetadata): EncodedEvent;
}

const UTC_TIME = /^.{10}T.{8}(?:\.\d{1,6})?Z$/;
const CLOSING_BRACE = 0x7d;

export function createEncoder(catalog: CompiledCatalog): Encoder {
  const { registry, validateWritten, entries } = catalogMint.open(catalog, 'catalog');
  const { limits } = registry;
  const byPrototype = new Map(
    entries.map((entry) => [entry.shape.prototype, { ...entry, start: opening(entry.contract) }]),
  );

  function encode(value: object, metadata: EventMetadata): EncodedEvent {
    const entry = isRecord(value) ? byPrototype.get(Object.getPrototypeOf(value)) : undefined;
    if (!entry)
      throw new ContractRefusal(
        'WRONG_TYPE',
        '$',
        'must be exactly an instance of a registered payload type',
      );
    const head = entry.start + metadataFields(metadata);
    const written = new PayloadWriter(limits).write(value, entry.shape);
    const payloadStart = Buffer.byteLength(head);
    const size = payloadStart + written.bytes + 1;
    if (size > limits.envelopeBytes) {
      throw new ContractRefusal(
        'LIMIT_EXCEEDED',
        '$',
        `exceeds the envelopeBytes limit of ${limits.envelopeBytes}`,
      );
    }
    const envelope = Buffer.allocUnsafe(size);
    envelope.write(head);
    envelope.write(written.text, payloadStart);
    envelope[size - 1] = CLOSING_BRACE;
    const payload = envelope.subarray(payloadStart, size - 1);
    const validate = written.shortNumbers ? validateWritten : registry.validate;
    const verdict = validate(entry.contract.schemaId, payload);
    if (!verdict.valid) throw new ContractRefusal('SCHEMA_VIOLATION', verdict.path, verdict.problem);
    return { contract: entry.contract, envelope, payload };
  }

  return Object.freeze({ encode });
}

function opening({ id, version, schemaId, schemaSha256, destination }: CompiledContract): string {
  const fields = {
    envelopeVersion: 1,
    contractId: id,
    contractVersion: version,
    schemaId,
    schemaSha256,
    destination,
  };
  return JSON.stringify(fields).slice(0, -1);
}

function metadataFields(metadata: EventMetadata): string {
  if (!isRecord(metadata)) throw invalidArgument('metadata', 'must be an object');
  const { eventId, occurredAt, tenant, aggregateType, aggregateId, correlationId } = metadata;
  if (typeof eventId !== 'string' || !UUID.test(eventId) || eventId !== eventId.toLowerCase()) {
    throw invalidArgument('eventId', 'must be a UUID in lowercase');
  }
  if (typeof occurredAt !== 'string' || !UTC_TIME.test(occurredAt) || !isDateTime(occurredAt)) {
    throw invalidArgument('occurredAt', 'must be an RFC 3339 time in UTC, with up to six decimals');
  }
  return (
    `,"eventId":"${eventId}","occurredAt":"${occurredAt}","tenant":"${canonicalName(tenant, 'tenant')}"` +
    `,"aggregateType":${JSON.stringify(identifier(aggregateType, 'aggregateType'))}` +
    `,"aggregateId":${JSON.stringify(identifier(aggregateId, 'aggregateId'))}` +
    `,"correlationId":${JSON.stringify(identifier(correlationId, 'correlationId'))},"payload":`
  );
}
