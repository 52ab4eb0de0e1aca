import { serialize } from 'pg-protocol';
import { runningMs } from '../../support/running-time';
import { FrameSplitter } from '../frame-splitter';
import type { ProxyLink, Tap } from '../proxy-link';
import { inject, messageLength, startUpLength, stringsOf, typeOf, withoutChannelBinding } from './messages';
import type { Interceptor, RoundTrip, Transaction } from './round-trip';
import { BEGINS_TRANSACTION, withoutComments } from './statements';

const ENDS_TRANSACTION = /^\s*(commit|end|rollback|abort)\b(?!\s+to\b)/i;
const TO_SAVEPOINT = /\brollback(\s+(work|transaction))?\s+to\b/i;
const WAITS_BY_DESIGN = /pg_(advisory_(xact_)?lock|sleep)/i;
/** Parse, Bind, Describe, Execute and Close, to which the server need not answer before a Sync or a Flush. */
const EXTENDED = 'PBDEC';

/** A round trip that awaits its ReadyForQuery. */
interface Pending {
  readonly trip: { -readonly [Key in keyof RoundTrip]: RoundTrip[Key] };
  readonly messages: Buffer[];
  /** Which of the server's messages the client gets, where the request was not the client's own. */
  shows?: string;
}

/** Follows one connection, and puts each round trip to the interceptors. */
export class PostgresSession implements Tap {
  /** It streams the log. */
  replicates = false;
  /** The one that is open, or that the next request begins. */
  transaction: Transaction = {};
  inTransaction = false;
  /** The client has said that it is done, and would notice no fault. */
  leaving = false;
  /** Runs unseen by the client, ahead of its next request outside a transaction. */
  prelude?: { sql: string; done(): void };
  private started = false;
  private readonly fromClient = new FrameSplitter((bytes) => {
    if (this.started) return messageLength(bytes);
    const length = startUpLength(bytes);
    this.started = bytes.length >= length;
    return length;
  });
  private readonly fromServer = new FrameSplitter(messageLength);
  private readonly statements = new Map<string, string>();
  private readonly portals = new Map<string, string>();
  private readonly pending: Pending[] = [];
  private unsent: Buffer[] = [];
  private executed: string[] = [];
  private greeted = false;
  /** Part of a request has gone to the server, which a Sync of ours would commit. */
  private flushed = false;
  private askedAt?: number;

  constructor(
    readonly link: ProxyLink,
    private readonly interceptors: ReadonlySet<Interceptor>,
  ) {}

  /** Whether a request may have reached the server, and has had no reply. */
  get unanswered(): boolean {
    return this.pending.length > 0;
  }

  async requests(chunk: Buffer): Promise<Buffer[]> {
    const parts = await Promise.all(
      this.fromClient.push(chunk).map(async (message) => this.request(message)),
    );
    if (parts.some(({ length }) => length > 0)) this.askedAt ??= runningMs();
    return joined(parts);
  }

  async replies(chunk: Buffer): Promise<Buffer[]> {
    const waitedMs = Math.round(runningMs() - (this.askedAt ?? Infinity));
    this.askedAt = undefined;
    if (waitedMs > 0 && !this.replicates && !WAITS_BY_DESIGN.test(this.pending[0]?.trip.sql ?? ''))
      for (const interceptor of this.interceptors) interceptor.waited?.(waitedMs);
    const parts: (Buffer[] | Promise<Buffer[]>)[] = [];
    for (const message of this.fromServer.push(chunk)) {
      const [type, head] = [typeOf(message), this.pending[0]];
      if (!head) parts.push([type === 'R' ? withoutChannelBinding(message) : message]);
      else head.messages.push(message);
      if (head && type === 'Z') parts.push(this.answer(head, message.toString('latin1', 5) !== 'I'));
      // The client must speak next, in a COPY or a stream. A fatal error has no ReadyForQuery.
      else if (
        head &&
        ('GW'.includes(type) || this.replicates || (type === 'E' && message.includes('FATAL\0')))
      )
        parts.push(head.messages.splice(0));
    }
    return joined(await Promise.all(parts.map(async (part) => part)));
  }

  private request(message: Buffer): Buffer[] | Promise<Buffer[]> {
    if (!this.greeted) {
      this.greeted = true;
      this.replicates = /\0replication\0(?!false|off|no|0)/.test(message.toString('latin1'));
      return [message];
    }
    const type = typeOf(message);
    const [first = '', second = ''] = 'QPBE'.includes(type) ? stringsOf(message, 2) : [];
    if (type === 'X') this.leaving = true;
    if (type === 'P') this.statements.set(first, withoutComments(second));
    if (type === 'B') this.portals.set(first, this.statements.get(second) ?? '');
    if (type === 'E') this.executed.push(this.portals.get(first) ?? '');
    if (type === 'Q') this.executed.push(withoutComments(first));
    this.unsent.push(message);
    if (EXTENDED.includes(type)) return [];
    const messages = this.unsent.splice(0);
    if (!'SQFH'.includes(type)) return messages;
    const ahead = this.takePrelude(type === 'Q');
    this.flushed = type === 'H' && (this.flushed || messages.length > 1);
    // Sync, Query and FunctionCall are each answered by one ReadyForQuery.
    return type === 'H' ? [...ahead, ...messages] : this.begin(messages).then((own) => [...ahead, ...own]);
  }

  private takePrelude(simple: boolean): Buffer[] {
    const { prelude, transaction } = this;
    if (!prelude || this.inTransaction || this.flushed || this.pending.length > 0) return [];
    const bytes = inject([prelude.sql], simple);
    this.pending.push({
      trip: { sql: '', bytes, isCut: () => false, opensTransaction: true, transaction },
      messages: [],
      shows: '',
    });
    this.prelude = undefined;
    prelude.done();
    return [bytes];
  }

  private async begin(messages: Buffer[]): Promise<Buffer[]> {
    const bytes = Buffer.concat(messages);
    const sql = [...new Set(this.executed.splice(0))].join('; ');
    const isCut = (): boolean => this.link.client.destroyed;
    const trip = { sql, bytes, isCut, opensTransaction: !this.inTransaction, transaction: this.transaction };
    const pending: Pending = { trip, messages: [] };
    this.pending.push(pending);
    for (const interceptor of sql ? [...this.interceptors] : []) {
      const action = await interceptor.before?.(trip);
      if (action === 'cut') {
        this.pending.pop();
        this.link.destroy();
      }
      if (!action || action === 'cut') continue;
      pending.shows = 'EZ';
      const condition = action === 'error' ? 'query_canceled' : action.raise;
      const simple = messages.some((one) => typeOf(one) === 'Q');
      // A Parse that fails has dropped the unnamed statement, and a later Bind must not find the one before.
      const replaces = messages.some((one) => typeOf(one) === 'P' && one[5] === 0);
      return [
        ...(replaces ? [serialize.close({ type: 'S' })] : []),
        inject(this.failureOf(pending, condition), simple),
      ];
    }
    return [bytes];
  }

  /** What is run in place of a request that is to fail. */
  private failureOf(pending: Pending, condition: string): string[] {
    const { sql } = pending.trip;
    const raise = `DO $$ BEGIN RAISE ${condition} USING MESSAGE = 'canceling statement due to a test fault'; END $$`;
    // A COMMIT that fails still ends its transaction.
    if (ENDS_TRANSACTION.test(sql)) return ['ROLLBACK', raise];
    // JDBC sends a statement behind its BEGIN without waiting. That must fail too, and not commit by itself.
    return BEGINS_TRANSACTION.test(sql) && this.pending.at(-1) !== pending ? ['BEGIN', raise] : [raise];
  }

  private async answer({ trip, messages, shows }: Pending, inTransaction: boolean): Promise<Buffer[]> {
    this.pending.shift();
    const tags = messages.filter((one) => typeOf(one) === 'C').flatMap((one) => stringsOf(one, 1));
    const failed = messages.some((one) => typeOf(one) === 'E');
    trip.transaction = this.transaction;
    this.inTransaction = inTransaction;
    // One that ends AND CHAIN, or with a BEGIN behind it, leaves the session in the next.
    const committed = tags.includes('COMMIT');
    if (!inTransaction || committed || (tags.includes('ROLLBACK') && !TO_SAVEPOINT.test(trip.sql))) {
      this.transaction.result =
        !committed && (failed || tags.includes('ROLLBACK')) ? 'rolled-back' : 'committed';
      this.transaction = {};
    }
    const shown = shows === undefined ? messages : messages.filter((one) => shows.includes(typeOf(one)));
    if (!trip.sql || this.interceptors.size === 0) return shown;
    const changed = tags.reduce(
      (sum, tag) => sum + Number(/^(?:INSERT \d+|UPDATE|DELETE|MERGE) (\d+)/.exec(tag)?.[1] ?? 0),
      0,
    );
    const returned = messages.filter((one) => typeOf(one) === 'D').length;
    const reply = {
      bytes: Buffer.concat(shown),
      rows: Math.max(changed, returned),
      returnedRows: returned,
      wrote: changed > 0,
      failed,
      injected: failed && shows !== undefined,
    };
    // All hear of it at once, so that one that waits keeps nothing from the others.
    const actions = await Promise.all([...this.interceptors].map(async (each) => each.after?.(trip, reply)));
    if (actions.includes('cut')) this.link.destroy();
    return [reply.bytes];
  }
}

function joined(parts: Buffer[][]): Buffer[] {
  const bytes = Buffer.concat(parts.flat());
  return bytes.length > 0 ? [bytes] : [];
}
