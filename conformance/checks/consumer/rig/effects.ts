import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '../../../harness/check';
import { isSqlError, type TestDatabase } from '../../../harness/database/test-database';
import type { Settings } from '../settings';

/** The part of its time that a wait may spend on the query, whose result can be long. */
const DUTY = 0.2;

/** What the user's query says that the consumer has done. */
export class Effects {
  /** Event ids, as of the latest `read`. */
  list: string[] = [];
  private applied = new Set<string>();
  /** Rows of the set-up, or of the consumer's own migrations. */
  private seeded = new Set<string>();
  private nextReadAt = 0;

  constructor(
    private readonly database: TestDatabase,
    private readonly settings: Settings,
  ) {}

  has({ id }: { id: string }): boolean {
    return this.applied.has(id);
  }

  /** Ignores from now on what is listed and was never published. A consumer that is still making its tables lists nothing. */
  async setAsideSeeds(published: ReadonlyMap<string, unknown>): Promise<void> {
    await this.read().catch(() => undefined);
    this.seeded = new Set(this.list.filter((id) => !published.has(id)));
  }

  async read(): Promise<this> {
    const { effects, project } = this.settings;
    const refuse = (problem: string) => new SetupError(`${project.configFile}: consumer.effects ${problem}`);
    await sleep(Math.max(0, this.nextReadAt - performance.now()));
    const startedAt = performance.now();
    const result = await this.database.query(effects).catch((error: unknown) => {
      throw isSqlError(error) ? refuse(`failed: ${error.message}`) : error;
    });
    this.nextReadAt = startedAt + Math.min(1_000, 20 + (performance.now() - startedAt) / DUTY);
    if (Array.isArray(result)) throw refuse('must be one statement.');
    const columns = result.fields.map(({ name }) => name);
    if (!columns.includes('event_id'))
      throw refuse(`must give a column named event_id. It gives: ${columns.join(', ') || 'none'}.`);
    this.list = result.rows
      .map((row) => (row.event_id ?? 'NULL').trim().toLowerCase())
      .filter((id) => !this.seeded.has(id));
    this.applied = new Set(this.list);
    return this;
  }
}
