import type { TransactionEnd } from '../../../driver/relay-protocol';
import { errorMessage } from '../../../support/error-message';
import type { EventSource, TestEvent } from '../rig/event-source';
import type { Recorder } from '../rig/recorder';
import type { Writer } from './writer';

export class AppendFailed extends Error {}

export interface OpenTransaction {
  end(end: TransactionEnd): Promise<void>;
}

/** Runs transactions on as many connections as are needed at once, and records each. Rejects with `AppendFailed`. */
export class Writers {
  private readonly all = new Set<Writer>();
  private readonly idle: Writer[] = [];
  private closed = false;

  constructor(
    private readonly openWriter: () => Promise<Writer>,
    private readonly events: EventSource,
    private readonly recorder: Recorder,
  ) {}

  /** Opens connections ahead of time, so that transactions can start together. */
  async prepare(count: number): Promise<void> {
    const writers = await Promise.all(Array.from({ length: count }, () => this.take()));
    this.idle.push(...writers);
  }

  async begin(events: readonly TestEvent[]): Promise<OpenTransaction> {
    const writer = await this.take();
    const tx = this.recorder.begin(events);
    const step = (work: Promise<void>, onFailure: 'rolled-back' | 'unknown'): Promise<void> =>
      work.catch(async (error: unknown) => {
        this.recorder.end(tx, onFailure);
        await this.discard(writer);
        throw new AppendFailed(errorMessage(error));
      });
    await step(writer.append(events.map((event) => this.events.stamp(event))), 'rolled-back');
    return {
      end: async (end) => {
        if (end === 'commit') this.recorder.record({ type: 'commit', tx });
        await step(writer.finish(end), end === 'commit' ? 'unknown' : 'rolled-back');
        this.recorder.end(tx, end === 'commit' ? 'committed' : 'rolled-back');
        this.idle.push(writer);
      },
    };
  }

  async write(events: readonly TestEvent[], end: TransactionEnd = 'commit'): Promise<void> {
    await (await this.begin(events)).end(end);
  }

  /** Closes the idle connections. Later transactions open new ones. */
  async disconnect(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((writer) => this.discard(writer)));
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.all].map((writer) => this.discard(writer)));
  }

  private async take(): Promise<Writer> {
    try {
      const writer = this.idle.pop() ?? (await this.openWriter());
      this.all.add(writer);
      if (!this.closed) return writer;
      await this.discard(writer);
    } catch (error) {
      throw new AppendFailed(errorMessage(error));
    }
    throw new AppendFailed('the check has ended');
  }

  private async discard(writer: Writer): Promise<void> {
    if (this.all.delete(writer)) await writer.close();
  }
}
