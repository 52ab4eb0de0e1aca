import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { findProgram, startLocalServer, unprivilegedUser } from '../conformance/services/local';
import { connectPostgres } from '../conformance/services/postgres';
import { needs } from './needs';

const program = findProgram('pgbouncer') ?? findProgram('/usr/sbin/pgbouncer');

export const needsPgBouncer = needs('pgbouncer', program);

/** PgBouncer before every database of a server, for that URL's user. */
export function startPgBouncer(serverUrl: string, mode: 'session' | 'transaction') {
  const server = new URL(serverUrl);
  return startLocalServer({
    name: 'pgbouncer',
    user: unprivilegedUser(),
    probe: async (url) => (await connectPostgres(url)).end().then(() => mode),
    async plan({ directory, port }) {
      const login = [server.username, server.password].map((part) => `"${decodeURIComponent(part)}"`);
      const settings = [
        '[databases]',
        `* = host=${server.hostname} port=${server.port || 5432}`,
        '[pgbouncer]',
        'listen_addr = 127.0.0.1',
        `listen_port = ${port}`,
        'unix_socket_dir =',
        'auth_type = plain',
        'auth_file = users',
        `pool_mode = ${mode}`,
      ];
      await writeFile(path.join(directory, 'users'), login.join(' '), { mode: 0o644 });
      await writeFile(path.join(directory, 'pgbouncer.ini'), settings.join('\n'), { mode: 0o644 });
      const url = Object.assign(new URL(server), { host: `127.0.0.1:${port}` }).href;
      return { command: [program, 'pgbouncer.ini'], url };
    },
  });
}
