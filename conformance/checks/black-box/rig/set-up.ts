import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { placeholdersIn, RUN_NAMES, type Values } from '../../../driver/placeholders';
import { runSetUp } from '../../../harness/database/set-up';
import { TemporaryDirectory } from '../../../services/local';
import { connectPostgres, createDatabase, type Database } from '../../../services/postgres';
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
  { setup, relay }: Settings,
  databaseUrl: string,
  ofTheRun: Values,
): Promise<void> {
  if (setup) await runSetUp(setup, databaseUrl, ofTheRun, relay.startTimeoutMs);
}

/** A database that has been set up, for rigs to copy. There is none where a copy would lack something, or save no process. */
export async function makeTemplate(settings: Settings, serverUrl: string): Promise<Database | undefined> {
  const names = settings.setup?.templates.flatMap(placeholdersIn) ?? [];
  if (Object.keys(settings.sideServices).length > 0) return undefined;
  if (!(settings.setup?.command ?? settings.setup?.image) || RUN_NAMES.some((name) => names.includes(name)))
    return undefined;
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
