import { demand } from '../../harness/check';
import type { Fork } from './fork';
import { encoding } from './samples';

/** An envelope that the implementation wrote, and reads back. */
export async function ownEnvelope(fork: Fork) {
  const { envelope, validated } = await fork.accepts('an order', 'encode', encoding());
  await fork.accepts("the encoder's own envelope", 'parse', { bytes: envelope, as: 'envelope' });
  const [bytes, own] = [Buffer.from(envelope, 'base64'), Buffer.from(validated, 'base64')];
  const start = bytes.lastIndexOf(own);
  demand(start >= 0, 'the validated bytes in the envelope', 'they are not in it');
  return {
    bytes,
    /** The same envelope around other bytes, so that a parser which knows its members still reaches them. */
    around: (payload: string | Buffer) =>
      Buffer.concat([bytes.subarray(0, start), Buffer.from(payload), bytes.subarray(start + own.length)]),
  };
}
