import { plainRelay } from '../../../fixtures/free-running/plain/config';
import { SEEDED_FLAWS } from '../../../fixtures/free-running/seeded-flaws';
import { runBlackBox } from '../../../test-support/run-black-box';
import { packageFile } from '../../support/package-file';
import { SCENARIOS } from './scenarios';

/** For a flaw that shows only when the deadline passes. */
const soon = { recoveryMs: 6000 };
const longLease = { leaseMs: 8000 };
const noTakeover = { leaseMs: 600_000 };
/** With a long poll period, a resend loop stands out even on a slow machine. */
const slowPoll = (config) => ({ ...config, relay: { ...config.relay, pollIntervalMs: 700 } });
const earlyCommit = { module: packageFile('dist/fixtures/free-running/plain/early-commit-driver.js') };

const BROKEN = [
  ['delivers-committed', { ...plainRelay(), append: earlyCommit }, /delivered though rolled back/],
  ['delivers-committed', plainRelay('fills-a-template'), /a changed payload/],
  ['late-commit', plainRelay('id-cursor', soon), /not delivered by the deadline.*no send of it was seen/],
  ['burst', plainRelay('sheds-load', soon), /not delivered by the deadline/],
  ['failed-send', plainRelay('retries-only-on-status', soon), /not delivered.*its last send had failed/],
  ['failed-send', plainRelay('accepts-below-500', soon), /not delivered.*its last send had failed/],
  ['timed-out-send', plainRelay('time-out-counts-as-sent', soon), /not delivered.*its last send had failed/],
  ['crash-mid-send', plainRelay('settles-on-stop', soon), /not delivered.*its last send had failed/],
  ['crash-mid-send', plainRelay('marks-before-sending', soon), /not delivered.*its last send had failed/],
  ['competing-instances', plainRelay('takes-no-lock'), /duplicated: it arrived [23] times/],
  [
    'competing-instances',
    slowPoll(plainRelay('retries-take-no-lock', longLease)),
    /the failed event at once/,
  ],
  [
    'competing-instances',
    slowPoll(plainRelay('reclaims-take-no-lock', longLease)),
    /the abandoned event at once/,
  ],
  ['order-after-retry', plainRelay('overtakes-failed'), /out of order/],
  ['order-behind-slow-send', plainRelay('skips-locked-head', noTakeover), /out of order/],
  ['random-run', plainRelay('new-id-on-retry'), /under a changed id/],
  ['poll-error', plainRelay('loop-ends-on-error', soon), /not delivered by the deadline/],
  ['failing-marks', slowPoll(plainRelay('resends-without-pause')), /duplicated: it arrived \d+ times/],
  ['short-outage', plainRelay('three-quick-attempts', soon), /not delivered by the deadline/],
  ['graceful-shutdown', plainRelay('closes-pool-under-send'), /the relay exited with code 1/],
  ['graceful-shutdown', plainRelay('exits-at-once'), /duplicated: it arrived 2 times/],
  ['dropped-connections', plainRelay('unhandled-pool-error'), /it exited with code 1/],
  ['lost-commit-reply', plainRelay('claims-never-expire', soon), /not delivered by the deadline/],
  ['payload-in-logs', plainRelay('logs-error-detail'), /the log holds the payload's marker/],
  ['payload-in-logs', plainRelay('logs-parameter-bytes'), /marker, \w+, as a list of bytes/],
  ['poison', plainRelay('poison-fills-the-batch', soon), /not delivered by the deadline/],
  [
    'poison',
    slowPoll(plainRelay('retries-without-pause', { poison: 'blocks-all' })),
    /\d+ sends of one event/,
  ],
  ['hostile-error-text', plainRelay('stores-raw-error-text'), /it exited with code 1/],
  ['time-zones', plainRelay('local-time-backoff', soon), /not delivered.*its last send had failed/],
  ['exact-json', plainRelay('parses-into-doubles'), /a changed payload: .*9007199254740992/],
  ['exact-json', plainRelay('cuts-long-payloads'), /a changed payload/],
  ['order-of-close-timestamps', plainRelay('rounds-timestamps'), /out of order/],
  ['hung-send', plainRelay('locking-batches', soon), /none of 12 arrived/],
  ['batch-lease', plainRelay('one-lease-a-batch'), /relay 1 went on to send/],
  ['stale-write', plainRelay('unfenced-marks'), /claimed and sent again/],
];

test('every check has a broken relay', () => {
  expect(new Set(BROKEN.map(([name]) => `black-box/${name}`))).toEqual(
    new Set(SCENARIOS.map(({ id }) => id)),
  );
});

test.concurrent.each(BROKEN.map(([name, config, words]) => [name, config.name, config, words]))(
  '%s catches %s',
  async (name, _, config, words) => {
    const { checks, problems } = await runBlackBox(config, [name]);
    expect(problems).toEqual([]);
    const { findings, reason, summary } = checks[0];
    expect(reason ?? summary ?? findings.map(({ observed }) => observed).join('\n')).toMatch(words);
    expect(checks[0].status).toBe('failed');
  },
);

test.concurrent.each(SEEDED_FLAWS)('the random run finds $variant', async ({ variant, anomaly }) => {
  const { checks } = await runBlackBox(
    plainRelay(variant, anomaly === 'missing' ? soon : {}),
    ['random-run'],
    { seed: 3 },
  );
  expect(checks[0].findings.map(({ key }) => key)).toEqual([anomaly]);
  expect(checks[0].timeline.length).toBeLessThan(10);
  expect(checks[0].rerun).toMatch(/--only black-box\/random-run .*--seed 3\b/);
});
