import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls, type ConnectionOptions } from 'node:tls';
import { Client } from 'pg';
import { serialize } from 'pg-protocol';
import { FaultProxy, type Address, type Tap } from '../fault-proxy';
import type { ProxyLink } from '../proxy-link';
import { databaseOf, fatal, GSS_REQUEST, SSL_REQUEST, TERMINATED } from './messages';
import { clientConfig, offLimits, serverOf } from './off-limits';
import { PostgresSession } from './postgres-session';
import type { Interceptor } from './round-trip';

const OWN_PARAMETERS = /^(ssl\w*|uselibpqcompat|channel_binding|host|hostaddr|port)$/;

/**
 * A proxy that reads PostgreSQL's wire. Its clients speak plainly, and it speaks TLS to a server that wants that,
 * since the server's certificate is not valid for the proxy's address.
 */
export class PostgresProxy extends FaultProxy {
  /** The database's URL, through this proxy. */
  url = '';
  private readonly readable = new WeakMap<ProxyLink, PostgresSession>();
  private readonly encrypted = new WeakSet<Socket>();
  private readonly interceptors = new Set<Interceptor>();
  private readonly offLimits?: ReadonlySet<string>;
  private target: Address;
  private readonly tls?: ConnectionOptions;

  static async open(databaseUrl: string): Promise<PostgresProxy> {
    const proxy = new PostgresProxy(databaseUrl);
    await proxy.listen(proxy.target);
    const url = new URL(databaseUrl);
    url.host = `${proxy.host}:${proxy.port}`;
    for (const name of [...url.searchParams.keys()])
      if (OWN_PARAMETERS.test(name)) url.searchParams.delete(name);
    if (proxy.tls) url.searchParams.set('sslmode', 'disable');
    proxy.url = url.href;
    return proxy;
  }

  private constructor(databaseUrl: string) {
    super();
    const { host, port, ssl } = new Client(clientConfig(databaseUrl));
    this.target = { host, port };
    this.offLimits = offLimits.get(serverOf(databaseUrl));
    const given: unknown = ssl;
    const options = given ? (Object(given) as ConnectionOptions) : undefined;
    // pg hides a client's key from enumeration.
    if (options) this.tls = { ...options, key: options.key };
  }

  /** Those that it can read. A client that insists on TLS of its own is only passed through. */
  get sessions(): PostgresSession[] {
    return [...this.links].flatMap((link) => (!link.silent && this.readable.get(link)) || []);
  }

  /** Whether some client's traffic could not be read. */
  opaque = false;

  /** Returns a function that removes the interceptor. */
  intercept(interceptor: Interceptor): () => void {
    this.interceptors.add(interceptor);
    return () => void this.interceptors.delete(interceptor);
  }

  /** Ends sessions as the server would, whatever their role and whatever pooler lies behind. Returns how many. */
  terminate(which: (session?: PostgresSession) => boolean = () => true): number {
    const links = [...this.links].filter((link) => link.client.writable && which(this.readable.get(link)));
    for (const link of links) {
      link.silent = true;
      link.server.destroy();
      if (this.readable.has(link)) link.client.write(TERMINATED);
      link.client.destroySoon();
    }
    return links.filter((link) => !this.readable.get(link)?.leaving).length;
  }

  /** New connections go to another server, as after a change of DNS. */
  redirect(databaseUrl: string): void {
    const { host, port } = new Client(clientConfig(databaseUrl));
    this.target = { host, port };
  }

  protected override async dial(client: Socket): Promise<Socket> {
    const { host, port } = this.target;
    const open = (): Socket =>
      host.startsWith('/') ? connect(`${host}/.s.PGSQL.${port}`) : connect({ host, port, noDelay: true });
    for (;;) {
      const greeting = await firstBytes(client, 8);
      const code = greeting.readUInt32BE(4);
      const isOwnTls = code === SSL_REQUEST && this.tls !== undefined;
      if (isOwnTls || (code !== SSL_REQUEST && code !== GSS_REQUEST)) {
        client.unshift(greeting);
        if (!isOwnTls) break;
        this.opaque = true;
        this.encrypted.add(client);
        return open();
      }
      client.write('N');
    }
    if (this.offLimits?.size) await this.refuseOffLimits(client);
    const socket = open();
    if (!this.tls) return socket;
    socket.write(serialize.requestSsl());
    await once(socket, 'data');
    return connectTls({ ...this.tls, socket, host, servername: isIP(host) ? undefined : host });
  }

  private async refuseOffLimits(client: Socket): Promise<void> {
    const head = await firstBytes(client, 4);
    const startUp = Buffer.concat([head, await firstBytes(client, head.readUInt32BE() - head.length)]);
    const database = databaseOf(startUp);
    client.unshift(startUp);
    if (!this.offLimits?.has(database)) return;
    const refusal = `the fence refuses the database "${database}", which is not the check's own`;
    await new Promise<void>((resolve) => client.end(fatal('42501', refusal), resolve));
    throw new Error(refusal);
  }

  protected override createTap(link: ProxyLink): Tap {
    if (this.encrypted.has(link.client)) return super.createTap(link);
    const session = new PostgresSession(link, this.interceptors);
    this.readable.set(link, session);
    return session;
  }
}

async function firstBytes(socket: Socket, count: number): Promise<Buffer> {
  for (;;) {
    const bytes = socket.read(count) as Buffer | null;
    if (bytes?.length === count) return bytes;
    if (bytes || !socket.readable) throw new Error('The client left before its greeting.');
    await Promise.race([once(socket, 'readable'), once(socket, 'close')]);
  }
}
