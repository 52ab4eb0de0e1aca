import { DRIFTS } from '../../../fixtures/adapters/catches';
import {
  CERTIFICATION_TIMEOUT_MS,
  certify,
  complaints,
  fixture,
  testCatches,
} from '../../../test-support/adapter-runs';
import { needs } from '../../../test-support/needs';
import { loadBroker } from '../../brokers/find-broker';
import { findProgram } from '../../services/local';
import { ServicePool } from '../../services/service-pool';

const pool = new ServicePool();
afterAll(() => pool.stop());

function describeBroker(broker, body) {
  const available =
    process.env[`OUTBOX_${broker.toUpperCase()}_URL`] || findProgram(`${broker}-server`, ['/usr/sbin']);
  needs(`${broker}-server`, available)(broker, () => {
    // One server for all of a broker's tests.
    const services = async () => ({
      [broker]: { url: (await pool.get((await loadBroker(broker)).service)).url },
    });
    beforeAll(services, CERTIFICATION_TIMEOUT_MS);
    const run = async (module, adapter, options) =>
      certify({ broker, module: fixture(module), ...adapter }, { services: await services(), ...options });

    test.concurrent(
      'the reference adapter is certified',
      async () => {
        const report = await run(`reference/${broker}`, { credentials: true }, { profile: 'strict' });
        expect(complaints(report)).toEqual([]);
        expect(report.certificates).toMatchObject([
          { broker, brokerVersion: expect.stringMatching(/^\d+\.\d+/), certified: true },
        ]);
      },
      CERTIFICATION_TIMEOUT_MS,
    );
    testCatches(broker, services);
    body?.(run);
  });
}

const MAPPING_CHECKS = [
  'waits-for-ack',
  'crowded-sends',
  'destination',
  'key-bytes',
  'headers',
  'value-bytes',
  'unroutable-rejects',
  'close-leaves-nothing-open',
];
const only = MAPPING_CHECKS.map((check) => `adapter/${check}`);

describeBroker('rabbitmq', (run) => {
  test.concurrent('an adapter that takes the topic for an exchange raises no alarm', async () => {
    expect(complaints(await run('correct/rabbitmq-exchange', {}, { only }))).toEqual([]);
  });

  test.concurrent('an adapter that connects for each send has no idle connection to lose', async () => {
    const idle = ['silent-link', 'survives-faults', 'close-during-outage'];
    const only = [...idle, 'recovers-after-cut'].map((check) => `adapter/${check}`);
    const report = await run('correct/rabbitmq-exchange', {}, { only, profile: 'strict' });
    expect([report.exitCode, report.checks.length]).toEqual([0, 1]);
    const leftOut = report.certificates[0].unproven.filter(({ text }) =>
      /keeps no idle connection/.test(text),
    );
    expect(leftOut.map(({ id }) => id)).toEqual(idle.map((check) => `adapter/rabbitmq/${check}`));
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

describeBroker('nats', (run) => {
  test.concurrent('an adapter that takes 13 s to start gets a verdict', async () => {
    const report = await run('correct/slow-start', {}, { only: ['adapter/unreachable-at-start'] });
    expect(report.checks).toMatchObject([
      { status: 'passed', summary: expect.stringMatching(/a send rejected/) },
    ]);
  });
});

describeBroker('redis', (run) => {
  test.concurrent(
    'an adapter with JSON headers, which creates its streams and waits to start, is certified',
    async () => {
      const report = await run('correct/redis-json-headers', { credentials: true, concurrency: 6 });
      expect([complaints(report), report.certificates[0].certified]).toEqual([[], true]);
    },
    CERTIFICATION_TIMEOUT_MS,
  );
});
