import { CORRECT_RELAYS } from '../../../fixtures/relays/correct/catalogue';
import { findingsOf, fixtureDriver, notPassed, runRelay } from '../../../test-support/relay-fixtures';

const SUITE_TIMEOUT_MS = 600_000;

test.concurrent.each(Object.entries(CORRECT_RELAYS))(
  'raises no false alarm on the %s relay',
  async (name, expected) => {
    const report = await runRelay({
      ...fixtureDriver('correct', { CORRECT_RELAY: name }),
      concurrency: name.includes('real-clock') ? 4 : 1,
    });
    const describe = (check) =>
      check.status === expected.notPassed[check.id]
        ? check.status
        : `${check.status}: ${check.reason ?? findingsOf(check)}`;
    expect(notPassed(report, describe)).toEqual(expected.notPassed);
    const traits = Object.fromEntries(report.checks.map(({ id, trait }) => [id, trait?.observed]));
    expect(traits).toMatchObject(expected.traits);
  },
  SUITE_TIMEOUT_MS,
);
