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
  return readStart(new WireReader(frame, false, 4));
}

/** The record batches that a Produce request has for each partition. */
export function readProduce(frame: Buffer): Buffer[] {
  const reader = new WireReader(frame, false, 4);
  const { version = 0 } = readStart(reader) ?? {};
  reader.int32(); // The time-out.
  const records: Buffer[] = [];
  for (let topics = reader.count(); topics > 0; topics--) {
    if (version >= 13) reader.take(16);
    else reader.string();
    for (let partitions = reader.count(); partitions > 0; partitions--) {
      reader.int32();
      records.push(reader.take(reader.count()));
      reader.skipTags();
    }
    reader.skipTags();
  }
  return records;
}

function readStart(reader: WireReader): KafkaRequest | undefined {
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

export const clientIdOf = (frame: Buffer): string => new WireReader(frame, false, 12).string();

/** A trigger for faults. A marker would not do, as records may be compressed. */
export function isProduce(frame: Buffer): boolean {
  return readRequest(frame)?.apiKey === PRODUCE;
}
