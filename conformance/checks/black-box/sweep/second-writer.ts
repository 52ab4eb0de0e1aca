import type { Step } from '../../../harness/sweep/schedule';
import { resolvesWithin } from '../../../support/waiting';
import type { TestEvent } from '../rig/event-source';
import type { Rig } from '../rig/rig';
import type { Author, OpenTransaction } from '../writers/writer';
import { AppendFailed } from '../writers/writers';

/** An application may serve one request at a time, which no lock in the database shows. */
const REQUEST_MS = 2_000;

/** Takes a schedule's `begin`, `append`, `commit` and `rollback`, one transaction at a time. */
export class SecondWriter {
  latest?: TestEvent;
  private begun?: Promise<Author | undefined>;
  private appended?: Promise<OpenTransaction>;
  private readonly work: Promise<unknown>[] = [];

  /** `aggregate` is that of the journey's event. */
  constructor(
    private readonly rig: Rig,
    private readonly aggregate: string,
  ) {}

  get isOpen(): boolean {
    return (this.begun ?? this.appended) !== undefined;
  }

  /** Returns once the step is made, or is seen to wait for whoever is being held. Tells whether either came about. */
  async take(step: Step, beforeEnd?: () => Promise<unknown>): Promise<boolean> {
    const { database, settings } = this.rig.parts;
    const work = this.advance(step, beforeEnd).catch((error: unknown) => {
      // `writers-meet` judges how appends get on beside each other.
      if (!(error instanceof AppendFailed)) throw error;
      error.explained = true;
    });
    this.work.push(work);
    const isOver = work.catch(Boolean);
    const isMade = async (): Promise<boolean> =>
      (await resolvesWithin(25, isOver)) || (await database.waitingConnections()) > 0;
    return (await this.rig.until(isMade, settings.application && REQUEST_MS)) || !!settings.application;
  }

  /** Commits what is still open. */
  async finish(): Promise<void> {
    if (this.isOpen) await this.take({ do: 'commit' });
    await Promise.all(this.work);
  }

  private async advance(
    { do: action, sameAggregate, across }: Step,
    beforeEnd?: () => Promise<unknown>,
  ): Promise<unknown> {
    const { events, log, writers } = this.rig.parts;
    if (action === 'begin') return (this.begun ??= writers.headStart());
    const append = async (begun?: Promise<Author | undefined>): Promise<OpenTransaction> => {
      const event = (this.latest = events.create(sameAggregate ? this.aggregate : `beside-${log.position}`));
      // With the locks that it takes after its row, it would keep the journey's event from passing it.
      return writers.begin([event], await begun, action === 'append' && !across);
    };
    const appended = (this.appended ??= append(this.begun));
    if (action === 'append') return appended;
    this.begun = this.appended = undefined;
    const transaction = await appended;
    await beforeEnd?.();
    return transaction.end(action === 'commit' ? 'commit' : 'rollback');
  }
}
