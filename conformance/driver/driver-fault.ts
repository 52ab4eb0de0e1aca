import { Mismatch } from '../support/errors';

/** The driver crashed, hung, passed a limit or broke the protocol. It fails the running check. */
export class DriverFault extends Mismatch {
  constructor(
    expected: string,
    readonly observed: string,
  ) {
    super({
      expected,
      observed,
      fix: 'Read the end of the log, and compare the driver with docs/protocol.md.',
    });
  }
}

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
}
