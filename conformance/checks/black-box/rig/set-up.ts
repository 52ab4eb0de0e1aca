import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { SetupError } from '../../../harness/check';
import { runSqlScript } from '../../../harness/database/sql-script';
import { runProgram, TemporaryDirectory } from '../../../services/local';
import { connectPostgres, createDatabase, type Database } from '../../../services/postgres';
import { errorMessage } from '../../../support/error-message';
import {
  databaseValues,
  environment,
  fill,
  placeholdersIn,
  RUN_NAMES,
  type Values,
} from '../config/placeholders';
import type { Settings } from '../config/settings';

/** What belongs to a database, and is not in a copy of it. */
const BEYOND_A_COPY = `SELECT FROM pg_database WHERE datname = current_database() AND (
  datacl IS NOT NULL OR pg_get_userbyid(datdba) <> current_user
  OR EXISTS (SELECT FROM pg_db_role_setting WHERE setdatabase = pg_database.oid)
  OR EXISTS (SELECT FROM pg_replication_slots WHERE database = datname))`;

/** The names that tell one rig from another. */
export function runValues(
  { destination }: Settings,
  stateDirectory: string,
): Record<'runId' | 'topic' | 'stateDirectory', string> {
  const runId = `outbox_${randomBytes(6).toString('hex')}`;
  return { runId, topic: destination.topic ?? runId.replace('_', '-'), stateDirectory };
}

export async function setUp(
  { setup, project, relay }: Settings,
  databaseUrl: string,
  ofTheRun: Values,
): Promise<void> {
  try {
    for (const script of setup.scripts) {
      // A connection of its own, since a script may change its session's settings.
      const client = await connectPostgres(databaseUrl, { query_timeout: relay.startTimeoutMs });
      await runSqlScript(client, { ...script, directory: project.directory }).finally(() => client.end());
    }
    if (!setup.command) return;
    const values = { ...ofTheRun, ...databaseValues(databaseUrl) };
    const command = setup.command.map((word) => fill(word, values));
    await runProgram(command, {
      cwd: project.directory,
      env: environment(values),
      timeoutMs: relay.startTimeoutMs,
    });
  } catch (error) {
    throw new SetupError(`${project.configFile}: blackBox.setup failed: ${errorMessage(error)}`);
  }
}

/** A database that has been set up, for rigs to copy. There is none where a copy would lack something, or save no process. */
export async function makeTemplate(settings: Settings, serverUrl: string): Promise<Database | undefined> {
  const names: readonly string[] | undefined = settings.setup.command?.flatMap(placeholdersIn);
  if (!names || RUN_NAMES.some((name) => names.includes(name))) return undefined;
  const database = await createDatabase(serverUrl);
  const state = new TemporaryDirectory('black-box');
  let isWhole = false;
  try {
    await setUp(settings, database.url, runValues(settings, state.path));
    const client = await connectPostgres(database.url);
    const { rowCount } = await client.query(BEYOND_A_COPY).finally(() => client.end());
    isWhole = rowCount === 0 && readdirSync(state.path).length === 0;
    return isWhole ? database : undefined;
  } finally {
    state.remove();
    if (!isWhole) await database.drop();
  }
}
