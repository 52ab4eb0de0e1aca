import { CATCHES } from '../../../fixtures/adapters/catches';
import { complaints, describeBroker, testCatches } from '../../../test-support/adapter-runs';

const adapterChecks = (...names) => names.map((name) => `adapter/${name}`);

function testReferenceAndCatches(broker, run) {
  test.concurrent('the reference adapter is certified', async () => {
    const report = await run(`reference/${broker}`, { credentials: true }, { profile: 'strict' });
    expect(complaints(report)).toEqual([]);
    expect(report.certificates).toMatchObject([
      { broker, brokerVersion: expect.stringMatching(/^\d+\.\d+/), certified: true },
    ]);
  });
  testCatches(CATCHES[broker], { broker });
}

describeBroker('rabbitmq', (run) => {
  testReferenceAndCatches('rabbitmq', run);

  test.concurrent('an adapter that takes the topic for an exchange raises no alarm', async () => {
    const only = [
      ...adapterChecks(
        'waits-for-ack',
        'crowded-sends',
        'destination',
        'key-bytes',
        'headers',
        'value-bytes',
      ),
      ...adapterChecks('unroutable-rejects', 'close-leaves-nothing-open', '*-refusal'),
    ];
    expect(complaints(await run('correct/rabbitmq-exchange', {}, { only }))).toEqual([]);
  });

  test.concurrent('an adapter that connects for each send has no idle connection to lose', async () => {
    const idle = ['silent-link', 'survives-faults', 'close-during-outage'];
    const only = adapterChecks(...idle, 'recovers-after-cut');
    const report = await run('correct/rabbitmq-exchange', {}, { only, profile: 'strict' });
    expect([report.exitCode, report.checks.length]).toEqual([0, 1]);
    const leftOut = report.certificates[0].unproven.filter(({ text }) => /no idle connection/.test(text));
    expect(leftOut.map(({ id }) => id)).toEqual(idle.map((check) => `adapter/rabbitmq/${check}`));
  });
});

describeBroker('nats', (run) => {
  testReferenceAndCatches('nats', run);

  test.concurrent('an adapter that takes 13 s to start gets a verdict', async () => {
    const { checks } = await run('correct/slow-start', {}, { only: ['adapter/unreachable-at-start'] });
    expect(checks).toMatchObject([{ status: 'passed', summary: expect.stringMatching(/a send rejected/) }]);
  });
});

describeBroker('redis', (run) => {
  testReferenceAndCatches('redis', run);

  test.concurrent(
    'one with JSON headers, which creates its streams and waits to start, is certified',
    async () => {
      const report = await run('correct/redis-json-headers', { credentials: true, concurrency: 6 });
      expect([complaints(report), report.certificates[0].certified]).toEqual([[], true]);
    },
  );
});
