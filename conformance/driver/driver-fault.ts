import type { Finding } from '../../reports/model';
import { Mismatch } from '../support/errors';

const FIX = 'Read the end of the log, and compare the driver with docs/protocol.md.';

/** The driver crashed, hung, passed a limit or broke the protocol. It fails the running check. */
export class DriverFault extends Mismatch {
  constructor(
    expected: string,
    readonly observed: string,
    more?: Pick<Finding, 'harm' | 'fix'>,
  ) {
    super({ expected, observed, fix: FIX, ...more });
  }
}

const LONGEST_TRACE = 100_000;

/** The driver answered a request with an error, which the protocol allows. */
export class ErrorReply extends Error {
  constructor(
    readonly method: string,
    message: string,
    readonly code?: unknown,
    readonly data?: unknown,
  ) {
    super(message);
  }

  /** The driver's stack trace, where it gave one. */
  get trace(): string | undefined {
    return typeof this.data === 'string' ? this.data.slice(0, LONGEST_TRACE) : undefined;
  }
}
