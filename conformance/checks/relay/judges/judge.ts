import type { Finding } from '../../../../reports/model';
import { demandNone, type Observation } from '../../../runner/check';
import type { History } from '../harness/history';

export type Judge = (history: History) => Finding[];

/** One bug repeats on every row, and the first few say it all. */
const MOST_FINDINGS = 5;

export function demandFew(findings: readonly Finding[]): void {
  demandNone(findings.slice(0, MOST_FINDINGS));
}

export function judge({ history }: { history: History }, ...judges: Judge[]): Observation {
  demandFew(judges.flatMap((each) => each(history)));
  const { events, sends, passes } = history;
  return { summary: `${events.length} events, ${sends.length} sends, ${passes.length} passes` };
}

/** No finding when `holds`. */
export function unless(holds: unknown, expected: string, observed: string): Finding[] {
  return holds ? [] : [{ expected, observed }];
}
