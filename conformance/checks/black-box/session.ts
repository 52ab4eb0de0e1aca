import path from 'node:path';
import { describeEntry, excerptOf } from '../../history/describe';
import { HISTORY_FORMAT, HISTORY_VERSION } from '../../history/history';
import { saveHistory } from '../../history/history-file';
import { Mismatch, SetupError, type Check } from '../../harness/check';
import type { Journal } from '../../harness/journal';
import type { RunContext, Session } from '../../harness/suite';
import type { Settings } from './config/settings';
import { openRig } from './rig/open-rig';
import type { Rig } from './rig/rig';
import { DidNotStart } from './rig/warm-up';
import { AppendFailed } from './writers/writers';

const RECENT_ENTRIES = 30;

/** Gives each check a rig of its own, and keeps its history whatever the result. */
export class BlackBoxSession implements Session<Rig> {
  readonly details: Record<string, string>;
  readonly concurrency: number;
  private hasDelivered = false;
  /** Would only happen again in each check, and perhaps after a long wait. */
  private setupError?: SetupError;

  constructor(
    private readonly settings: Settings,
    private readonly context: RunContext,
  ) {
    const promises = Object.entries(settings.promises).map(([name, value]) => `${name}: ${String(value)}`);
    this.details = { destination: settings.destination.kind, promises: promises.join(', ') };
    this.concurrency = settings.concurrency;
  }

  async run(check: Check<Rig>, journal: Journal): Promise<Awaited<ReturnType<Check<Rig>['run']>>> {
    if (this.setupError) throw this.setupError;
    const undo: (() => unknown)[] = [];
    try {
      const rig = await openRig(this.settings, this.context, (step) => undo.push(step));
      try {
        return await check.run(rig);
      } finally {
        await this.keepEvidence(rig, check, journal);
      }
    } catch (error) {
      throw this.explain(error);
    } finally {
      await undoAll(undo);
    }
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  private explain(error: unknown): unknown {
    if (error instanceof DidNotStart && this.hasDelivered)
      return new Mismatch({ expected: 'the relay to start, as it did before', observed: error.message });
    if (error instanceof SetupError) this.setupError = error;
    if (error instanceof AppendFailed)
      return new Mismatch({
        expected: 'an append to succeed while no fault touches it',
        observed: error.message,
      });
    return error;
  }

  private async keepEvidence(rig: Rig, { id }: Check<Rig>, journal: Journal): Promise<void> {
    const { seed, outDirectory } = this.context;
    const { terms, recorder } = rig.parts;
    const entries = [...recorder.entries];
    this.hasDelivered ||= entries.some((entry) => entry.type === 'delivery');
    const shown =
      rig.violations.length > 0 ? excerptOf(entries, rig.violations) : entries.slice(-RECENT_ENTRIES);
    journal.timeline.push(...shown.map(describeEntry));
    journal.logTail = rig.instances
      .flatMap((relay) => (relay.output.text ? [`[relay ${relay.number}]`, relay.output.text] : []))
      .join('\n');
    journal.rerunWith = ['--seed', String(seed)];
    const rerun = this.context.rerun(id, journal.rerunWith);
    await saveHistory(path.join(outDirectory, 'histories', `${path.basename(id)}.jsonl`), {
      header: {
        format: HISTORY_FORMAT,
        formatVersion: HISTORY_VERSION,
        subject: this.settings.name,
        check: id,
        seed,
        rerun,
        terms,
      },
      entries,
    });
  }
}

/** Last first, and every one even if an earlier one fails. */
async function undoAll(steps: (() => unknown)[]): Promise<void> {
  const step = steps.pop();
  if (!step) return;
  try {
    await step();
  } finally {
    await undoAll(steps);
  }
}
