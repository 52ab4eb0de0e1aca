import type { Finding } from '../../../reports/model';
import { ErrorReply } from '../../driver/driver-fault';
import { Mismatch, type Check } from '../../harness/check';
import type { Scope } from '../../harness/scope';
import { notRunWhen, type Need } from '../../harness/needs';
import { excerpt } from '../../support/excerpt';
import {
  isRefusal,
  type Capability,
  type Method,
  type Params,
  type Refusal,
  type Reply,
  type Result,
} from './protocol';
import { READ_RESULT, readRefusal } from './replies';

export type ContractsCheck = Check<Fork, Result<'hello'>>;

export function capable(...capabilities: Capability[]): Need<Result<'hello'>>[] {
  return capabilities.map((capability) =>
    notRunWhen(
      (hello) =>
        !hello.capabilities.includes(capability) &&
        `the driver does not declare the "${capability}" capability`,
    ),
  );
}

export interface Connection {
  request(method: string, params: object): Promise<unknown>;
  /** Replaces the process, so that nothing it remembered is left. */
  restart(): Promise<void>;
}

/** The implementation under test, for the length of one check. Findings gather, so one run shows them all. */
export class Fork {
  readonly findings: Finding[] = [];
  calls = 0;

  constructor(
    readonly hello: Result<'hello'>,
    readonly connection: Connection,
    private readonly journal: Scope,
  ) {}

  expect(condition: boolean, expected: string, observed: string): void {
    if (!condition) this.findings.push({ expected, observed, key: expected });
  }

  /** `what` describes the input, for the timeline and for findings. */
  async ask<M extends Method>(what: string, method: M, params: Params<M>): Promise<Reply<M>> {
    this.calls += 1;
    this.journal.record('suite', 'action', `${method}: ${what}`);
    try {
      const reply = await this.connection.request(method, params);
      return typeof reply === 'object' && reply && isRefusal(reply)
        ? readRefusal(reply)
        : READ_RESULT[method](reply);
    } catch (error) {
      if (error instanceof ErrorReply) {
        throw new Mismatch({
          expected: `an answer or a refusal for ${what}`,
          observed: `${method} threw: ${excerpt(error.message)}`,
        });
      }
      if (!(error instanceof Mismatch) || !error.findings[0]) throw error;
      throw new Mismatch({ ...error.findings[0], expected: `${error.findings[0].expected}, for ${what}` });
    }
  }

  /** Ends the check on a refusal: if sound input is refused too, the other refusals prove nothing. */
  async accepts<M extends Method>(what: string, method: M, params: Params<M>): Promise<Result<M>> {
    const reply = await this.ask(what, method, params);
    if (!isRefusal(reply)) return reply;
    throw new Mismatch({
      expected: `${what} to be accepted`,
      observed: `refused: ${excerpt(reply.refused)}`,
    });
  }

  async refuses<M extends Method>(what: string, method: M, params: Params<M>): Promise<Refusal | undefined> {
    const reply = await this.ask(what, method, params);
    this.expect(isRefusal(reply), `${what} to be refused`, `${method} accepted it`);
    return isRefusal(reply) ? reply : undefined;
  }

  async refusesEach<M extends Method>(method: M, cases: Record<string, Params<M>>): Promise<void> {
    for (const [what, params] of Object.entries(cases)) await this.refuses(what, method, params);
  }
}
