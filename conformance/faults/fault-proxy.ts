import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { errorMessage } from '../support/error-message';
import { ProxyLink, type Address, type LinkEvents, type Tap } from './proxy-link';

export type { Address, Tap };

/** Picks the request that sets a fault off: ASCII text that it holds, or a test of what the tap passes on. */
export type Trigger = string | ((request: Buffer) => boolean);

/** What one fault did. A check whose fault never fired has proven nothing. */
export interface Fault {
  readonly kind: 'hold-replies' | 'drop-replies' | 'black-hole' | 'cut';
  /** False while the fault waits for its trigger. */
  active: boolean;
  /** Bytes held or discarded. */
  bytes: number;
  /** Connections closed or turned away. */
  connections: number;
}

const LOOPBACK = '127.0.0.1';
const portOf = (server: Server): number => (server.address() as AddressInfo).port;
const UNCHANGED: Tap = { requests: (chunk) => [chunk], replies: (chunk) => [chunk] };

/** A loopback TCP proxy with at most one fault in force. A new fault replaces the last. */
export class FaultProxy implements Address {
  readonly host = LOOPBACK;
  port = 0;
  /** Totals of what was let through. */
  readonly counts = { connections: 0, requestBytes: 0, replyBytes: 0 };
  /** How many reads of a reply have been held or lost. */
  withheld = 0;
  /** Traffic that the tap could not read. Its connection was closed. */
  readonly problems: string[] = [];
  /** Stands between each new connection and its tap. */
  wrapTap = (tap: Tap, _link: ProxyLink): Tap => tap;
  private fault?: Fault;
  private trigger?: Trigger;
  protected readonly links = new Set<ProxyLink>();
  /** Both ends of every connection, whatever its state. */
  private readonly sockets = new Set<Socket>();
  private readonly listeners = new Map<string, Promise<Server>>();
  private readonly portWatchers: ((port: number) => void)[] = [];
  private closed = false;

  static start<Kind extends FaultProxy>(this: new () => Kind, target: Address): Promise<Kind> {
    return new this().listen(target);
  }

  /** Clients connected now. */
  get openConnections(): number {
    return this.links.size;
  }

  /** Clients that still hold a connection that `silence` took. */
  get silentConnections(): number {
    return [...this.links].filter(({ silent }) => silent).length;
  }

  /** Tells of each port on which it listens, now or later, before any client learns of it. */
  watchPorts(watcher: (port: number) => void): void {
    this.portWatchers.push(watcher);
    for (const listener of this.listeners.values()) void listener.then((server) => watcher(portOf(server)));
  }

  /** Requests reach the server, and replies wait until `restore`. */
  holdReplies(after?: Trigger): Readonly<Fault> {
    return this.impose('hold-replies', after);
  }

  /** Requests reach the server, and replies are lost. */
  dropReplies(after?: Trigger): Readonly<Fault> {
    return this.impose('drop-replies', after);
  }

  /** Connections open and stay open, and nothing crosses. The trigger itself is lost too. */
  blackHole(from?: Trigger): Readonly<Fault> {
    return this.impose('black-hole', from);
  }

  /** Closes every connection, with what it held, and turns new ones away. */
  cut(): Readonly<Fault> {
    const fault = this.impose('cut');
    fault.connections = this.links.size;
    for (const link of this.links) link.destroy();
    for (const socket of this.sockets) socket.destroy();
    this.links.clear();
    return fault;
  }

  /** The connections open now carry nothing more and never close, as when their server vanishes. New ones work. */
  silence(): number {
    const links = [...this.links].filter(({ silent }) => !silent);
    for (const link of links) {
      link.silent = true;
      link.server.destroy();
    }
    return links.length;
  }

  /** Ends the fault: held replies are released, and connections that lost bytes are closed. */
  restore(): void {
    this.fault = undefined;
    for (const link of this.links) {
      if (link.damaged) link.destroy();
      else link.flush();
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    this.cut();
    const servers = await Promise.all(this.listeners.values());
    await Promise.all(servers.map((server) => new Promise((resolve) => server.close(resolve))));
  }

  protected async listen(target: Address): Promise<this> {
    this.port = (await this.routeTo(target)).port;
    return this;
  }

  /** The proxy's own address for a server. Faults cover every route. */
  protected async routeTo(target: Address): Promise<Address> {
    if (this.closed) return this;
    const key = `${target.host}:${target.port}`;
    const listener = this.listeners.get(key) ?? this.openListener(target);
    this.listeners.set(key, listener);
    return { host: LOOPBACK, port: portOf(await listener) };
  }

  protected dial(_client: Socket, { host, port }: Address): Socket | Promise<Socket> {
    return connect({ host, port, noDelay: true });
  }

  protected createTap(_link?: ProxyLink): Tap {
    return UNCHANGED;
  }

  private async openListener(target: Address): Promise<Server> {
    const server = createServer({ noDelay: true }, (client) => void this.accept(client, target));
    await once(server.listen(0, LOOPBACK), 'listening');
    for (const watcher of this.portWatchers) watcher(portOf(server));
    return server;
  }

  private impose(kind: Fault['kind'], trigger?: Trigger): Fault {
    this.trigger = trigger;
    return (this.fault = { kind, active: trigger === undefined, bytes: 0, connections: 0 });
  }

  private async accept(client: Socket, target: Address): Promise<void> {
    this.track(client);
    if (this.fault?.kind === 'cut') {
      this.fault.connections += 1;
      client.resetAndDestroy();
      return;
    }
    this.counts.connections += 1;
    try {
      const server = this.track(await this.dial(client, target));
      const tapOf = (link: ProxyLink): Tap => this.wrapTap(this.createTap(link), link);
      if (client.destroyed) server.destroy();
      else this.links.add(new ProxyLink(client, server, tapOf, this.events));
    } catch {
      client.destroy(); // As the client would find a server that is away.
    }
  }

  private track(socket: Socket): Socket {
    this.sockets.add(socket);
    return socket.on('error', () => undefined).once('close', () => this.sockets.delete(socket));
  }

  private setsOff(link: ProxyLink, bytes: Buffer): boolean {
    if (typeof this.trigger !== 'string') return this.trigger?.(bytes) ?? true;
    const window = Buffer.concat([link.recent, bytes]);
    link.recent = window.subarray(-this.trigger.length);
    return window.includes(this.trigger);
  }

  private readonly events: LinkEvents = {
    request: (link, bytes) => {
      const { fault } = this;
      if (fault) fault.active ||= this.setsOff(link, bytes);
      if (fault?.active && fault.kind === 'black-hole') {
        fault.bytes += bytes.length;
        link.damaged = true;
      } else if (link.server.writable) {
        this.counts.requestBytes += bytes.length;
        link.server.write(bytes);
      }
    },
    reply: (link, bytes) => {
      if (this.fault?.active) {
        this.fault.bytes += bytes.length;
        this.withheld += 1;
        if (this.fault.kind === 'hold-replies') link.held.push(bytes);
        else link.damaged = true;
      } else if (!link.damaged) {
        this.counts.replyBytes += bytes.length;
        link.held.push(bytes);
        link.flush();
      }
    },
    serverClosed: (link) => {
      if (!this.fault?.active) link.flush();
    },
    clientClosed: (link) => {
      this.links.delete(link);
    },
    tapFailed: (error) => this.problems.push(errorMessage(error)),
  };
}
