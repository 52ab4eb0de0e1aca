import type { PostgresProxy } from '../../../faults/postgres/postgres-proxy';
import type { PostgresSession } from '../../../faults/postgres/postgres-session';
import type { Transaction } from '../../../faults/postgres/round-trip';
import { mayWrite } from '../../../faults/postgres/statements';
import type { TransactionResult } from '../../../history/history';
import { eventually } from '../../../support/waiting';

const LAST_REPLY_MS = 20_000;

/**
 * Reads from the wire what became of a writer's business transaction, since a writer that dies cannot say.
 * That is the one open as the commit is asked for, or else the first after it to write, or to hand an event to a statement that may.
 */
export class CommitWitness {
  private readonly business: Set<Transaction>;
  private readonly sessions = new Set<PostgresSession>();
  /** Those that may have written, unseen. */
  private readonly suspects = new Set<Transaction>();
  readonly close: () => void;

  /** `names` are what only these events' statements hold. */
  constructor(
    private readonly proxy: PostgresProxy,
    names: readonly string[],
  ) {
    const open = proxy.sessions.filter(({ inTransaction }) => inTransaction);
    this.business = new Set(open.map(({ transaction }) => transaction));
    const noteSessions = (): undefined => {
      for (const session of proxy.sessions) this.sessions.add(session);
    };
    noteSessions();
    this.close = proxy.intercept({
      before: noteSessions,
      after: ({ transaction, sql, bytes }, { wrote }): undefined => {
        const isSuspect = mayWrite(sql);
        if (isSuspect) this.suspects.add(transaction);
        if (this.business.size === 0 && (wrote || (isSuspect && names.some((name) => bytes.includes(name)))))
          this.business.add(transaction);
      },
    });
  }

  get committed(): boolean {
    return [...this.business].some(({ result }) => result === 'committed');
  }

  /** The server ended it with a rollback, whatever the writer believes. */
  get rolledBack(): boolean {
    return this.business.size > 0 && [...this.business].every(({ result }) => result === 'rolled-back');
  }

  get isOpen(): boolean {
    return this.business.size > 0 && [...this.business].every(({ result }) => !result);
  }

  /** Call it once the writer is gone. A commit that was on its way still gets its reply. */
  async result(): Promise<TransactionResult> {
    const waiting = (): PostgresSession[] => [...this.sessions].filter(({ unanswered }) => unanswered);
    await eventually(() => this.committed || waiting().every(({ link }) => link.serverClosed), LAST_REPLY_MS);
    if (this.committed) return 'committed';
    const unseen =
      this.proxy.opaque ||
      this.sessions.size === 0 ||
      (this.business.size === 0 && [...this.suspects].some(({ result }) => result === 'committed'));
    return unseen || waiting().length > 0 ? 'unknown' : 'rolled-back';
  }
}
