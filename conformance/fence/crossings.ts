import { once } from 'node:events';
import {
  connect,
  createServer,
  type ListenOptions,
  type NetConnectOpts,
  type Server,
  type Socket,
} from 'node:net';
import { Transform } from 'node:stream';
import { deferred } from '../support/waiting';

const OPTIONS = { allowHalfOpen: true, noDelay: true };

/**
 * The connections into and out of one sealed network. An engine takes a while to freeze or kill a container,
 * so these stand still from the moment that it is asked to.
 */
export class Crossings {
  private readonly servers = new Set<Server>();
  private readonly sockets = new Set<Socket>();
  private standstill?: ReturnType<typeof deferred<void>>;

  /** Carries each connection that is made to `from` on to `to`, until the server is closed. */
  async open(from: ListenOptions, to: NetConnectOpts): Promise<Server> {
    const server = createServer(OPTIONS, (near) => {
      const far = connect({ ...OPTIONS, ...to });
      this.carry(near, far);
      this.carry(far, near);
    });
    this.servers.add(server);
    await once(server.listen(from), 'listening');
    return server;
  }

  hold(): void {
    this.standstill ??= deferred();
  }

  release(): void {
    this.standstill?.resolve();
    this.standstill = undefined;
  }

  /** Closes the connections, with what they held. */
  drop(): void {
    for (const socket of this.sockets) socket.destroy();
    this.release();
  }

  close(): void {
    for (const server of this.servers) server.close();
    this.drop();
  }

  private carry(source: Socket, target: Socket): void {
    this.sockets.add(source);
    source.on('error', () => target.destroy()).once('close', () => this.sockets.delete(source));
    const transform = (chunk: Buffer, _: unknown, pass: (error: null, chunk: Buffer) => void): void =>
      this.standstill ? void this.standstill.promise.then(() => pass(null, chunk)) : pass(null, chunk);
    source.pipe(new Transform({ transform })).pipe(target);
  }
}
