import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { Client } from 'pg';
import { FaultProxy } from '../faults/fault-proxy';
import { NotRun } from '../support/errors';
import { findProgram, runProgram, startLocalServer, unprivilegedUser } from './local';
import { connectPostgres } from './postgres';
import type { RunningService } from './service';

const quoted = (text: string, quote: string): string => quote + text.replaceAll(quote, quote + quote) + quote;

/** The SQLSTATEs of a prepared statement that is missing, or is there already. */
const LOST_STATEMENT = /\0C(26000|42P05)\0/;

export interface Pooler extends RunningService {
  /** Throws a check's failure again, or `NotRun` where this PgBouncer's age may have caused it. */
  readonly rethrow: (failure: unknown) => never;
}

/** PgBouncer in transaction mode, in front of one database. Its URL is that database's, through the pooler. */
export async function startTransactionPooler(databaseUrl: string): Promise<Pooler> {
  const program = findProgram('pgbouncer', ['/usr/sbin', '/usr/local/sbin']);
  if (!program) throw new NotRun('pgbouncer was not found. Install it, as in: apt-get install pgbouncer');
  const version = /PgBouncer (?:version )?(\d[\d.]*)/i.exec(await runProgram([program, '--version']))?.[1];
  if (!version) throw new NotRun(`${program} --version names no version of PgBouncer.`);
  // Since 1.21 it can follow a client's prepared statements, and since 1.24 does by default. Before, the setting is an error.
  const follows = version.localeCompare('1.21', 'en', { numeric: true }) >= 0;
  const { host, port: serverPort, database = '', user = '', password } = new Client(databaseUrl);
  const secret = typeof password === 'string' ? password : '';
  const account = unprivilegedUser();
  const server = await startLocalServer({
    name: 'pgbouncer',
    user: account,
    async probe(url) {
      // Three sessions behind the pooler, so that a client meets another one each time.
      const clients = await Promise.all([url, url, url].map((each) => connectPostgres(each)));
      for (const sql of ['BEGIN', 'COMMIT']) await Promise.all(clients.map((client) => client.query(sql)));
      await Promise.all(clients.map((client) => client.end()));
      return version;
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
        ...(follows ? ['max_prepared_statements = 200'] : []),
      ];
      await writeFile(path.join(directory, 'users'), `${quoted(user, '"')} ${quoted(secret, '"')}\n`);
      await writeFile(path.join(directory, 'pgbouncer.ini'), `${settings.join('\n')}\n`);
      const login = [user, secret].map(encodeURIComponent).join(':');
      const url = `postgres://${login}@127.0.0.1:${port}/${database}`;
      return { command: [program, 'pgbouncer.ini'], url };
    },
  });

  const url = new URL(server.url);
  const watch = await FaultProxy.start({ host: url.hostname, port: Number(url.port) });
  url.port = String(watch.port);
  let lostStatement = false;
  watch.wrapTap = () => ({
    requests: (chunk) => [chunk],
    replies: (chunk) => ((lostStatement ||= LOST_STATEMENT.test(chunk.toString('latin1'))), [chunk]),
  });
  return {
    ...server,
    url: url.href,
    stop: () => watch.close().finally(() => server.stop()),
    rethrow(failure) {
      if (follows || !lostStatement) throw failure;
      throw new NotRun(
        `The subject prepares statements, which PgBouncer ${version} loses. Put 1.21 or later first on the PATH.`,
      );
    },
  };
}
