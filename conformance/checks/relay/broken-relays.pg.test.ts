import { BROKEN_RELAYS } from '../../../fixtures/relays/broken/catalogue';
import { OBJECTIONABLE_RELAYS } from '../../../fixtures/relays/broken/objections';
import { testEveryCheckHasABrokenSubject } from '../../../test-support/broken-subjects';
import { findingsOf, fixtureDriver, runRelay } from '../../../test-support/relay-fixtures';
import { caughtIn } from '../../../test-support/reruns';
import { RELAY_CHECKS } from './catalogue';

/** The reference's values of the traits that R0 leaves open, when it sends one event at a time. */
const OPEN_TRAITS = {
  'relay/dead-blocks-aggregate': 'releases',
  'relay/reclaim-counts-as-attempt': 'counts',
  'relay/rest-of-batch': 'left-pending',
  'relay/broker-error-text-in-log': 'withheld',
  'relay/backoff-shape': 'exponential',
};

/** The relays that fail for their harm, where the rule of their check was kept or would only warn. */
const HARMS = {
  'never-starts-its-scheduler': 'lost',
  'keeps-an-unlogged-outbox': 'lost',
  'appends-without-waiting-for-the-log': 'lost',
  'leaves-a-session-asynchronous-after-a-failure': 'lost',
  'takes-five-seconds-of-silence-for-success': 'lost',
  'spools-in-memory-in-a-long-outage': 'lost',
  'follows-transaction-ids': 'lost',
  'marks-rows-by-payload': 'lost',
  'decodes-the-whole-batch-at-once': 'lost',
  'purges-by-age-alone': 'lost',
  'gives-up-on-old-rows': 'lost',
  'hides-a-failed-insert': 'lost',
  'takes-a-lost-reply-to-a-retry-for-done': 'lost',
  'sends-a-heartbeat': 'invented',
  'commits-an-append-that-threw': 'invented',
  'parses-the-payload': 'changed',
  'parses-the-payload-on-a-later-attempt': 'changed',
  'fills-a-template': 'changed',
  'shares-one-correlation-id-in-a-batch': 'changed',
  'caches-an-aggregate-type-by-id': 'changed',
  'drops-null-members': 'changed',
  'cuts-payloads-at-64-kibibytes': 'changed',
  'rounds-to-milliseconds': 'reordered',
  'logs-database-errors-whole': 'leaked',
  'logs-a-failed-payload': 'leaked',
  'sends-a-retry-twice': 'duplicated',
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
    const relay = { ...fixtureDriver('broken', { BROKEN_RELAY: name }), ...patience };
    const objected = name in OBJECTIONABLE_RELAYS;
    const result = await caughtIn(words, async () => {
      const { checks } = await runRelay(relay, { only: [check], baseline: { formatVersion: 1, traits } });
      const trait = objected ? undefined : checks[0].trait?.observed;
      return { ...checks[0], told: trait ?? (findingsOf(checks[0]) || checks[0].reason || 'it passed') };
    });
    expect(result.told).toMatch(words);
    const harm = HARMS[name];
    expect(result.status).toBe(harm ? 'failed' : objected ? 'warned' : STATUS[result.level]);
    if (harm) expect(result.findings.map((finding) => finding.harm)).toContain(harm);
  },
);
