import { escapeIdentifier } from 'pg';

const NAME = String.raw`(?:(?:U&)?(?:"[^"]*")+|[^\s",;]+(?![^\s",;]))`;
const pattern = (source: string): RegExp => new RegExp(source.replaceAll(' ', String.raw`\s*`), 'i');

/** What precedes the name of a database, in the statements that still mean something for another one. */
const RETARGETED = [
  String.raw`^(alter database\b) ${NAME}(?= (?:re)?set\b(?! tablespace\b))`,
  String.raw`^(alter (?:role|user)\b ${NAME} in database\b) ${NAME}`,
  String.raw`^((?:grant|revoke)\b[a-z,\s]*\bon database\b)(?! (?:to|from)\b| [.,]) ${NAME}(?: , ${NAME})*`,
  String.raw`^((?:comment|security label(?: for ${NAME})?) on database\b) ${NAME}`,
].map(pattern);
const ABOUT_A_DATABASE = pattern(String.raw`^(?:create|drop|alter) database\b`);

/**
 * A script may name its database, as `pg_dump --create` does, but it runs in one that the suite made. Gives
 * the statement as it applies to that one, or nothing for one that would make, drop or hand over a database.
 */
export function forOwnDatabase(sql: string, database: string): string | undefined {
  const retargeted = RETARGETED.find((each) => each.test(sql));
  if (retargeted)
    return sql.replace(retargeted, (_, start: string) => `${start} ${escapeIdentifier(database)}`);
  return ABOUT_A_DATABASE.test(sql) ? undefined : sql;
}

/** Leaves a session as a new connection would find it. */
export const AS_NEW_SESSION = [
  'DISCARD ALL',
  `SELECT set_config(split_part(setting, '=', 1), substr(setting, strpos(setting, '=') + 1), false)
   FROM pg_db_role_setting JOIN pg_database ON pg_database.oid = setdatabase, unnest(setconfig) setting
   WHERE datname = current_database() AND setrole = 0`,
];
