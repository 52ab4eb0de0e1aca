import { tablesIn, withoutComments, writesIn } from './statements';

test.each([
  ['-- name: Claim :many\nSELECT 1', 'SELECT 1'],
  [`SELECT 'a' -- it's\n, 'b' /* "and' */`, `SELECT 'a'  \n, 'b'`],
  ['-- ping', ''],
])('%j is read as %j', (sql, read) => expect(withoutComments(sql)).toBe(read));

test.each([
  `SELECT 'it''s -- so', "a/*b*/"`,
  String.raw`SELECT E'\' --', '\', '--'`,
  'SELECT $1, $a$ -- $$ $a$',
])('%s has no comment', (sql) => expect(withoutComments(sql)).toBe(sql));

test('a payload that is written into the statement names no table, however long it is', () => {
  const sql = `INSERT INTO app."Outbox" SELECT 'delete from users ${'x'.repeat(20_000_000)}' FROM ONLY\n orders FOR UPDATE OF orders`;
  expect(tablesIn(withoutComments(sql))).toEqual(['outbox', 'orders']);
  expect(writesIn(sql).map(({ text }) => text)).toEqual(['insert into app."outbox"']);
});
