import { LeftOut, NotRun } from '../support/errors';

/** What a check needs of its subject. It is declared on the check, and the runner decides on it. */
export interface Need<Facts> {
  unmet(facts: Facts): LeftOut | NotRun | undefined;
}

type Reason<Facts> = (facts: Facts) => string | false | undefined;

const need = <Facts>(Outcome: typeof LeftOut | typeof NotRun, reasonOf: Reason<Facts>): Need<Facts> => ({
  unmet(facts) {
    const reason = reasonOf(facts);
    return reason ? new Outcome(reason) : undefined;
  },
});

/** For what a subject is free to lack, such as a promise. The reason completes "… is left out, since". */
export const leftOutWhen = <Facts>(reasonOf: Reason<Facts>): Need<Facts> => need(LeftOut, reasonOf);

/** For what a subject owes, such as a capability that a required check uses. The reason is a sentence. */
export const notRunWhen = <Facts>(reasonOf: Reason<Facts>): Need<Facts> => need(NotRun, reasonOf);

/** A check that cannot apply is owed nothing, so that reason comes first. */
export function firstUnmet<Facts>(
  needs: readonly Need<Facts>[] | undefined,
  facts: Facts,
): LeftOut | NotRun | undefined {
  const unmet = (needs ?? []).flatMap((each) => each.unmet(facts) ?? []);
  return unmet.find((each) => each instanceof LeftOut) ?? unmet[0];
}
