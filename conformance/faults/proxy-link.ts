import { connect, type Socket } from 'node:net';

export interface Address {
  readonly host: string;
  readonly port: number;
}

/** Reads or rewrites one connection's bytes. Each method returns what to pass on, which may be nothing yet. */
export interface Tap {
  requests(chunk: Buffer): Buffer[];
  replies(chunk: Buffer): Buffer[] | Promise<Buffer[]>;
}

export interface LinkEvents {
  request(link: ProxyLink, bytes: Buffer): void;
  reply(link: ProxyLink, bytes: Buffer): void;
  /** The server has closed, and every reply before that has been reported. */
  serverClosed(link: ProxyLink): void;
  clientClosed(link: ProxyLink): void;
  tapFailed(error: unknown): void;
}

/** One client connection and its twin to the server. The proxy decides what crosses. */
export class ProxyLink {
  /** Replies kept back, in order. */
  held: Buffer[] = [];
  /** Bytes were discarded, so the stream can never be resumed. */
  damaged = false;
  serverClosed = false;
  /** The end of what the client has sent, so that a marker split between two reads is still seen. */
  recent: Buffer = Buffer.alloc(0);
  readonly server: Socket;

  constructor(
    readonly client: Socket,
    target: Address,
    tap: Tap,
    events: LinkEvents,
  ) {
    this.server = connect({ host: target.host, port: target.port, noDelay: true });
    const abandon = (error: unknown): void => {
      events.tapFailed(error);
      this.destroy();
    };
    client.on('data', (chunk: Buffer) => {
      try {
        for (const bytes of tap.requests(chunk)) events.request(this, bytes);
      } catch (error) {
        abandon(error);
      }
    });
    let replies = Promise.resolve();
    const inOrder = (step: () => Promise<void> | void): void => {
      replies = replies.then(step).catch(abandon);
    };
    this.server.on('data', (chunk: Buffer) => {
      inOrder(async () => {
        for (const bytes of await tap.replies(chunk)) events.reply(this, bytes);
      });
    });
    this.server.once('close', () => {
      inOrder(() => {
        this.serverClosed = true;
        events.serverClosed(this);
      });
    });
    client.once('close', () => {
      this.server.destroySoon();
      events.clientClosed(this);
    });
    // `close` follows every socket error.
    for (const socket of [client, this.server]) socket.on('error', () => undefined);
  }

  /** Passes on the held replies, and the server's close if that came meanwhile. */
  flush(): void {
    for (const bytes of this.held.splice(0)) this.client.write(bytes);
    if (this.serverClosed) this.client.destroySoon();
  }

  destroy(): void {
    this.held = [];
    this.client.destroy();
    this.server.destroy();
  }
}
