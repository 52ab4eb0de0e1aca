import { passingWithout } from '../../../test-support/disarmed-relay-faults';
import { findingsOf, fixtureDriver, notPassed, runRelay } from '../../../test-support/relay-fixtures';
import { packageFile } from '../../support/package-file';
import { END_TO_END_CHECKS } from './checks';

const endToEnd = { module: packageFile('dist', 'fixtures', 'adapters', 'reference', 'kafka.js') };

const BROKEN = [
  [
    'committed-events-are-stored',
    'appends-on-its-own-connection',
    'failed',
    /rolled-back.* though rolled back/,
  ],
  ['outage-loses-nothing', 'swallows-send-errors', 'failed', /during the outage \| PUBLISHED/],
  ['duplicate-after-mark-failure', 'remembers-what-it-sent', 'drifted', /^stored-once$/],
  ['overtaking-on-tie', 'breaks-ties-by-sequence', 'drifted', /^keeps-order$/],
];

test('shows the duplicate and the overtaking of the reference on Kafka', async () => {
  const report = await runRelay({ ...fixtureDriver('reference'), endToEnd }, { only: ['end-to-end/*'] });
  expect(notPassed(report, findingsOf)).toEqual({});
  expect(report.checks.flatMap(({ trait }) => trait?.observed ?? [])).toEqual(['stored-twice', 'overtakes']);
});

test('the outage check does not pass without its outage', async () => {
  const relay = { ...fixtureDriver('reference'), endToEnd };
  expect(await passingWithout('cut', relay, ['end-to-end/outage-loses-nothing'])).toEqual([]);
});

test('every check has a relay that it catches', () => {
  expect(BROKEN.map(([name]) => `end-to-end/${name}`)).toEqual(END_TO_END_CHECKS.map(({ id }) => id));
});

test.each(BROKEN)('%s catches the relay that %s', async (check, name, status, reason) => {
  const relay = { ...fixtureDriver('broken', { BROKEN_RELAY: name }), endToEnd };
  const [result] = (await runRelay(relay, { only: [`end-to-end/${check}`] })).checks;
  expect(result.trait?.observed ?? findingsOf(result)).toMatch(reason);
  expect(result.status).toBe(status);
});
