import { FrameSplitter } from '../frame-splitter';

const SIZE_BYTES = 4;
/** Kafka's default `socket.request.max.bytes`. A TLS greeting reads as a larger size. */
const MAX_FRAME_BYTES = 100 * 1024 * 1024;

/** Cuts a byte stream into Kafka's size-prefixed frames. Each frame keeps its prefix. */
export const kafkaFrames = (): FrameSplitter => new FrameSplitter(frameLength);

function frameLength(bytes: Buffer): number {
  if (bytes.length < SIZE_BYTES) return SIZE_BYTES;
  const size = bytes.readUInt32BE();
  if (size > MAX_FRAME_BYTES)
    throw new Error(`A frame of ${size} bytes is not plain Kafka traffic. The proxy cannot read TLS.`);
  return SIZE_BYTES + size;
}

export function frameOf(...parts: Buffer[]): Buffer {
  const frame = Buffer.concat([Buffer.alloc(SIZE_BYTES), ...parts]);
  frame.writeUInt32BE(frame.length - SIZE_BYTES);
  return frame;
}
