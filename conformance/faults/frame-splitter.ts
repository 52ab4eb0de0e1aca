/** Cuts a byte stream into whole frames. `lengthOf` may ask for just the header while that is incomplete. */
export class FrameSplitter {
  private chunks: Buffer[] = [];
  private length = 0;
  private needed = 1;

  constructor(private readonly lengthOf: (bytes: Buffer) => number) {}

  push(chunk: Buffer): Buffer[] {
    this.chunks.push(chunk);
    this.length += chunk.length;
    if (this.length < this.needed) return [];
    const frames: Buffer[] = [];
    let rest = Buffer.concat(this.chunks);
    while (rest.length >= (this.needed = this.lengthOf(rest))) {
      frames.push(rest.subarray(0, this.needed));
      rest = rest.subarray(this.needed);
    }
    this.chunks = [rest];
    this.length = rest.length;
    return frames;
  }
}
