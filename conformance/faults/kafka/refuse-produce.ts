import type { KafkaRequest } from './requests';
import { WireReader } from './wire';

/** True of a record that was stored: its leader has it, and too few replicas do. */
export const TOO_FEW_REPLICAS = { code: 20, name: 'NOT_ENOUGH_REPLICAS_AFTER_APPEND' };

/** A Produce reply with that error for every partition, and every other byte as it was. */
export function refuseProduce(
  frame: Buffer,
  { version, flexible }: Pick<KafkaRequest, 'version' | 'flexible'>,
): Buffer {
  const refused = Buffer.from(frame);
  const reader = new WireReader(refused, flexible, 8);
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
      reader.take(2).writeInt16BE(TOO_FEW_REPLICAS.code);
      reader.take(version >= 5 ? 24 : version >= 2 ? 16 : 8); // Its offsets and time.
      if (version < 8) return;
      each(() => {
        reader.int32(); // A record's index, and then its error.
        reader.string();
      });
      reader.string();
    });
  });
  return refused;
}
