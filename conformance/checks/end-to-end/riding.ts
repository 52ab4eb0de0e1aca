import type { Check } from '../../harness/check';
import type { Scope } from '../../harness/scope';
import type { Session } from '../../harness/suite';

/** Runs checks inside another suite's session. `carrier` makes the check of that suite which carries one of them. */
export function riding<Theirs, Ours>(
  session: Session<Theirs>,
  carrier: (check: Check<Ours>, scope: Scope) => Check<Theirs>,
): Session<Ours> {
  return {
    details: session.details,
    run: (check, scope) => session.run(carrier(check, scope), scope),
    close: () => session.close(),
  };
}
