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

/** The records of a Produce request, unpacked, batch by batch. What cannot be unpacked is given as it is. */
export function producedRecords(request: Buffer): Promise<Buffer[]> {
  const batches = readProduce(request).flatMap(batchesIn);
  return Promise.all(batches.map((batch) => unpack(batch).catch(() => batch)));
}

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
