import { packageFile } from '../conformance/support/package-file';
import type { BrokenSubjects } from '../fixtures/broken-subjects';
import { consumerOf } from '../fixtures/inboxes/config';
import type { DesignName } from '../fixtures/inboxes/designs';
import { caughtIn, runToVerdict } from './reruns';
import { scratchProject } from './scratch-project';

/** Runs a consumer's checks under the strict profile. */
export const runConsumer = (consumer, options = {}) =>
  runToVerdict({ consumer }, { directory: packageFile(), profile: 'strict', ...options });

/** Runs only the checks from append to effect. */
export const runToEffect = (config, options = {}) =>
  runToVerdict(config, {
    directory: packageFile(),
    outDirectory: scratchProject(),
    profile: 'strict',
    only: ['end-to-end/*-to-effect'],
    ...options,
  });

export const harmsOf = ({ findings }) =>
  findings.map(({ harm, expected, observed }) => `${harm}: ${expected} | ${observed}`).join('\n');

/** A loss shows only at the deadline, so that is short. The words tell a loss from a slow machine. */
export function testCaught(registry: BrokenSubjects<DesignName>) {
  test.concurrent.each(Object.entries(registry))(
    'caught: %s',
    async (_, { check, words, subject, point }) => {
      const consumer = consumerOf(subject, { recoveryMs: 3_000 });
      const result = await caughtIn(words, async () => {
        const { checks, problems } = await runConsumer(consumer, { only: [check], point, profile: 'r0' });
        expect(problems).toEqual([]);
        const [{ status, reason, summary }] = checks;
        return { status, told: reason ?? (harmsOf(checks[0]) || summary) };
      });
      expect(result).toEqual({ status: 'failed', told: expect.stringMatching(words) });
    },
  );
}
