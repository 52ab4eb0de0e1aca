import { createHash, createHmac, pbkdf2Sync, randomBytes, randomUUID } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { chmod, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { condaPrograms, findProgram, runProgram, startLocalServer, unprivilegedUser } from './local';
import type { RunningService } from './service';

/** The first with `DROP DATABASE … WITH (FORCE)`. */
export const OLDEST_RELEASE = 13;

/** Debian, Red Hat and Homebrew keep the server off PATH, in a directory for each version. */
const HOMES = [
  '/usr/lib/postgresql/*',
  '/usr/pgsql-*',
  '/opt/homebrew/opt/postgresql*',
  '/usr/local/opt/postgresql*',
];

/** For a server whose data is thrown away, in a container too. */
export const throwawaySettings = [
  'wal_level=logical',
  'max_connections=300',
  'max_replication_slots=32',
  'max_wal_senders=32',
  'fsync=off',
  'full_page_writes=off',
  // Each dropped database forces one, and a server stalls once its unread log fills the pipe.
  'log_checkpoints=off',
].flatMap((setting) => ['-c', setting]);

export async function startLocalPostgres(
  probe: (url: string) => Promise<string>,
  settings = throwawaySettings,
): Promise<RunningService> {
  const programs = (await installedPrograms()) ?? (await condaPrograms('postgresql=17'));
  const user = unprivilegedUser();
  // The messages must be English for a port clash to be recognized. The server may run its own `pg_dump`.
  const env = { PGSSLMODE: undefined, LC_ALL: 'C', PATH: [programs, process.env.PATH].join(path.delimiter) };
  return startLocalServer({
    name: 'postgres',
    user,
    probe,
    async plan({ directory, port }) {
      // Without a password, any local user could run programs as the server's user.
      const password = randomUUID();
      await writeFile(path.join(directory, 'password'), cheapVerifier(password));
      await chmod(path.join(directory, 'password'), 0o644);
      const cluster = ['--pgdata=data', '--encoding=UTF8', '--no-locale', '--no-sync'];
      const login = ['--username=postgres', '--pwfile=password', '--auth=password'];
      const initdb = [path.join(programs, 'initdb'), ...cluster, ...login];
      await runProgram(initdb, { cwd: directory, env, ...user });
      const pidFile = path.join(directory, 'data/postmaster.pid');
      const loopbackOnly = ['-h', '127.0.0.1', '-p', String(port), '-k', ''];
      return {
        command: [path.join(programs, 'postgres'), '-D', 'data', ...loopbackOnly, ...settings],
        env,
        url: `postgres://postgres:${password}@127.0.0.1:${port}/postgres`,
        // An immediate shutdown still frees shared memory and ends the backends, which leave the group.
        shutdown: { signal: 'SIGQUIT', isDone: () => !existsSync(pidFile) },
      };
    },
  });
}

/** A random password needs no stretching, and the usual 4,096 rounds cost as much as the rest of a connection. */
function cheapVerifier(password: string): string {
  const salt = randomBytes(16);
  const key = (name: string): Buffer =>
    createHmac('sha256', pbkdf2Sync(password, salt, 1, 32, 'sha256'))
      .update(name)
      .digest();
  const stored = createHash('sha256').update(key('Client Key')).digest('base64');
  return `SCRAM-SHA-256$1:${salt.toString('base64')}$${stored}:${key('Server Key').toString('base64')}`;
}

async function installedPrograms(): Promise<string | undefined> {
  const newestFirst = (a: string, b: string): number => b.localeCompare(a, 'en', { numeric: true });
  const serversIn = (home: string): string[] =>
    globSync(`${path.basename(home)}/bin/postgres`, { cwd: path.dirname(home), absolute: true });
  const offPath = HOMES.flatMap((home) => serversIn(home).sort(newestFirst));
  for (const candidate of ['postgres', ...offPath]) {
    const server = findProgram(candidate);
    // One in root's home is of no use to the user that the server runs as.
    const banner =
      server &&
      (await runProgram([server, '--version'], { cwd: '/', ...unprivilegedUser() }).catch(() => ''));
    if (server && Number(/\) (\d+)/.exec(banner ?? '')?.[1]) >= OLDEST_RELEASE)
      return path.dirname(realpathSync(server));
  }
  return undefined;
}
