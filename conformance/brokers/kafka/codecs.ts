import { decompress as unzstd } from 'fzstd';
import { CompressionCodecs, CompressionTypes } from 'kafkajs';
import snappy from 'kafkajs-snappy';
import { decompress as unlz4 } from 'lz4js';

const reading = (decompress: (bytes: Uint8Array) => Uint8Array) => () => ({
  decompress: (bytes: Buffer) => Promise.resolve(Buffer.from(decompress(bytes))),
});

// A topic that the suite did not create keeps records as their producer compressed them, and kafkajs reads only gzip.
CompressionCodecs[CompressionTypes.Snappy] = snappy;
CompressionCodecs[CompressionTypes.LZ4] = reading(unlz4);
CompressionCodecs[CompressionTypes.ZSTD] = reading(unzstd);
