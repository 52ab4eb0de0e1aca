import { DriverFault } from '../../../driver/driver-fault';
import { isSqlError, type TestDatabase } from '../../../harness/database/test-database';
import type { WriteFaults } from '../../../harness/database/write-faults';
import type { ArmedFault, FaultKind } from '../../../harness/fault-ledger';
import type { Scope } from '../../../harness/scope';
import { excerpt } from '../../../support/excerpt';
import { sharingNextTurn } from '../../../support/one-at-a-time';
import { deferred } from '../../../support/waiting';
import { ScriptedBroker } from './scripted-broker';
import type { Clock } from './clock';
import { Events, uniqueToken, type TestEvent } from './events';
import type { Transcript, Message, Send } from './transcript';
import { Rows } from './rows';
import { readReport, readSend, withoutNulls } from './wire';

const SPARE_CONNECTIONS: FaultKind[] = [
  'hold-send',
  'fail-send',
  'refuse-write',
  'stall-write',
  'circumstance',
];

/** Takes the drivers' requests and writes the transcript, with the outbox as it stood at each step. */
export class Transcriber {
  readonly transcript: Transcript;
  readonly broker: ScriptedBroker;
  readonly events: Events;
  /** Set where passes outlast their claims on purpose. */
  outlastsLease = false;
  /** On a real clock, a pass took so long that the relay may rightly have lost or repeated a send. */
  outpaced = false;
  /** They may become dead letters untried. Any other event that does is lost. */
  unreadable: readonly TestEvent[] = [];
  private readonly appended = new Set<TestEvent>();
  /** The latest `micros` of each aggregate. */
  private readonly newest = new Map<string, number>();
  private faults?: Promise<WriteFaults>;
  private refusals = 0;
  private brokenReporter?: ArmedFault;
  private readonly failure = deferred<never>();
  /** Rejects with the first error that happened outside the check's own flow, which `fail` is given. */
  readonly failed = this.failure.promise;
  readonly fail = this.failure.reject;
  private lastSeen?: Rows;
  private hasHeldRows = false;

  constructor(
    public database: TestDatabase,
    private readonly rowsQuery: string,
    readonly clock: Clock,
    readonly scope: Scope,
  ) {
    this.broker = new ScriptedBroker(scope);
    this.events = new Events(this.broker);
    const { toleranceMs } = clock;
    this.transcript = { events: this.events.all, sends: [], reports: [], passes: [], toleranceMs };
    // Only a check's first scenario is raced against it. In the others the error reaches whoever asked.
    this.failed.catch(() => undefined);
    Object.assign(scope.log.terms, { ordering: 'aggregate', orderWithinTransaction: true });
  }

  /** How often a fault has struck after which a pass or an append may throw, though the database is sound again. */
  get connectionFaults(): number {
    return this.scope.faults.strikes() - this.scope.faults.strikes(...SPARE_CONNECTIONS);
  }

  /** In UTC, so that a verdict does not depend on the server. */
  use(database: TestDatabase): Promise<void> {
    return (this.database = database).setDefault('timezone', 'UTC');
  }

  /** Call it first while no write is open: the triggers need a lock on each table. */
  writeFaults(): Promise<WriteFaults> {
    return (this.faults = this.database.writeFaults(this.rowsQuery));
  }

  /** Whether a write fault has struck since this was last asked. */
  async refusedAWrite(): Promise<boolean> {
    await (await this.faults)?.fired();
    const before = this.refusals;
    this.refusals = this.scope.faults.strikes('refuse-write');
    return this.refusals > before;
  }

  /** From now on, every forwarded report makes the reporter throw. */
  breakReporter(): void {
    this.brokenReporter = this.scope.faults.arm('circumstance', 'a reporter that throws', {
      hint: 'No report was forwarded.',
    });
  }

  /** Logs the start of an append. The gate goes by `occurredAt`, so a tied or back-dated event is in no order with the others. */
  begin(events: readonly TestEvent[]): number {
    const inOrder = events.toSorted((one, other) => one.micros - other.micros);
    return this.scope.log.begin(
      inOrder.map((event) => {
        const { eventId: id, aggregateId, micros, label, payload } = event;
        const follows = micros > (this.newest.get(aggregateId) ?? -1);
        if (follows) this.newest.set(aggregateId, micros);
        this.appended.add(event);
        return { id, label, payload, aggregate: follows ? aggregateId : id };
      }),
    );
  }

  /** Reads the outbox, and puts what changed on the timeline. Sends that come together share a reading. */
  readonly rows = sharingNextTurn(() => this.readRows());

  private async readRows(): Promise<Rows> {
    const rows = await this.database
      .query(this.rowsQuery)
      .then((result) => new Rows(result))
      .catch((cause: unknown) => {
        const error = isSqlError(cause)
          ? new DriverFault('rowsQuery to run at any moment', `it failed: ${cause.message}`)
          : cause;
        this.fail(error);
        throw error;
      });
    for (const event of this.events.all) {
      const status = rows.status(event);
      if (status !== (this.lastSeen?.status(event) ?? 'no row') && status !== 'PENDING')
        this.scope.record('database', 'state', `row ${event.label} ${status}`);
      if (status !== 'DEAD') continue;
      const wasTried = rows.of(event)?.attemptCount !== 0 || this.sendsOf(event).length > 0;
      if (wasTried || this.unreadable.includes(event)) this.scope.log.kept(event.eventId);
    }
    this.hasHeldRows ||= rows.all.length > 0;
    return (this.lastSeen = rows);
  }

  async send(from: number, lane: string, params: unknown, passSends: Send[]): Promise<void> {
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
    // It may be a real event from another database. The fault ends the driver, which so gets no answer.
    if (!event && !this.hasHeldRows && !this.events.all.some(({ marker }) => message.value.includes(marker)))
      throw new DriverFault(
        'only appended events at the broker',
        "another message, while the check's outbox had never held a row. It was not acknowledged",
        { harm: 'invented', fix: 'See that the relay reads the database at databaseUrl, and no other.' },
      );
    const [nth, errorToken] = [this.sendsOf(event).length + 1, uniqueToken('er')];
    const send: Send = { ...message, event, nth, lane, at, rows, errorToken, result: 'open' };
    this.transcript.sends.push(send);
    passSends.push(send);
    await this.broker.receive(send).finally(() => this.logAnswer(send, from));
  }

  sendsOf(event: TestEvent | undefined): Send[] {
    return this.transcript.sends.filter((send) => send.event === event);
  }

  async report(lane: string, params: unknown): Promise<void> {
    const fields = withoutNulls(readReport(params).report);
    const event = this.events.byId(fields.eventId);
    const rows = await this.rows();
    this.transcript.reports.push({ fields, event, rows });
    const code = excerpt(JSON.stringify(fields.code ?? null), 40);
    this.scope.record(lane, 'report', `report ${code} for ${event?.label ?? 'no event'}`);
    if (!this.brokenReporter) return;
    this.brokenReporter.strike();
    throw new Error('the reporter is broken');
  }

  /** The envelope is unknown, so a payload counts as intact when the value holds its marker and no other. */
  private logAnswer({ event: named, value, topic, result }: Send, from: number): void {
    const marked = this.events.all.filter(({ marker }) => value.includes(marker));
    const event = named ?? marked[0];
    // The general publisher is given a payload that no append was.
    if (event && !this.appended.has(event)) return;
    const isIntact = marked.length > 0 && marked.every(({ marker }) => marker === event?.marker);
    const payload = event && isIntact ? event.payload : `on "${topic}", ${excerpt(value.toString(), 400)}`;
    const type = result === 'returned' ? 'delivery' : 'refusal';
    this.scope.log.message(type, { event: event?.eventId, payload, from });
  }

  /** An envelope may name other events too, such as the one before it. The payload then decides. */
  private recognize({ value, headers }: Message): TestEvent | undefined {
    const text = [value.toString('latin1'), ...Object.values(headers)].join('\n').toLowerCase();
    const named = this.events.all.filter((event) => text.includes(event.eventId));
    return named.find((event) => text.includes(event.marker)) ?? named[0];
  }
}
