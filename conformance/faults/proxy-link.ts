import type { Socket } from 'node:net';

export interface Address {
  readonly host: string;
  readonly port: number;
}

/**
 * Reads or rewrites one connection's bytes. Each method returns what to pass on, which may be nothing yet.
 * It is called as the bytes come, and its results cross in order.
 */
export interface Tap {
  requests(chunk: Buffer): Buffer[] | Promise<Buffer[]>;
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

/** One empty part, which lets a close wait in a lane behind the bytes before it. */
const inItsTurn = (): Buffer[] => [Buffer.alloc(0)];

/** One client connection and its twin to the server. The proxy decides what crosses. */
export class ProxyLink {
  /** Replies kept back, in order. */
  held: Buffer[] = [];
  /** Bytes were discarded, so the stream can never be resumed. */
  damaged = false;
  /** Nothing crosses any more, and the client is never told. */
  silent = false;
  serverClosed = false;
  /** The end of what the client has sent, so that a marker split between two reads is still seen. */
  recent: Buffer = Buffer.alloc(0);

  constructor(
    readonly client: Socket,
    readonly server: Socket,
    createTap: (link: ProxyLink) => Tap,
    private readonly events: LinkEvents,
  ) {
    const tap = createTap(this);
    const [toServer, toClient] = [this.lane(), this.lane()];
    const forward =
      (lane: typeof toServer, way: keyof Tap, event: 'request' | 'reply') => (chunk: Buffer) => {
        const pass = (bytes: Buffer): void => events[event](this, bytes);
        if (!this.silent) lane(() => tap[way](chunk), pass);
      };
    client.on('data', forward(toServer, 'requests', 'request'));
    server.on('data', forward(toClient, 'replies', 'reply'));
    server.once('close', () => {
      toClient(inItsTurn, () => {
        this.serverClosed = true;
        if (!this.silent) events.serverClosed(this);
      });
    });
    client.once('close', () => {
      // A request that is still being held reaches the server, as one delayed in the network would.
      toServer(inItsTurn, () => server.end());
      events.clientClosed(this);
    });
    // `close` follows every socket error.
    for (const socket of [client, server]) socket.on('error', () => undefined);
    client.resume();
  }

  /** Passes on the held replies, and the server's close if that came meanwhile. */
  flush(): void {
    for (const bytes of this.held.splice(0)) this.client.write(bytes);
    if (this.serverClosed && !this.silent) this.client.destroySoon();
  }

  destroy(): void {
    this.held = [];
    this.client.destroy();
    this.server.destroy();
  }

  /** One direction: reads at once, and passes on in order. */
  private lane(): (read: () => ReturnType<Tap['replies']>, pass: (bytes: Buffer) => unknown) => void {
    let last = Promise.resolve();
    return (read, pass) => {
      const parts = new Promise<Buffer[]>((resolve) => resolve(read()));
      last = Promise.all([parts, last])
        .then(([ready]) => ready.forEach((bytes) => pass(bytes)))
        .catch((error: unknown) => {
          this.events.tapFailed(error);
          this.destroy();
        });
    };
  }
}
