import { AsyncLocalStorage } from 'node:async_hooks';

/** An error that a driver answered with, and the stack trace that it gave. */
export interface Thrown {
  readonly message: string;
  readonly stack: string;
  /** The folder in which the driver runs. */
  readonly directory: string;
}

/** What drivers threw during the check that is running, whichever suite it is of. */
export const thrownInCheck = new AsyncLocalStorage<Thrown[]>();
