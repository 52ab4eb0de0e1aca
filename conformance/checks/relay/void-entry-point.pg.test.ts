import { findingsOf, notPassed, runRelay, variantDriver } from '../../../test-support/relay-fixtures';

/** The reference behind a scheduled method that returns nothing, and does `onError` with a store error. */
const scheduled = (onError) =>
  variantDriver(`{ driver: (driver) => ({
    ...driver,
    hello: (params) => ({ ...driver.hello(params), capabilities: [] }),
    start: (params) => driver.start(params).then(() => ({ details: { profiles: 'prod', entryPoint: 'shop.Job#poll', other: 1 } })),
    runOnce: (params) => driver.runOnce(params).then(() => ({}), (error) => { ${onError}; return {}; }),
  }) }`);

const logsAs = (logger) => `console.log(JSON.stringify({ level: 'ERROR', logger_name: '${logger}' }))`;

test('a pass need not return outcomes, and the report says what was and was not exercised', async () => {
  const report = await runRelay(scheduled('throw error'), {
    only: ['relay/{outcomes-match-rows,failed-send-is-failed,mark-published-fails,scheduler-delivers}'],
  });

  expect([notPassed(report), report.checks.length, report.exitCode]).toEqual([{}, 2, 0]);
  expect(report.subjects[0].details).toMatchObject({ profiles: 'prod', entryPoint: 'shop.Job#poll' });
  expect(report.unsupportedClaims.map(({ text }) => text).join('\n')).toMatch(
    /^(?=.*returns no outcomes)(?=.*scheduler was not exercised)/s,
  );
});

test.each([
  ['logs a store error', logsAs('shop.Job'), /^$/],
  ['swallows a store error that only the ORM logs', logsAs('org.hibernate.SQL'), /the pass to throw/],
])('an entry point that %s', async (_, onError, findings) => {
  const { checks } = await runRelay(scheduled(onError), { only: ['relay/mark-published-fails'] });
  expect(checks[0].reason ?? findingsOf(checks[0])).toMatch(findings);
});
