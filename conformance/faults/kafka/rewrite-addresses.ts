import type { Address } from '../proxy-link';
import { APIS, NODE_ENDPOINTS, type Field } from './apis';
import { frameOf } from './frames';
import type { KafkaRequest } from './requests';
import { int32, string, varint, WireReader } from './wire';

type Reroute = (address: Address) => Promise<Address>;

const CORRELATION_ID = 4;
const NODE_ENDPOINTS_TAG = 0;

/** The reply with each broker address replaced, and every other byte as it was. */
export async function rewriteAddresses(
  frame: Buffer,
  { apiKey, version, flexible }: Pick<KafkaRequest, 'apiKey' | 'version' | 'flexible'>,
  reroute: Reroute,
): Promise<Buffer> {
  const fields = APIS[apiKey]?.reply?.(version);
  if (!fields?.length) return frame;
  const reply = new WireReader(frame.subarray(4), flexible);
  return frameOf(await new Rewriter(reply, reroute).rewrite([CORRELATION_ID, 'tags', ...fields]));
}

class Rewriter {
  private readonly parts: Buffer[] = [];
  private copiedTo = 0;

  constructor(
    private readonly reader: WireReader,
    private readonly reroute: Reroute,
  ) {}

  async rewrite(fields: Field[]): Promise<Buffer> {
    await this.walk(fields);
    return Buffer.concat([...this.parts, this.reader.bytes.subarray(this.copiedTo)]);
  }

  private async walk(fields: Field[]): Promise<void> {
    const { reader } = this;
    for (const field of fields) {
      if (typeof field === 'number') reader.take(field);
      else if (field === 'string') reader.string();
      else if (field === 'bytes') reader.take(reader.count());
      else if (field === 'tags') reader.skipTags();
      else if (field === 'address') await this.address();
      else if (field === 'endpoints') await this.endpoints();
      else for (let left = reader.count(); left > 0; left--) await this.walk(field.each);
    }
  }

  private async address(): Promise<void> {
    const start = this.reader.offset;
    const advertised = { host: this.reader.string(), port: this.reader.int32() };
    // A reply that carries an error names no node, with the port -1.
    if (advertised.port <= 0) return;
    const { host, port } = await this.reroute(advertised);
    this.replaceFrom(start, string(host, this.reader.flexible), int32(port));
  }

  private async endpoints(): Promise<void> {
    const { reader } = this;
    for (let left = reader.varint(); left > 0; left--) {
      const tag = reader.varint();
      const start = reader.offset;
      const value = reader.take(reader.varint());
      if (tag !== NODE_ENDPOINTS_TAG) continue;
      const rewritten = await new Rewriter(new WireReader(value, true), this.reroute).rewrite(NODE_ENDPOINTS);
      this.replaceFrom(start, varint(rewritten.length), rewritten);
    }
  }

  private replaceFrom(start: number, ...replacement: Buffer[]): void {
    this.parts.push(this.reader.bytes.subarray(this.copiedTo, start), ...replacement);
    this.copiedTo = this.reader.offset;
  }
}
