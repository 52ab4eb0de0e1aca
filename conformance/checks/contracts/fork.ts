import type { Finding, Level } from '../../../reports/model';
import { ErrorReply } from '../../driver/driver-fault';
import { Mismatch, type Check } from '../../harness/check';
import type { Scope } from '../../harness/scope';
import { notRunWhen, type Need } from '../../harness/needs';
import { excerpt } from '../../support/excerpt';
import { fixedPartsOf, type FixedParts } from './fixed-parts';
import {
  isRefusal,
  type Capability,
  type Method,
  type Params,
  type Refusal,
  type Reply,
  type Result,
} from './protocol';
import { readRefusal, readResult } from './replies';
import type { DriverProcess } from './session';

export type ContractsCheck = Check<Fork, Result<'hello'>>;

export const capable = (...capabilities: Capability[]): Need<Result<'hello'>>[] =>
  capabilities.map((one) =>
    notRunWhen(
      (hello) => !hello.capabilities.includes(one) && `the driver does not declare the "${one}" capability`,
    ),
  );

/** The checks of one capability. Each is required, unless it names another level. */
export const checksOf = (
  capability: Capability,
  checks: (Omit<ContractsCheck, 'level'> & { level?: Level })[],
) => checks.map((check): ContractsCheck => ({ level: 'required', needs: capable(capability), ...check }));

interface Answered {
  readonly what: string;
  readonly method: Method;
  readonly params: Params<Method>;
  readonly parts: FixedParts;
}

/** The implementation under test, for the length of one check. Findings gather, so one run shows them all. */
export class Fork {
  readonly findings: Finding[] = [];
  calls = 0;
  private readonly answered: Answered[] = [];

  constructor(
    readonly hello: Result<'hello'>,
    private readonly driver: DriverProcess,
    private readonly journal: Scope,
  ) {}

  expect(condition: boolean, expected: string, observed: string): void {
    if (!condition) this.findings.push({ expected, observed, key: expected });
  }

  expectSame(expected: string, wanted: string, found: string): void {
    let at = 0;
    while (at < wanted.length && wanted[at] === found[at]) at++;
    const near = (text: string): string => JSON.stringify(text.slice(Math.max(0, at - 20), at + 40));
    this.expect(found === wanted, expected, `at offset ${at}, ${near(found)} instead of ${near(wanted)}`);
  }

  /** Asks all that this check has asked again, last first, of a process with another locale and time zone. */
  async expectSameInNewProcess(): Promise<void> {
    await this.driver.abroad(async () => {
      for (const call of this.answered.toReversed()) await this.expectSameAgain(call, 'in a new process');
    });
  }

  private async expectSameAgain({ what, method, params, parts }: Answered, when: string): Promise<void> {
    const reply = await this.request(`${what}, ${when}`, method, params);
    const again = isRefusal(reply) ? undefined : fixedPartsOf(method, reply);
    for (const [name, wanted] of Object.entries(parts)) {
      const expected = `the same ${name} ${when}`;
      if (!this.findings.some(({ key }) => key === expected))
        this.expectSame(expected, wanted, again?.[name] ?? 'a refusal');
    }
  }

  /** A refusal leaves its code half-way, so each is followed by a request whose answer is known. */
  private async ask<M extends Method>(what: string, method: M, params: Params<M>) {
    const reply = await this.request(what, method, params);
    if (isRefusal(reply)) {
      const known = this.answered.find((call) => call.method === method);
      if (known) await this.expectSameAgain(known, 'after a refusal');
    } else {
      const parts = fixedPartsOf(method, reply);
      if (parts) this.answered.push({ what, method, params, parts });
    }
    return reply;
  }

  /** `what` describes the input, for the timeline and for findings. */
  private async request<M extends Method>(what: string, method: M, params: Params<M>): Promise<Reply<M>> {
    this.calls += 1;
    this.journal.record('suite', 'action', `${method}: ${what}`);
    try {
      const reply = await this.driver.request(method, params);
      const refused = typeof reply === 'object' && reply && isRefusal(reply);
      return refused ? readRefusal(reply) : readResult(method, reply);
    } catch (error) {
      if (error instanceof ErrorReply) {
        const observed = `${method} threw: ${excerpt(error.message)}`;
        throw new Mismatch({ expected: `an answer or a refusal for ${what}`, observed });
      }
      if (!(error instanceof Mismatch) || !error.findings[0]) throw error;
      throw new Mismatch({ ...error.findings[0], expected: `${error.findings[0].expected}, for ${what}` });
    }
  }

  /** Ends the check on a refusal: if sound input is refused too, the other refusals prove nothing. */
  async accepts<M extends Method>(what: string, method: M, params: Params<M>): Promise<Result<M>> {
    const reply = await this.ask(what, method, params);
    if (!isRefusal(reply)) return reply;
    const observed = `refused: ${excerpt(reply.refused)}`;
    throw new Mismatch({ expected: `${what} to be accepted`, observed });
  }

  /** For input that the implementation is free to refuse. */
  async offers<M extends Method>(what: string, method: M, params: Params<M>): Promise<Result<M> | undefined> {
    const reply = await this.ask(what, method, params);
    return isRefusal(reply) ? undefined : reply;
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
