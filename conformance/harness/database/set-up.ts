import { readFileSync } from 'node:fs';
import path from 'node:path';
import { DRIVER_CONFIG_PROPERTIES } from '../../driver/driver-config';
import { databaseValues, environment, fill, serverOf, type Values } from '../../driver/placeholders';
import { startFenced } from '../../fence/fence';
import { runProgram } from '../../services/local';
import { connectPostgres } from '../../services/postgres';
import { errorMessage } from '../../support/error-message';
import { SetupError } from '../../support/errors';
import type { Project } from '../../support/project';
import { object, text } from '../schema-parts';
import { runSqlScript, type SqlScript } from './sql-script';

/** Prepares each fresh database. The parts run in this order. */
export interface SetUpConfig {
  sqlFile?: string;
  sql?: string;
  command?: string[];
}

export const SET_UP_SCHEMA = object({ sqlFile: text, sql: text, command: DRIVER_CONFIG_PROPERTIES.command });

/** A set-up with its file read. */
export interface SetUp {
  readonly scripts: readonly SqlScript[];
  readonly command?: string[];
  readonly directory: string;
  /** The file and the key that messages name. */
  readonly origin: string;
}

export function readSetUp({ sqlFile, sql, command }: SetUpConfig, project: Project, key: string): SetUp {
  const { directory, configFile } = project;
  const origin = `${configFile}: ${key}`;
  if (!(sql ?? sqlFile ?? command)) throw new SetupError(`${origin} needs "sql", "sqlFile" or "command".`);
  try {
    const file = sqlFile && path.resolve(directory, sqlFile);
    const scripts = [
      ...(file ? [{ file, text: new TextDecoder().decode(readFileSync(file)) }] : []),
      ...(sql ? [{ text: sql }] : []),
    ];
    return { scripts, command, directory, origin };
  } catch (error) {
    throw new SetupError(`${origin}.sqlFile cannot be read: ${errorMessage(error)}`);
  }
}

/** The command gets `shared`, and the database's own values. */
export async function runSetUp(
  { scripts, command, directory, origin }: SetUp,
  databaseUrl: string,
  shared: Values,
  timeoutMs: number,
): Promise<void> {
  try {
    for (const script of scripts) {
      // A connection of its own, since a script may change its session's settings.
      const client = await connectPostgres(databaseUrl, { query_timeout: timeoutMs });
      await runSqlScript(client, { ...script, directory }).finally(() => client.end());
    }
    if (!command) return;
    const values = { ...shared, ...databaseValues(databaseUrl) };
    const words = command.map((word) => fill(word, values));
    await runProgram(words, { cwd: directory, env: environment(values), timeoutMs }, (...launch) =>
      startFenced(...launch, new Set([serverOf(databaseUrl)])),
    );
  } catch (error) {
    throw new SetupError(`${origin} failed: ${errorMessage(error)}`);
  }
}
