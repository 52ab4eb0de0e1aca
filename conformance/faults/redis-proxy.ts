import type { Tap } from './fault-proxy';
import { RefusingProxy } from './refusing-proxy';

/** The reply to XADD: the id of the new entry. */
const ENTRY_ID = /\$\d+\r\n\d{13}-\d+\r\n/g;

export class RedisProxy extends RefusingProxy {
  protected override createTap(): Tap {
    return {
      requests: (chunk) => [chunk],
      replies: (chunk) => [this.refusesForNow ? this.refuse(chunk) : chunk],
    };
  }

  private refuse(chunk: Buffer): Buffer {
    const refused = chunk.toString('latin1').replace(ENTRY_ID, () => {
      const [code, text] =
        this.refusals.length % 2
          ? ['READONLY', "You can't write against a read only replica."]
          : ['OOM', "command not allowed when used memory > 'maxmemory'."];
      this.refusals.push(code);
      return `-${code} ${text}\r\n`;
    });
    return Buffer.from(refused, 'latin1');
  }
}
