import { BROKEN_RELAYS } from '../../../fixtures/relays/broken/catalogue';
import { OBJECTIONABLE_RELAYS } from '../../../fixtures/relays/broken/objections';
import { testEveryCheckHasABrokenSubject } from '../../../test-support/broken-subjects';
import { findingsOf, fixtureDriver, runRelay } from '../../../test-support/relay-fixtures';
import { RELAY_CHECKS } from './catalogue';

/** The reference's values of the traits that R0 leaves open, when it sends one event at a time. */
const OPEN_TRAITS = {
  'relay/dead-blocks-aggregate': 'releases',
  'relay/reclaim-counts-as-attempt': 'counts',
  'relay/rest-of-batch': 'left-pending',
  'relay/broker-error-text-in-log': 'withheld',
  'relay/backoff-shape': 'exponential',
};

const STATUS = { required: 'failed', hardening: 'warned', trait: 'drifted' };

testEveryCheckHasABrokenSubject(RELAY_CHECKS, BROKEN_RELAYS);

test.concurrent.each(Object.entries(BROKEN_RELAYS))(
  'catches the relay that %s',
  async (name, { check, words }) => {
    const traits =
      check in OPEN_TRAITS ? { [check]: { value: OPEN_TRAITS[check], reason: 'as the reference' } } : {};
    // A dead scheduler or a silent link shows only when the wait for it runs out.
    const patience = /scheduler|silent-link/.test(check) && { requestTimeoutMs: 6_000 };
    const report = await runRelay(
      { ...fixtureDriver('broken', { BROKEN_RELAY: name }), ...patience },
      {
        only: [check],
        baseline: { formatVersion: 1, traits },
      },
    );
    const [result] = report.checks;
    const objected = name in OBJECTIONABLE_RELAYS;
    const trait = objected ? undefined : result.trait?.observed;
    expect(trait ?? (findingsOf(result) || result.reason || 'it passed')).toMatch(words);
    expect(result.status).toBe(objected ? 'warned' : STATUS[result.level]);
  },
);
