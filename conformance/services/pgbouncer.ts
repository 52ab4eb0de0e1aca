import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { NotRun } from '../support/errors';
import { findProgram, startLocalServer, unprivilegedUser } from './local';
import { connectPostgres } from './postgres';
import type { RunningService } from './service';

const quoted = (text: string, quote: string): string => quote + text.replaceAll(quote, quote + quote) + quote;

/** PgBouncer in transaction mode, in front of one database. Its URL is that database's, through the pooler. */
export async function startTransactionPooler(databaseUrl: string): Promise<RunningService> {
  const program = findProgram('pgbouncer', ['/usr/sbin', '/usr/local/sbin']);
  if (!program) throw new NotRun('pgbouncer was not found. Install it, as in: apt-get install pgbouncer');
  const { Client } = await import('pg');
  const { host, port: serverPort, database = '', user = '', password } = new Client(databaseUrl);
  const secret = typeof password === 'string' ? password : '';
  const account = unprivilegedUser();
  return startLocalServer({
    name: 'pgbouncer',
    user: account,
    async probe(url) {
      // Three sessions behind the pooler, so that a client meets another one each time.
      const clients = await Promise.all([url, url, url].map((each) => connectPostgres(each)));
      for (const sql of ['BEGIN', 'COMMIT']) await Promise.all(clients.map((client) => client.query(sql)));
      await Promise.all(clients.map((client) => client.end()));
      return 'unknown';
    },
    async plan({ directory, port }) {
      const settings = [
        '[databases]',
        `${database} = host=${quoted(host, "'")} port=${serverPort}`,
        '[pgbouncer]',
        'listen_addr = 127.0.0.1',
        `listen_port = ${port}`,
        'unix_socket_dir =',
        'auth_type = plain',
        'auth_file = users',
        'pool_mode = transaction',
        'server_round_robin = 1',
        'server_tls_sslmode = prefer',
        'ignore_startup_parameters = extra_float_digits',
      ];
      await writeFile(path.join(directory, 'users'), `${quoted(user, '"')} ${quoted(secret, '"')}\n`);
      await writeFile(path.join(directory, 'pgbouncer.ini'), `${settings.join('\n')}\n`);
      const login = [user, secret].map(encodeURIComponent).join(':');
      return {
        command: [program, 'pgbouncer.ini'],
        url: `postgres://${login}@127.0.0.1:${port}/${database}`,
      };
    },
  });
}
