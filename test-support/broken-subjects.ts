import type { BrokenSubjects } from '../fixtures/broken-subjects';

/** Fails while a check has no broken subject, or a subject names a check that does not exist. */
export function testEveryCheckHasABrokenSubject(
  checks: readonly { id: string }[],
  ...registries: BrokenSubjects<unknown>[]
) {
  test('every check has a broken subject', () => {
    const shown = registries.flatMap((registry) => Object.values(registry).map(({ check }) => check));
    expect([...new Set(shown)].sort()).toEqual([...new Set(checks.map(({ id }) => id))].sort());
  });
}
