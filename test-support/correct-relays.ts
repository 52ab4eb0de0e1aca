import { CORRECT_RELAYS } from '../fixtures/relays/correct/catalogue';
import { findingsOf, fixtureDriver, notPassed, runRelay } from './relay-fixtures';

const SUITE_TIMEOUT_MS = 600_000;

/** Each correct relay passes these checks, apart from what its entry expects. */
export function testCorrectRelays(only: string[]) {
  test.concurrent.each(Object.entries(CORRECT_RELAYS))(
    'raises no false alarm on the %s relay',
    async (name, expected) => {
      const concurrency = name.includes('real-clock') ? 4 : 1;
      const report = await runRelay(
        { ...fixtureDriver('correct', { CORRECT_RELAY: name }), concurrency },
        { only },
      );
      const selected = (byId) => Object.fromEntries(Object.entries(byId).filter(([id]) => only.includes(id)));
      const describe = (check) =>
        check.status === expected.notPassed[check.id]
          ? check.status
          : `${check.status}: ${check.reason ?? findingsOf(check)}`;
      expect(notPassed(report, describe)).toEqual(selected(expected.notPassed));
      const traits = Object.fromEntries(report.checks.map(({ id, trait }) => [id, trait?.observed]));
      expect(traits).toMatchObject(selected(expected.traits));
    },
    SUITE_TIMEOUT_MS,
  );
}
