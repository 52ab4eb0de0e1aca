import type { Journal } from '../../../harness/journal';
import { excerpt } from '../../../support/excerpt';
import { deferred } from '../../../support/waiting';
import { ScriptedBroker } from './scripted-broker';
import type { Clock } from './clock';
import { uniqueToken, type Events, type TestEvent } from './events';
import type { Transcript, Message, Report, Send } from './transcript';
import type { OutboxDatabase } from './outbox-database';
import type { Rows } from './rows';
import { readReport, readSend, withoutNulls } from './wire';

/** Takes the drivers' requests and writes the transcript, with the outbox as it stood at each step. */
export class Transcriber {
  readonly transcript: Transcript;
  readonly broker: ScriptedBroker;
  /** Decides a forwarded report: a throw makes the reporter throw. */
  onReport: (report: Report) => unknown = () => undefined;
  private readonly failure = deferred<never>();
  private lastSeen?: Rows;

  constructor(
    readonly database: OutboxDatabase,
    readonly clock: Clock,
    readonly events: Events,
    readonly journal: Journal,
  ) {
    this.transcript = {
      events: events.all,
      sends: [],
      reports: [],
      passes: [],
      toleranceMs: clock.toleranceMs,
    };
    this.broker = new ScriptedBroker(journal);
  }

  /** Rejects with the first error that happened outside the check's own flow. */
  get failed(): Promise<never> {
    return this.failure.promise;
  }

  fail(error: unknown): void {
    this.failure.reject(error);
  }

  /** Reads the outbox, and puts what changed on the timeline. */
  async rows(): Promise<Rows> {
    const rows = await this.database.rows().catch((error: unknown) => {
      this.fail(error);
      throw error;
    });
    for (const event of this.events.all) {
      const status = rows.status(event);
      if (status !== (this.lastSeen?.status(event) ?? 'no row') && status !== 'PENDING') {
        this.journal.record('database', 'state', `row ${event.label} ${status}`);
      }
    }
    return (this.lastSeen = rows);
  }

  async send(lane: string, params: unknown, passSends: Send[]): Promise<void> {
    const { topic, key, value, headers } = readSend(params);
    const message = {
      topic,
      key: typeof key === 'string' ? Buffer.from(key, 'base64') : null,
      value: Buffer.from(value, 'base64'),
      headers: withoutNulls(headers ?? {}),
    };
    const at = this.clock.now();
    const event = this.recognize(message);
    const rows = await this.rows();
    const nth = this.transcript.sends.filter((earlier) => earlier.event === event).length + 1;
    const send: Send = {
      ...message,
      event,
      nth,
      lane,
      at,
      rows,
      errorToken: uniqueToken('er'),
      result: 'open',
    };
    this.transcript.sends.push(send);
    passSends.push(send);
    await this.broker.receive(send);
  }

  async report(lane: string, params: unknown): Promise<void> {
    const fields = withoutNulls(readReport(params).report);
    const event = this.events.byId(fields.eventId);
    const report = { fields, event, rows: await this.rows() };
    this.transcript.reports.push(report);
    this.journal.record(
      lane,
      'report',
      `report ${excerpt(JSON.stringify(fields.code ?? null), 40)} for ${event?.label ?? 'no event'}`,
    );
    await this.onReport(report);
  }

  /** An envelope may name other events too, such as the one before it. The payload then decides. */
  private recognize({ value, headers }: Message): TestEvent | undefined {
    const text = [value.toString('latin1'), ...Object.values(headers)].join('\n').toLowerCase();
    const named = this.events.all.filter((event) => text.includes(event.eventId));
    return named.find((event) => text.includes(event.marker)) ?? named[0];
  }
}
