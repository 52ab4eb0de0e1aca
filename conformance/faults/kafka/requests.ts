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

/** Undefined for an API that the proxy has no need to read. */
export function readRequest(frame: Buffer): KafkaRequest | undefined {
  const reader = new WireReader(frame, false, 4);
  const apiKey = reader.int16();
  const api = APIS[apiKey];
  if (!api) return undefined;
  const version = reader.int16();
  const request = { apiKey, version, correlationId: reader.int32(), flexible: version >= api.flexibleFrom };
  if (apiKey !== PRODUCE) return request;
  reader.string(); // The client id, which keeps its old encoding in flexible versions.
  reader.flexible = request.flexible;
  reader.skipTags();
  if (version >= 3) reader.string(); // The transactional id.
  return { ...request, acks: reader.int16() };
}

/** A trigger for faults. A marker would not do, as records may be compressed. */
export function isProduce(frame: Buffer): boolean {
  return readRequest(frame)?.apiKey === PRODUCE;
}
