import { FrameSplitter } from '../../faults/frame-splitter';

const [HEAD_BYTES, GREETING] = [7, 'AMQP\0\0\x09\x01'];
const [METHOD, CONTENT_HEADER, CONTENT_BODY] = [1, 2, 3];
const ARGUMENTS_AT = HEAD_BYTES + 4;

/** A number is that many bytes, `passive` is the flags of a declaration, and the rest are short strings. */
export type Field = number | 'passive' | 'vhost' | 'exchange' | 'entrance' | 'queue' | 'type' | 'key';
export type Names = Partial<Record<Field, string>>;

/** The methods of AMQP 0-9-1 that hold a name, by class and number, as far as their last. */
const METHODS: Readonly<Partial<Record<string, Field[]>>> = {
  '10.40': ['vhost'],
  '40.10': [2, 'exchange', 'type', 'passive'],
  '40.20': [2, 'exchange'],
  '40.30': [2, 'exchange', 'exchange'],
  '40.40': [2, 'exchange', 'exchange'],
  '50.10': [2, 'queue', 'passive'],
  '50.11': ['queue'],
  '50.20': [2, 'queue', 'exchange'],
  '50.30': [2, 'queue'],
  '50.40': [2, 'queue'],
  '50.50': [2, 'queue', 'exchange'],
  '60.20': [2, 'queue'],
  '60.40': [2, 'entrance', 'key'],
  '60.60': ['key', 9, 'exchange'],
  '60.70': [2, 'queue'],
  '60.71': [9, 'exchange'],
};

export const amqpFrames = (): FrameSplitter =>
  new FrameSplitter((bytes) => {
    if (bytes.length < GREETING.length || bytes.toString('latin1', 0, GREETING.length) === GREETING)
      return GREETING.length;
    if ((bytes[0] ?? 0) > 8) throw new Error('The suite reads only AMQP 0-9-1, with no TLS.');
    return HEAD_BYTES + bytes.readUInt32BE(3) + 1;
  });

const methodOf = (frame: Buffer): string =>
  frame[0] === METHOD ? `${frame.readUInt16BE(7)}.${frame.readUInt16BE(9)}` : '';
const fieldsOf = (frame: Buffer): Field[] => METHODS[methodOf(frame)] ?? [];
export const isDeletion = (frame: Buffer): boolean => ['40.20', '50.40'].includes(methodOf(frame));

function split(frame: Buffer): [Field, Buffer][] {
  let at = ARGUMENTS_AT;
  return fieldsOf(frame).map((field) => {
    const length = typeof field === 'number' ? field : field === 'passive' ? 1 : 1 + frame.readUInt8(at);
    return [field, frame.subarray(at, (at += length))];
  });
}

export const namesIn = (frame: Buffer): Names =>
  Object.fromEntries(split(frame).map(([field, bytes]) => [field, bytes.toString('utf8', 1)]));

/** The frame with each name that `rename` gives another for. Where it gives one, a declaration only asks. */
export function renamed(frame: Buffer, rename: (field: Field, name: string) => string | undefined): Buffer {
  let [at, isRenamed] = [ARGUMENTS_AT, false];
  const parts = split(frame).map(([field, bytes]) => {
    at += bytes.length;
    if (field === 'passive') return Buffer.of(bytes.readUInt8() | Number(isRenamed));
    const name = typeof field === 'number' ? undefined : rename(field, bytes.toString('utf8', 1));
    if (name === undefined) return bytes;
    isRenamed = true;
    return Buffer.concat([Buffer.of(Buffer.byteLength(name)), Buffer.from(name)]);
  });
  if (parts.length === 0) return frame;
  const whole = Buffer.concat([frame.subarray(0, ARGUMENTS_AT), ...parts, frame.subarray(at)]);
  whole.writeUInt32BE(whole.length - HEAD_BYTES - 1, 3);
  return whole;
}

/** Makes a function that gives each frame back by itself, but those of a publish together, with the last of them. */
export function gatherPublishes(): (frame: Buffer) => Buffer[] {
  const open = new Map<number, { frames: Buffer[]; left: number }>();
  return (frame) => {
    const channel = frame.readUInt16BE(1);
    if (fieldsOf(frame).includes('entrance')) open.set(channel, { frames: [], left: Infinity });
    const publish = open.get(channel);
    if (!publish) return [frame];
    publish.frames.push(frame);
    if (frame[0] === CONTENT_HEADER) publish.left = Number(frame.readBigUInt64BE(ARGUMENTS_AT));
    if (frame[0] === CONTENT_BODY) publish.left -= payloadOf(frame).length;
    return publish.left <= 0 && open.delete(channel) ? publish.frames : [];
  };
}

export const payloadOf = (frame: Buffer): Buffer => frame.subarray(HEAD_BYTES, -1);
