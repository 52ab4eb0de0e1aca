import { existsSync } from 'node:fs';
import path from 'node:path';
import { globSync, isDynamicPattern } from 'tinyglobby';
import { DRIVER_CONFIG_PROPERTIES } from '../../driver/driver-config';
import { databaseValues, environment, fill, type Values } from '../../driver/placeholders';
import { PostgresProxy } from '../../faults/postgres/postgres-proxy';
import { DatabaseDoor } from '../../fence/database-door';
import { startFenced } from '../../fence/fence';
import { runProgram } from '../../services/local';
import { connectPostgres } from '../../services/postgres';
import { errorMessage } from '../../support/error-message';
import { SetupError } from '../../support/errors';
import type { Project } from '../../support/project';
import { runImage, templatesOfProgram } from '../launcher';
import { object, text } from '../schema-parts';
import { readScript, runSqlScript, type SqlScript } from './sql-script';

/** Prepares each fresh database. The parts run in this order. */
export interface SetUpConfig {
  /** Files or globs. Those of one glob run in the order of their paths, with numbers by value. */
  sqlFile?: string | string[];
  sql?: string;
  command?: string[];
  /** A container image that runs to its end. With `command`, that replaces the image's CMD. */
  image?: string;
  /** Added to the command's environment. */
  env?: Record<string, string>;
}

export const SET_UP_SCHEMA = object({
  sqlFile: { anyOf: [text, { type: 'array', minItems: 1, items: text }] },
  sql: text,
  command: DRIVER_CONFIG_PROPERTIES.command,
  image: text,
  env: DRIVER_CONFIG_PROPERTIES.env,
});

/** A set-up with its files read. */
export interface SetUp extends Pick<SetUpConfig, 'command' | 'image' | 'env'> {
  readonly scripts: readonly SqlScript[];
  /** The texts that may hold placeholders. */
  readonly templates: readonly string[];
  readonly directory: string;
  /** The file and the key that messages name. */
  readonly origin: string;
}

export function readSetUp(
  { sqlFile, sql, command, image, env }: SetUpConfig,
  project: Project,
  key: string,
): SetUp {
  const { directory, configFile } = project;
  const origin = `${configFile}: ${key}`;
  if (!(sql ?? sqlFile ?? command ?? image))
    throw new SetupError(`${origin} needs "sql", "sqlFile" or "command".`);
  if (env && !command && !image) throw new SetupError(`${origin}.env applies only to a "command".`);
  try {
    const files = new Set([sqlFile ?? []].flat().flatMap((pattern) => filesOf(pattern, directory)));
    const scripts: SqlScript[] = [...files].map((file) => ({ file, text: readScript(file) }));
    if (sql) scripts.push({ text: sql });
    const templates = templatesOfProgram({ command, env });
    return { scripts, command, image, env, templates, directory, origin };
  } catch (error) {
    throw new SetupError(`${origin}.sqlFile cannot be read: ${errorMessage(error)}`);
  }
}

function filesOf(pattern: string, cwd: string): string[] {
  const file = path.resolve(cwd, pattern);
  if (existsSync(file) || !isDynamicPattern(pattern)) return [file];
  const files = globSync(pattern, { cwd, absolute: true });
  if (files.length === 0) throw new Error(`no file matches ${pattern}`);
  // V1__a comes before V1.1__b and V1_1__b, as in Flyway.
  const order = (name: string): string => name.replace(/(?<=\d)__/g, ' ');
  return files.sort((a, b) => order(a).localeCompare(order(b), 'en', { numeric: true }));
}

/** The command gets `shared`, and the database's own values. */
export async function runSetUp(
  { scripts, command, image, env, directory, origin }: SetUp,
  databaseUrl: string,
  shared: Values,
  timeoutMs: number,
): Promise<void> {
  const door = new DatabaseDoor();
  try {
    for (const script of scripts) {
      // A connection of its own, since a script may change its session's settings.
      const client = await connectPostgres(databaseUrl, { query_timeout: timeoutMs });
      await runSqlScript(client, { ...script, directory }).finally(() => client.end());
    }
    if (image) {
      const proxy = await PostgresProxy.open(databaseUrl);
      const values = { ...shared, ...databaseValues(proxy.url) };
      await runImage({ image, command, env }, values, timeoutMs).finally(() => proxy.close());
      return;
    }
    if (!command) return;
    const values = { ...shared, ...databaseValues(await door.admit(databaseUrl)) };
    const words = command.map((word) => fill(word, values));
    const options = { cwd: directory, env: environment(values, env), timeoutMs };
    await runProgram(words, options, (...launch) => startFenced(...launch, door.given));
  } catch (error) {
    throw new SetupError(`${origin} failed: ${errorMessage(error)}`);
  } finally {
    await door.close();
  }
}
