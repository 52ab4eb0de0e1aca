import type { KafkaRequest } from './requests';
import { WireReader } from './wire';

/** True of a record that was stored: its leader has it, and too few replicas do. */
export const TOO_FEW_REPLICAS = { code: 20, name: 'NOT_ENOUGH_REPLICAS_AFTER_APPEND' };

/** The same, of a record that was turned away for it. */
export const NOT_ENOUGH_REPLICAS = 19;

type Layout = Pick<KafkaRequest, 'version' | 'flexible'>;

/** A Produce reply with that error for every partition, and every other byte as it was. */
export function refuseProduce(frame: Buffer, layout: Layout): Buffer {
  const refused = Buffer.from(frame);
  for (const field of errorFields(refused, layout)) field.writeInt16BE(TOO_FEW_REPLICAS.code);
  return refused;
}

/** The code of the first error in a Produce reply. */
export function produceError(frame: Buffer, layout: Layout): number | undefined {
  return errorFields(frame, layout)
    .map((field) => field.readInt16BE())
    .find(Boolean);
}

/** The two bytes of each partition's error code. */
function errorFields(frame: Buffer, { version, flexible }: Layout): Buffer[] {
  const reader = new WireReader(frame, flexible, 8);
  reader.skipTags();
  return reader.eachPartition(version >= 13, () => {
    const field = reader.take(2);
    reader.take(version >= 5 ? 24 : version >= 2 ? 16 : 8); // Its offsets and time.
    if (version < 8) return field;
    reader.each(() => [reader.int32(), reader.string()]); // Each record's index and error.
    reader.string();
    return field;
  });
}
