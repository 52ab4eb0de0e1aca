import { FaultProxy } from './fault-proxy';

/**
 * A proxy that can turn acknowledgements into the errors of a broker in passing trouble, which clients call
 * retriable. A real broker gives those only when the whole server is set up for it.
 */
export abstract class RefusingProxy extends FaultProxy {
  refusesForNow = false;
  /** The errors given in place of acknowledgements so far. */
  readonly refusals: string[] = [];

  /** Refuses while `work` runs, and returns the errors that it gave. */
  async refusingForNow(work: () => Promise<unknown>): Promise<string[]> {
    const earlier = this.refusals.length;
    this.refusesForNow = true;
    await work().finally(() => (this.refusesForNow = false));
    return this.refusals.slice(earlier);
  }
}
