import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { condaPrograms, findProgram, runProgram, startLocalServer, unprivilegedUser } from './local';
import type { RunningService } from './service';

/** For a server whose data is thrown away, in a container too. */
export const throwawaySettings = [
  'wal_level=logical',
  'max_connections=300',
  'max_replication_slots=32',
  'max_wal_senders=32',
  'fsync=off',
  'full_page_writes=off',
].flatMap((setting) => ['-c', setting]);

export async function startLocalPostgres(probe: (url: string) => Promise<string>): Promise<RunningService> {
  const programs = installedPrograms() ?? (await condaPrograms('postgresql=17'));
  const user = unprivilegedUser();
  // The messages must be English for a port clash to be recognized.
  const env = { LC_ALL: 'C' };
  return startLocalServer({
    name: 'postgres',
    user,
    probe,
    async plan({ directory, port }) {
      // Without a password, any local user could run programs as the server's user.
      const password = randomUUID();
      await writeFile(path.join(directory, 'password'), password);
      const cluster = ['--pgdata=data', '--encoding=UTF8', '--no-locale', '--no-sync'];
      const login = ['--username=postgres', '--pwfile=password', '--auth=password'];
      await runProgram([path.join(programs, 'initdb'), ...cluster, ...login], {
        cwd: directory,
        env,
        ...user,
      });
      const loopbackOnly = ['-h', '127.0.0.1', '-p', String(port), '-k', ''];
      return {
        command: [path.join(programs, 'postgres'), '-D', 'data', ...loopbackOnly, ...throwawaySettings],
        env,
        url: `postgres://postgres:${password}@127.0.0.1:${port}/postgres`,
        // An immediate shutdown still frees shared memory and ends the backends, which leave the group.
        shutdown: {
          signal: 'SIGQUIT',
          isDone: () => !existsSync(path.join(directory, 'data/postmaster.pid')),
        },
      };
    },
  });
}

function installedPrograms(): string | undefined {
  // Debian, Red Hat and Homebrew keep the server off PATH, in a directory for each version.
  const offPath = [
    ...newestFirst('/usr/lib/postgresql', ''),
    ...newestFirst('/usr', 'pgsql-'),
    ...newestFirst('/opt/homebrew/opt', 'postgresql'),
    ...newestFirst('/usr/local/opt', 'postgresql'),
  ];
  const server = findProgram('postgres', offPath);
  return server && path.dirname(realpathSync(server));
}

function newestFirst(parent: string, prefix: string): string[] {
  return (existsSync(parent) ? readdirSync(parent) : [])
    .filter((name) => name.startsWith(prefix))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => path.join(parent, name, 'bin'));
}
