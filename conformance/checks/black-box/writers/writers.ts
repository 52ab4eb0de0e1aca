import type { TransactionEnd } from '../../../driver/relay-protocol';
import { mayWrite } from '../../../faults/postgres/statements';
import { senderName } from '../../../history/describe';
import type { TransactionResult } from '../../../history/history';
import { errorMessage } from '../../../support/error-message';
import { times } from '../../../support/times';
import { eventually } from '../../../support/waiting';
import type { Gate } from '../destination/gate';
import type { EventSource, TestEvent } from '../rig/event-source';
import { ProcessFaults } from '../../../harness/process-faults';
import type { Scope } from '../../../harness/scope';
import { CommitWitness } from './commit-witness';
import type { OpenTransaction, Writer, Writing } from './writer';

/** Serialization failures, deadlocks and lock time-outs, by SQLSTATE or as frameworks word them. */
const INVITES_RETRY =
  /\b(40001|40P01|55P03)\b|could not serialize|deadlock|concurren(cy|t update|t modif)|optimistic|try again|\bretry|transient/i;

export class AppendFailed extends Error {
  /** A fault of the suite's caused it, or it asks the application to try again. */
  explained: boolean;

  constructor(message: string, faulted = false) {
    super(message);
    this.explained = faulted || INVITES_RETRY.test(message);
  }
}

/** Appends in SQL or through a driver, on one writer for each transaction that is under way. */
export class Writers implements Writing {
  readonly all = new Set<Writer>();
  readonly failures: AppendFailed[] = [];
  /** The end of the log of the last driver that failed. */
  logTail = '';
  private readonly idle: Writer[] = [];
  /** Those whose transaction nobody has ended yet, and its number. */
  private readonly open = new Map<Writer, number>();
  private opened = 0;
  private closed = false;
  private hasCommitted = false;
  /** Whether the wire has shown a write or a send of any writer's. */
  private hasActed = false;

  constructor(
    private readonly openWriter: (number: number) => Promise<Writer>,
    private readonly events: EventSource,
    private readonly scope: Scope,
    private readonly gate: Gate,
  ) {}

  get goesAround(): boolean {
    return this.hasCommitted && !this.hasActed;
  }

  async prepare(count: number): Promise<void> {
    this.idle.push(...(await Promise.all(times(count, () => this.take()))));
  }

  async headStart(): Promise<Writer> {
    const writer = await this.take();
    await writer.appender.open?.();
    return writer;
  }

  async begin(events: readonly TestEvent[], given?: Writer, stopsMidway = false): Promise<OpenTransaction> {
    const writer = given ?? (await this.take());
    writer.faulted = false;
    const tx = this.scope.log.begin(events);
    // Where another process writes, the suite cannot tell when that commits, or that it has not.
    const isBlind = this.goesAround;
    if (isBlind) this.scope.log.commit(tx);
    const undone = isBlind ? 'unknown' : 'rolled-back';
    const abandon = async (error: unknown): Promise<never> => {
      throw await this.fail(writer, error, tx, () => undone);
    };
    await writer.appender
      .append(
        events.map((event) => this.events.stamp(event)),
        stopsMidway,
      )
      .catch(abandon);
    this.open.set(writer, tx);
    const isOpen =
      writer.database.opaque || writer.database.sessions.some(({ inTransaction }) => inTransaction);
    return {
      writer,
      isOpen,
      end: async (end) => {
        this.open.delete(writer);
        if (end === 'commit' && !isBlind) this.scope.log.commit(tx);
        if (end === 'commit') return this.commit(writer, tx, events);
        await writer.appender.finish(end).catch(abandon);
        this.scope.log.end(
          tx,
          undone,
          isOpen ? undefined : { error: 'no transaction was open to roll back' },
        );
        this.idle.push(writer);
      },
    };
  }

  async write(events: readonly TestEvent[], end: TransactionEnd = 'commit'): Promise<void> {
    await (await this.begin(events)).end(end);
  }

  async kill(writer: Writer): Promise<boolean> {
    writer.faulted = writer.killed = true;
    return this.faultsOf(writer).kill(() => this.discard(writer));
  }

  pause(writer: Writer): (() => void) | undefined {
    return this.faultsOf(writer).pause();
  }

  async heal(): Promise<void> {
    for (const writer of this.all) writer.destination?.restore();
    for (const [writer, tx] of this.open) {
      this.open.delete(writer);
      await this.discard(writer);
      this.scope.log.end(tx, 'rolled-back');
    }
  }

  async disconnect(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((writer) => this.discard(writer)));
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.all].map((writer) => this.discard(writer)));
  }

  private async commit(writer: Writer, tx: number, events: readonly TestEvent[]): Promise<void> {
    const witness = new CommitWitness(
      writer.database,
      events.flatMap(({ id, marker }) => [id, marker]),
    );
    let settled = false;
    const finishing = writer.appender
      .finish('commit')
      .then(
        async () => {
          this.hasCommitted = true;
          this.hasActed ||= writer.database.opaque || !!writer.destination?.counts.requestBytes;
          // Its caller has been told, and the server has not: that is the moment to die. A probe would only be missed.
          if (witness.isOpen && writer.appender.process && events.some(({ role }) => !role)) {
            await this.kill(writer);
            const error = 'which it had reported and not yet made, its writer was killed';
            this.scope.log.end(tx, 'committed', { error });
            return;
          }
          // PostgreSQL answers the COMMIT of a failed transaction with a rollback, and not every client tells.
          this.scope.log.end(
            tx,
            (writer.faulted || writer.isVictim?.()) && witness.rolledBack ? 'rolled-back' : 'committed',
          );
          this.idle.push(writer);
        },
        async (error: unknown) => {
          writer.faulted ||= this.gate.hasDisturbed(writer.number) && witness.committed;
          const failure = await this.fail(writer, error, tx, () =>
            this.goesAround ? 'unknown' : witness.result(),
          );
          // An application may pass on the error of its own send. Its commit stands, and is judged.
          if (!(witness.committed && writer.faulted)) throw failure;
        },
      )
      .finally(() => {
        settled = true;
        witness.close();
      });
    const isHeld = (): boolean => witness.committed && this.gate.holdsSendOf(writer.number);
    if (!writer.destination) return finishing;
    await Promise.race([finishing, eventually(() => settled || isHeld(), Infinity)]);
    if (isHeld()) this.scope.log.end(tx, 'committed');
    else await finishing;
  }

  private async fail(
    writer: Writer,
    error: unknown,
    tx: number,
    resultOf: () => TransactionResult | Promise<TransactionResult>,
  ): Promise<AppendFailed> {
    writer.faulted ||= writer.isVictim?.() || (this.goesAround && this.scope.faults.strikes() > 0);
    const message = writer.killed ? 'its writer was killed' : errorMessage(error);
    await this.discard(writer);
    this.logTail = writer.appender.logTail?.() ?? '';
    this.scope.log.end(tx, await resultOf(), { error: message });
    const failure = new AppendFailed(message, writer.faulted || writer.doomed);
    if (!this.closed) this.failures.push(failure);
    return failure;
  }

  private faultsOf({ number, appender }: Writer): ProcessFaults {
    return new ProcessFaults(this.scope, senderName(number), appender.process);
  }

  async take(): Promise<Writer> {
    for (let writer; (writer = this.idle.pop());) if (this.all.has(writer) && !writer.doomed) return writer;
    try {
      const writer = await this.openWriter(-++this.opened);
      writer.database.intercept({
        after: ({ sql }, { wrote }): undefined => void (this.hasActed ||= wrote || mayWrite(sql)),
      });
      this.all.add(writer);
      if (!this.closed) return writer;
      await this.discard(writer);
    } catch (error) {
      const failure = new AppendFailed(errorMessage(error));
      this.failures.push(failure);
      throw failure;
    }
    throw new AppendFailed('the check has ended', true);
  }

  private async discard(writer: Writer): Promise<void> {
    if (this.all.delete(writer)) await writer.appender.close();
  }
}
