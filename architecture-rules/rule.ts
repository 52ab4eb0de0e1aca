import type { Finding } from '../reports/model';
import type { Codebase } from './project/codebase';

/** A finding with everything that a static rule can say. */
export type Violation = Finding & Required<Pick<Finding, 'key' | 'location' | 'chain' | 'fix'>>;

export interface Judgement {
  violations: Violation[];
  /** How much was examined. */
  summary: string;
  /** What the rule could not see in this codebase. */
  unseen?: string;
}

export interface Rule {
  /** Why the rule does not apply to this codebase, if it does not. */
  leftOut?(codebase: Codebase): string | undefined;
  judge(codebase: Codebase): Judgement;
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}
