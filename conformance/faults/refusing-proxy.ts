import { FaultProxy } from './fault-proxy';

/**
 * A proxy that can turn acknowledgements into the errors of a broker in passing trouble, which clients call
 * retriable. A real broker gives those only when the whole server is set up for it.
 */
export abstract class RefusingProxy extends FaultProxy {
  refusesForNow = false;
  /** The errors given in place of acknowledgements so far. */
  readonly refusals: string[] = [];
}
