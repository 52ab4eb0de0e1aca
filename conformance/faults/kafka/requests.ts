import { APIS, PRODUCE } from './apis';
import { WireReader } from './wire';

export interface KafkaRequest {
  readonly apiKey: number;
  readonly version: number;
  readonly correlationId: number;
  readonly flexible: boolean;
  /** Of a Produce request: 0, 1, or -1 for all. */
  readonly acks?: number;
}

/** Undefined for an API that the proxy has no need to read. `body` stands behind the fields that are given. */
export function readRequest(frame: Buffer): (KafkaRequest & { body: WireReader }) | undefined {
  const body = new WireReader(frame, false, 4);
  const apiKey = body.int16();
  const api = APIS[apiKey];
  if (!api) return undefined;
  const [version, correlationId] = [body.int16(), body.int32()];
  body.string(); // The client id, which keeps its old encoding in flexible versions.
  const flexible = (body.flexible = version >= api.flexibleFrom);
  body.skipTags();
  if (apiKey === PRODUCE && version >= 3) body.string(); // The transactional id.
  const acks = apiKey === PRODUCE ? body.int16() : undefined;
  return { apiKey, version, correlationId, flexible, acks, body };
}

/** The record batches that a Produce request has for each partition. */
export function readProduce(frame: Buffer): { topic: string; records: Buffer }[] {
  const { version = 0, body } = readRequest(frame) ?? {};
  body?.int32(); // The time-out.
  return body?.eachPartition(version >= 13, (topic) => ({ topic, records: body.take(body.count()) })) ?? [];
}

export const clientIdOf = (frame: Buffer): string => new WireReader(frame, false, 12).string();

/** A trigger for faults. A marker would not do, as records may be compressed. */
export function isProduce(frame: Buffer): boolean {
  return readRequest(frame)?.apiKey === PRODUCE;
}
