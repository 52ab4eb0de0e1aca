import { AsyncLocalStorage } from 'node:async_hooks';
import { lookup } from 'node:dns/promises';
import { realpathSync } from 'node:fs';
import { constants } from 'node:os';
import path from 'node:path';
import { ProcessGroup, type ProcessOptions } from '../support/process-group';
import { safeEnvironment } from './environment';
import { keeperProblem, KeptGroup } from './kept-group';
import { ipOf, isOwnPort, isOwnSocket, orNone } from './listeners';

const FAMILIES = { none: 0, unix: 1, ipv4: 2, ipv6: 10 };
const { ECONNREFUSED, ENOENT } = constants.errno;
/** What the C library asks for the names of hosts and users, and the system's log. */
const SYSTEM_SOCKETS =
  /^(\/var)?\/run\/(nscd|nslcd|avahi-daemon|systemd\/(resolve|userdb|journal))\/|^\/var\/lib\/sss\/pipes\/|^\/dev\/log$/;

const current = new AsyncLocalStorage<Fence>();
let machine: { keeps: boolean; whyOpen: string } | undefined;

function thisMachine(): NonNullable<typeof machine> {
  if (machine) return machine;
  const whyOpen = process.env.OUTBOX_FENCE === 'off' ? 'OUTBOX_FENCE is off' : keeperProblem('probe');
  return (machine = { whyOpen, keeps: !whyOpen || !keeperProblem('load') });
}

/** Which fence subjects get here, as `doctor` and the report say it. */
export function fenceInForce(): { byKernel: boolean; text: string } {
  const { whyOpen } = thisMachine();
  const text = whyOpen ? `variables only, and no connection is refused: ${whyOpen}` : 'kernel (seccomp)';
  return { byKernel: !whyOpen, text };
}

/** Whether the running check's subject can reach nothing outside the run. */
export const isSealed = (): boolean => fenceInForce().byKernel && !current.getStore()?.reach.length;

/** What an image of the running check may reach. Its network is its fence. */
export function reachOfImage(): readonly string[] {
  current.getStore()?.used.add('container network (loopback only)');
  return current.getStore()?.reach ?? [];
}

/**
 * Starts a process of a subject, inside the fence of the check that is running. `given` adds to its `reach`, and may grow.
 * Where it listens on the first of `ports`, the kernel's fence gives it the second instead.
 */
export function startFenced(
  command: readonly string[],
  { cwd, env }: ProcessOptions,
  given: ReadonlySet<string> = new Set(),
  ports: readonly number[] = [],
): ProcessGroup {
  const fence = current.getStore() ?? new Fence();
  const { keeps, whyOpen } = thisMachine();
  // For the Spring starter, which refuses connections itself.
  const OUTBOX_REACH = fence.reach.join('\n');
  const options = { cwd, env: { ...safeEnvironment(process.env, env), OUTBOX_REACH } };
  fence.used.add(fenceInForce().text);
  if (!keeps) return new ProcessGroup(command, options);
  return new KeptGroup(command, options, whyOpen ? undefined : (...to) => fence.guard(given, ...to), ports);
}

/** What one subject's processes may connect to, and what they were refused. */
export class Fence {
  /** The kinds of fence that its processes and containers have had. */
  readonly used = new Set<string>();
  private readonly refused = new Set<string>();
  /** A refusal of one of these says only that it was closed at the time. */
  readonly reached = new Set<string>();
  /** Every address that each name has had, since the subject may hold an older answer. */
  private readonly addresses = new Map<string, Set<string>>();

  constructor(readonly reach: readonly string[] = []) {}

  around<T>(work: () => T): T {
    return current.run(this, work);
  }

  /** A sentence for a failure that followed a refusal. */
  note(): string | undefined {
    const refused = [...this.refused].filter((address) => !this.reached.has(address));
    if (refused.length === 0) return undefined;
    return (
      `The fence refused the subject a connection to ${refused.slice(-5).join(', ')}. Point it at the ` +
      'addresses that the suite gives it, or list under "reach" in the config what it may safely use.'
    );
  }

  async guard(given: ReadonlySet<string>, address: Buffer, thread: string): Promise<number> {
    const listed = [...given, ...this.reach];
    try {
      const family = address.readUInt16LE();
      if (family === FAMILIES.none) return 0;
      if (family === FAMILIES.unix) return this.guardSocket(listed, address.toString('utf8', 2), thread);
      if (family !== FAMILIES.ipv4 && family !== FAMILIES.ipv6)
        return this.verdict(`family ${family}`, false);
      const written = ipOf(family === FAMILIES.ipv4 ? address.subarray(4, 8) : address.subarray(8, 24));
      const ip = { '0.0.0.0': '127.0.0.1', '::': '::1' }[written] ?? written;
      const port = address.readUInt16BE(2);
      const allowed = port === 53 || (await this.lists(listed, ip, port)) || (await isOwnPort(ip, port));
      return this.verdict(`${ip.includes(':') ? `[${ip}]` : ip}:${port}`, allowed);
    } catch {
      return this.verdict('an address that it could not read', false);
    }
  }

  private guardSocket(listed: readonly string[], written: string, thread: string): number {
    if (written.startsWith('\0')) {
      const name = written.replaceAll('\0', '@');
      return this.verdict(name.replace(/@+$/, ''), isOwnSocket(name));
    }
    const name = written.replace(/\0.*/s, '');
    const real = (file: string): string[] => orNone(() => [realpathSync.native(file)]);
    const [file] = real(path.isAbsolute(name) ? name : `/proc/${thread}/cwd/${name}`);
    if (!file) return ENOENT;
    const isListed = listed.some((entry) => path.isAbsolute(entry) && real(entry).includes(file));
    return this.verdict(file, SYSTEM_SOCKETS.test(name) || isListed || isOwnSocket(name, file));
  }

  private async lists(listed: readonly string[], ip: string, port: number): Promise<boolean> {
    for (const entry of listed.filter((each) => each.endsWith(`:${port}`))) {
      const host = entry.replace(/^\[|\]?:\d+$/g, '');
      const known = this.addresses.get(host) ?? new Set(host === 'localhost' ? ['127.0.0.1', '::1'] : []);
      this.addresses.set(host, known);
      if (!known.has(ip))
        for (const { address } of await lookup(host, { all: true }).catch(() => [])) known.add(address);
      if (known.has(ip)) return true;
    }
    return false;
  }

  private verdict(address: string, allowed: boolean): number {
    (allowed ? this.reached : this.refused).add(address);
    return allowed ? 0 : ECONNREFUSED;
  }
}
