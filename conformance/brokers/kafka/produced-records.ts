import { CompressionCodecs } from 'kafkajs';
import { readProduce } from '../../faults/kafka/requests';
import './codecs';

const LENGTH_AT = 8;
const MAGIC_AT = 16;
const CODEC_AT = 22;
const RECORDS_AT = 61;

interface Codec {
  decompress(bytes: Buffer): Promise<Buffer>;
}

/** Batch by batch. What cannot be unpacked is given as it is. */
export const unpackRecords = (records: Buffer): Promise<Buffer[]> =>
  Promise.all(batchesIn(records).map((batch) => unpack(batch).catch(() => batch)));

export const producedRecords = async (request: Buffer): Promise<Buffer[]> =>
  (await Promise.all(readProduce(request).map(({ records }) => unpackRecords(records)))).flat();

function batchesIn(records: Buffer): Buffer[] {
  const batches: Buffer[] = [];
  let rest = records;
  while (rest.length > RECORDS_AT && rest[MAGIC_AT] === 2) {
    const length = LENGTH_AT + 4 + rest.readUInt32BE(LENGTH_AT);
    batches.push(rest.subarray(0, length));
    rest = rest.subarray(length);
  }
  return rest.length > 0 ? [...batches, rest] : batches;
}

async function unpack(batch: Buffer): Promise<Buffer> {
  const codecs = CompressionCodecs as Partial<Record<number, () => Codec>>;
  const type = batch.readUInt8(CODEC_AT) & 0b111;
  return (await codecs[type]?.().decompress(batch.subarray(RECORDS_AT))) ?? batch;
}
