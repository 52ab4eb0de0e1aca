import type { Finding, Harm } from '../../../../reports/model';
import { demandNone, type Observation } from '../../../harness/check';
import type { Scope } from '../../../harness/scope';
import { failures, ofEvents } from '../scenario/transcript';
import type { EventSend, Failure, Pass, Transcript } from '../scenario/transcript';

export type Judge = (transcript: Transcript) => Finding[];

/** One bug repeats on every row, and the first few say it all. */
const MOST_FINDINGS = 5;

export function demandFew(findings: readonly Finding[]): void {
  demandNone(findings.slice(0, MOST_FINDINGS));
}

/** For a hardening demand inside any check. */
export function objectFew({ scope }: { scope: Scope }, findings: readonly Finding[]): void {
  scope.object(...findings.slice(0, MOST_FINDINGS));
}

/** Holds each send of a pass to a rule. */
export const eachSend =
  (examine: (send: EventSend, pass: Pass, transcript: Transcript) => Finding[]): Judge =>
  (transcript) =>
    transcript.passes.flatMap((pass) =>
      ofEvents(pass.sends).flatMap((send) => examine(send, pass, transcript)),
    );

export const eachFailure =
  (examine: (failure: Failure, transcript: Transcript) => Finding[]): Judge =>
  (transcript) =>
    failures(transcript).flatMap((failure) => examine(failure, transcript));

export function judge({ transcript }: { transcript: Transcript }, ...judges: Judge[]): Observation {
  demandFew(judges.flatMap((each) => each(transcript)));
  const { events, sends, passes } = transcript;
  return { summary: `${events.length} events, ${sends.length} sends, ${passes.length} passes` };
}

/** No finding when `holds`. */
export function unless(holds: unknown, expected: string, observed: string, harm?: Harm): Finding[] {
  return holds ? [] : [{ expected, observed, harm }];
}
