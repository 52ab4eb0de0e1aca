import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { randomBytes } from 'node:crypto';
import path from 'node:path';
import type { ContainerOptions } from '../services/containers';
import { packageFile } from '../support/package-file';

const HOME = '/outbox-conformance';
/** Where Debian's and Fedora's Node keep parts of themselves. */
const NODE_PARTS = [
  '/usr/share/nodejs',
  '/usr/lib/node_modules/undici',
  '/usr/lib/node_modules/cjs-module-lexer',
];
let libraries: string[] | undefined;

export const mountOf = (Source: string, Target = Source, ReadOnly = true) =>
  ({ Type: 'bind', Source, Target, ReadOnly }) as const;

export interface PorterPlan {
  readonly image: string;
  /** Holds the sockets. */
  readonly folder: string;
  readonly stateDirectory: string;
  /** The one on which the subject listens. */
  readonly port: number;
  /** Each as `name:address`. */
  readonly hosts: readonly string[];
}

/** The container that holds a sealed network. It runs this machine's own Node, so any image will do, and none is pulled. */
export function porterContainer({
  image,
  folder,
  stateDirectory,
  port,
  hosts,
}: PorterPlan): ContainerOptions {
  libraries ??= execFileSync('ldd', [process.execPath], { encoding: 'utf8' }).match(/(?<=\s)\/\S+/g) ?? [];
  const inside = (file: string): string => `${HOME}/${path.basename(file)}`;
  const porter = packageFile('dist', 'conformance', 'fence', 'porter.js');
  const loader = libraries.find((file) => path.basename(file).startsWith('ld-')) ?? '';
  // Some relays take the host's name for their own, and some look it up.
  const Hostname = `outbox-${randomBytes(6).toString('hex')}`;
  return {
    Image: image,
    Hostname,
    User: '0',
    Entrypoint: [inside(loader), '--library-path', HOME, inside(process.execPath), inside(porter)],
    Cmd: [`${HOME}/sockets`, stateDirectory, String(port)],
    Env: ['NODE_OPTIONS=', 'LD_PRELOAD=', 'OPENSSL_CONF=/dev/null'],
    Volumes: { [stateDirectory]: {} },
    HostConfig: {
      NetworkMode: 'none',
      ExtraHosts: [`${Hostname}:127.0.0.1`, ...hosts],
      // Above the ports of the suite's proxies, which must stay free in here.
      Sysctls: { 'net.ipv4.ip_local_port_range': '61000 65535' },
      SecurityOpt: ['label=disable'],
      Mounts: [
        ...[...new Set([...libraries, process.execPath, porter])].map((file) => mountOf(file, inside(file))),
        ...NODE_PARTS.filter(existsSync).map((part) => mountOf(part)),
        mountOf(folder, `${HOME}/sockets`, false),
      ],
    },
  };
}
