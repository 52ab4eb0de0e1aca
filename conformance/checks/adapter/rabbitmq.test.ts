import { CLOSED_CHANNELS, DRIFTS } from '../../../fixtures/adapters/catches';
import { complaints, describeBroker, testCatches } from '../../../test-support/adapter-runs';

describeBroker('rabbitmq', (run) => {
  testCatches(CLOSED_CHANNELS, { broker: 'rabbitmq' });

  test.concurrent.each(['reference/rabbitmq', 'correct/rabbitmq-one-channel'])('%s goes on', async (name) => {
    const report = await run(name, {}, { only: ['adapter/send-after-refusal'], profile: 'strict' });
    expect([complaints(report), report.checks[0].faults.length]).toEqual([[], 5]);
  });

  test.concurrent.each(Object.entries(DRIFTS))(
    'an adapter that %s drifts from its pinned value',
    async (_, { check, words: observed, subject: { pinned } }) => {
      const id = check.replace('/', '/rabbitmq/');
      const baseline = { formatVersion: 1, traits: { [id]: { value: pinned, reason: 'As the reference.' } } };
      const { checks, certificates } = await run('correct/rabbitmq-exchange', {}, { only: [id], baseline });
      expect(checks).toMatchObject([{ status: 'drifted', trait: { observed, pinned } }]);
      expect(certificates[0].certified).toBe(false);
    },
  );
});
