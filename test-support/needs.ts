import { findProgram } from '../conformance/services/local/find-program';

/**
 * A `describe` for tests that need something which a machine may lack. Where it is missing, the body is
 * not evaluated, `npm test` ends with a NOT RUN notice, and OUTBOX_REQUIRE_ALL=1 fails the run.
 */
export function needs(what: string, available: unknown) {
  return (title: string, body: () => void) => {
    if (available) describe(title, body);
    else test.skip(`NOT RUN: ${title} (needs ${what})`, () => undefined);
  };
}

/** `needsPrograms('java', 'mvn')('the Java fork', () => { ... })` */
export function needsPrograms(...programs: string[]) {
  const missing = programs.filter((program) => !findProgram(program));
  return needs(missing.join(' and '), missing.length === 0);
}
