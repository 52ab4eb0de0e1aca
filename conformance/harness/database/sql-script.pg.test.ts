import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { needsPrograms } from '../../../test-support/needs';
import { useOutboxDatabase } from '../../../test-support/outbox-database';
import { scratchProject } from '../../../test-support/scratch-project';
import { withConnection } from '../../services/postgres';
import { runSqlScript } from './sql-script';

const own = useOutboxDatabase({ migrated: false });
const other = useOutboxDatabase({ migrated: false });
const nameOf = ({ url }) => new URL(url).pathname.slice(1);
const values = async (sql = 'SELECT v FROM t', { pool } = own) =>
  (await pool.query({ text: sql, rowMode: 'array' })).rows.flat();

const directory = scratchProject({
  'db/parts/first.sql': `\uFEFFINSERT INTO t VALUES ('first');\n\\ir second.sql\n\\q\nnever read`,
  'db/parts/second.sql': `INSERT INTO t VALUES (:'word')`,
  'db/parts/wrong.sql': `\n\nSELECT nothing;`,
  'db/latin.sql': Buffer.from("SELECT 'café'", 'latin1'),
  'db/itself.sql': '\\ir itself.sql',
  'rows.csv': 'v\n"a,b"\n',
});
const file = path.join(directory, 'db/schema.sql');

const run = (...texts) =>
  withConnection(own.url, async (client) => {
    for (const text of texts) await runSqlScript(client, { text, file, directory });
  });

const TABLE = 'CREATE TABLE t (v text);\n';

test.each([
  [
    'quotes',
    `INSERT INTO t VALUES ('a;''\\'), (E'b\\';'), ($x$;$$\n\\q$x$) -- it's;`,
    ["a;'\\", "b';", ';$$\n\\q'],
  ],
  ['comments', `/* a; /* b; */ ' */ INSERT INTO t AS "x;" /**/ VALUES ('--');;`, ['--']],
  [
    'bodies that hold semicolons',
    `CREATE FUNCTION f() RETURNS text BEGIN ATOMIC SELECT 1; SELECT CASE WHEN true THEN 'f' END; END;
     CREATE TABLE u (v text);
     CREATE RULE r AS ON INSERT TO u DO (INSERT INTO t VALUES (f()); INSERT INTO t VALUES (new.v));
     INSERT INTO u VALUES ('u')`,
    ['f', 'u'],
  ],
  [
    'an index built concurrently',
    `CREATE INDEX CONCURRENTLY ON t (v); VACUUM; INSERT INTO t VALUES (1)`,
    ['1'],
  ],
  [
    'a new enum value that is used at once',
    `CREATE TYPE e AS ENUM (); COMMIT; ALTER TYPE e ADD VALUE 'x'; INSERT INTO t VALUES ('x'::e)`,
    ['x'],
  ],
  ['its own transactions', `BEGIN; INSERT INTO t VALUES (1); ROLLBACK; INSERT INTO t VALUES (2)`, ['2']],
  [
    'a script that counts on one transaction',
    `SET LOCAL my.word = 'kept'; LOCK t; INSERT INTO t VALUES (current_setting('my.word'))`,
    ['kept'],
  ],
  [
    'rows to copy',
    `COPY t FROM stdin; -- rows\nit's;\n\\\\.\n\\N\n\\.\nCOPY t FROM STDIN;\n\\.\n\\copy t from stdin\nlast`,
    ["it's;", '\\.', null, 'last'],
  ],
  [
    'CRLF',
    `\\set ON_ERROR_STOP on\r\nCOPY t FROM stdin;\r\né\r\n\\.\r\nINSERT INTO t VALUES (2);\r\n`,
    ['é', '2'],
  ],
  ['a file to copy', `\\copy t (v) FROM 'rows.csv' WITH (FORMAT csv, HEADER);`, ['a,b']],
  [
    'variables',
    `\\set n 1\n\\set text 'it''s'\n\\set to t\nINSERT INTO :"to" VALUES (:n::text), (:'text'), (':n')`,
    ['1', "it's", ':n'],
  ],
  ['included files', `\\set word second\n\\i db/parts/first.sql\n\\echo done`, ['first', 'second']],
  [
    'generated statements',
    `SELECT 'INSERT INTO t VALUES (1)', NULL \\gexec\nINSERT INTO t VALUES (2) \\g`,
    ['1', '2'],
  ],
  ['errors that it allows', `\\set ON_ERROR_STOP off\nDROP TABLE gone; INSERT INTO t VALUES (1)`, ['1']],
  [
    'the roles and settings of another server',
    `SET transaction_timeout = 0; ALTER TABLE t OWNER TO absent; GRANT ALL ON t TO absent; INSERT INTO t VALUES (1)`,
    ['1'],
  ],
])('takes %s', async (_, text, expected) => {
  await run(`\uFEFF${TABLE}${text}`);
  expect(await values()).toEqual(expected);
});

test.each([
  ['a wrong word', `/* 😀\n */ SELECT '😀😀😀',\n  x;`, /db\/schema\.sql:4: column "x" does not exist/],
  ['a line after copied rows', `COPY t FROM stdin;\na\n\\.\nDROP TABLE gone;`, /schema\.sql:5: table "gone"/],
  ['a wrong row', `COPY t FROM stdin;\na\nb\tc\n\\.\n`, /schema\.sql:2: extra data.*COPY t, line 2/],
  ['a copy into nothing', `COPY gone FROM stdin;\na\n\\.\n`, /schema\.sql:2: relation "gone"/],
  ['an included file', '\\ir parts/wrong.sql', /^\S.*parts\/wrong\.sql:3: column "nothing"/],
  ['a file in Latin-1', '\\ir latin.sql', /schema\.sql:2: .*latin\.sql:1 is not UTF-8/],
  ['a missing file', '\\i gone.sql', /schema\.sql:2: ENOENT.*gone\.sql/],
  ['a file that includes itself', '\\ir itself.sql', /itself\.sql:1: files include each other/],
  ['a shell command', '\\! true', /schema\.sql:2: \\! needs psql itself/],
  ['backticks', '\\set a `true`', /schema\.sql:2: backticks/],
  ['an open quote', `SELECT 'a;\n`, /schema\.sql:2: unterminated quoted string/],
  ['an open comment', `/* a;\n`, /schema\.sql:2: unterminated \/\* comment/],
  ['an open transaction', 'BEGIN; DROP TABLE t;', /schema\.sql ends inside a transaction/],
  ['a missing role in a transaction', 'BEGIN; GRANT ALL ON t TO absent; COMMIT;', /:2: role "absent"/],
  ['two databases', '\\c postgres\n\\c orders\n\\c billing', /:4: it connects to orders and to billing/],
])('names the place of %s', async (_, text, message) => {
  await expect(run(TABLE + text)).rejects.toThrow(message);
});

test('a script that names another database gets its own', async () => {
  const name = nameOf(other);
  const state = `SELECT to_jsonb(d) - 'datfrozenxid' - 'datminmxid', shobj_description(oid, 'pg_database'),
    (SELECT count(*) FROM pg_db_role_setting WHERE setdatabase = d.oid), to_regclass('app.t')
    FROM pg_database d WHERE datname = current_database()`;
  const before = await values(state, other);
  await run(`
    DROP /* it */ DATABASE "${name}" WITH (FORCE);
    SELECT 'CREATE DATABASE ${name}_new' \\gexec
    ALTER DATABASE ${name} CONNECTION LIMIT 7;
    ALTER DATABASE"${name}"SET search_path = app;
    ALTER ROLE CURRENT_USER IN DATABASE ${name} SET work_mem = '5MB';
    REVOKE CONNECT, TEMP ON DATABASE ${name} FROM PUBLIC;
    COMMENT ON DATABASE ${name} IS 'changed';
    \\connect ${name}
    CREATE SCHEMA app; ${TABLE} INSERT INTO t VALUES (1)`);
  expect(await values('SELECT v FROM app.t')).toEqual(['1']);
  expect(await values(state, other)).toEqual(before);
  expect(await values(`SELECT 1 FROM pg_database WHERE datname = '${name}_new'`)).toEqual([]);
});

needsPrograms('pg_dump')('a real dump', () => {
  test('takes what pg_dump writes, and the next script finds its tables', async () => {
    await other.pool.query(`${TABLE} INSERT INTO t VALUES (E'a\\tb\\n\\\\.\\n;');
    CREATE FUNCTION f() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN 1; END'`);
    const dump = execFileSync('pg_dump', ['--create', '--clean', other.url], { encoding: 'utf8' });
    await run(dump, 'INSERT INTO t VALUES (f())');
    expect(await values()).toEqual(['a\tb\n\\.\n;', '1']);
    expect(await values(undefined, other)).toHaveLength(1);
  });
});
