// Who listens where on this machine, as Linux shows it under /proc.
import { subscribe } from 'node:diagnostics_channel';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { SocketAddress, type Server } from 'node:net';
import { networkInterfaces } from 'node:os';
import path from 'node:path';

const TCP_LISTENER = /^ *\d+: (\w+):(\w+) \S+ 0A (?:\S+ +){5}(\d+)/gm;
const UNIX_LISTENER = /^(?:\S+ +){3}00010000 (?:\S+ +){2}(\d+) (.+)$/gm;
const FRESH_MS = 1_000;

// The kernel's tables take 10 ms to read. These two spare nearly every connection that.
const seenAt = new Map<string, number>();
const servers = new Map<string, Server>();
subscribe('tracing:net.server.listen:asyncEnd', (message) => {
  const { server } = message as { server: Server };
  const bound = server.address();
  if (!bound || typeof bound === 'string') return;
  for (const [address, { listening }] of servers) if (!listening) servers.delete(address);
  servers.set(`${bound.address}:${bound.port}`, server);
});

/** One spelling for each address, given its 4 or 16 bytes. */
export function ipOf(bytes: Buffer): string {
  if (bytes.length === 4) return bytes.join('.');
  const address = bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:');
  return new SocketAddress({ address, family: 'ipv6' }).address.replace(/^::ffff:(?=.*\.)/, '');
}

/** Whether a connection to this address goes to a listener of this run. */
export async function isOwnPort(ip: string, port: number): Promise<boolean> {
  const address = `${ip}:${port}`;
  if (servers.get(address)?.listening || (seenAt.get(address) ?? -Infinity) > performance.now() - FRESH_MS)
    return true;
  const hasIp = (each?: { address: string }[]): boolean => !!each?.some((one) => one.address === ip);
  if (!/^(127\.|::1$)/.test(ip) && !Object.values(networkInterfaces()).some(hasIp)) return false;
  const matching = [ip, '::', ip.includes('.') && '0.0.0.0'];
  const tables = ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'latin1').catch(() => ''));
  const rows = [...(await Promise.all(tables)).join('').matchAll(TCP_LISTENER)].filter(
    ([, host = '', own = '']) =>
      parseInt(own, 16) === port && matching.includes(ipOf(Buffer.from(host, 'hex').swap32())),
  );
  const isOwn = areOurs(rows.map(([, , , inode = '']) => inode));
  if (isOwn) seenAt.set(address, performance.now());
  return isOwn;
}

/** The same for a Unix socket. The kernel keeps a name as it was bound, so one may be relative. */
export function isOwnSocket(...names: string[]): boolean {
  const rows = [...readFileSync('/proc/net/unix', 'utf8').matchAll(UNIX_LISTENER)].filter(
    ([, , bound = '']) => names.some((name) => name === bound || name.endsWith(`/${path.normalize(bound)}`)),
  );
  return areOurs(rows.map(([, inode = '']) => inode));
}

/** Whether this process or its descendants hold these sockets: as proxies, throwaway servers, or subjects. */
function areOurs(inodes: readonly string[]): boolean {
  if (inodes.length === 0) return false;
  const held = family().flatMap((pid) =>
    orNone(() => readdirSync(`/proc/${pid}/fd`)).flatMap((fd) =>
      orNone(() => [readlinkSync(`/proc/${pid}/fd/${fd}`)]),
    ),
  );
  return inodes.every((inode) => held.includes(`socket:[${inode}]`));
}

function family(): string[] {
  const parents = new Map<string, string | undefined>();
  for (const pid of readdirSync('/proc').filter(Number))
    for (const stat of orNone(() => [readFileSync(`/proc/${pid}/stat`, 'latin1')]))
      parents.set(pid, /.*\) \S (\d+)/s.exec(stat)?.[1]);
  const found = [String(process.pid)];
  for (const ancestor of found) for (const [pid, parent] of parents) if (parent === ancestor) found.push(pid);
  return found;
}

/** A process may end while it is being read. */
export function orNone<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}
