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
  const fields: Buffer[] = [];
  const reader = new WireReader(frame, flexible, 8);
  const each = (read: () => void): void => {
    for (let left = reader.count(); left > 0; left--) {
      read();
      reader.skipTags();
    }
  };
  reader.skipTags();
  each(() => {
    if (version >= 13) reader.take(16);
    else reader.string();
    each(() => {
      reader.int32(); // The partition.
      fields.push(reader.take(2));
      reader.take(version >= 5 ? 24 : version >= 2 ? 16 : 8); // Its offsets and time.
      if (version < 8) return;
      each(() => {
        reader.int32(); // A record's index, and then its error.
        reader.string();
      });
      reader.string();
    });
  });
  return fields;
}
