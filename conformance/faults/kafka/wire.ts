/** Reads Kafka's primitives. In a flexible version, lengths are varints and structures end in tagged fields. */
export class WireReader {
  constructor(
    readonly bytes: Buffer,
    public flexible = false,
    public offset = 0,
  ) {}

  take(length: number): Buffer {
    if (length < 0 || this.offset + length > this.bytes.length)
      throw new Error('A Kafka frame ends before its fields do.');
    return this.bytes.subarray(this.offset, (this.offset += length));
  }

  int16(): number {
    return this.take(2).readInt16BE();
  }

  int32(): number {
    return this.take(4).readInt32BE();
  }

  varint(): number {
    let value = 0;
    for (let shift = 0; shift < 35; shift += 7) {
      const byte = this.take(1).readUInt8();
      value += (byte & 0x7f) * 2 ** shift;
      if (byte < 0x80) return value;
    }
    throw new Error('A Kafka varint is longer than five bytes.');
  }

  /** The length of an array or of a byte string. Null counts as empty. */
  count(): number {
    return Math.max(0, this.flexible ? this.varint() - 1 : this.int32());
  }

  /** Null reads as empty. */
  string(): string {
    return this.take(Math.max(0, this.flexible ? this.varint() - 1 : this.int16())).toString();
  }

  /** An array of structures, each as `read` gives it. */
  each<T>(read: () => T): T[] {
    const items: T[] = [];
    for (let left = this.count(); left > 0; left--) {
      items.push(read());
      this.skipTags();
    }
    return items;
  }

  /** An array of topics with an array of partitions in each. A topic has an id in place of its name where `byId` says so. */
  eachPartition<T>(byId: boolean, read: (topic: string, partition: number) => T): T[] {
    return this.each(() => {
      const topic = byId ? this.take(16).toString('hex') : this.string();
      return this.each(() => read(topic, this.int32()));
    }).flat();
  }

  skipTags(): void {
    for (let left = this.flexible ? this.varint() : 0; left > 0; left--) {
      this.varint();
      this.take(this.varint());
    }
  }
}

export function int16(value: number): Buffer {
  const bytes = Buffer.alloc(2);
  bytes.writeInt16BE(value);
  return bytes;
}

export function int32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(value);
  return bytes;
}

export function varint(value: number): Buffer {
  return value < 0x80 ? Buffer.of(value) : Buffer.concat([Buffer.of(value | 0x80), varint(value >>> 7)]);
}

export function string(text: string, flexible: boolean): Buffer {
  const bytes = Buffer.from(text);
  return Buffer.concat([flexible ? varint(bytes.length + 1) : int16(bytes.length), bytes]);
}
