import { BROKEN_FREE_RUNNING, isSlow } from '../../../fixtures/free-running/broken';
import { BROKEN_ON_CLUSTER } from '../../../fixtures/free-running/broken-on-brokers';
import { plainRelay } from '../../../fixtures/free-running/plain/config';
import { SEEDED_FLAWS } from '../../../fixtures/free-running/seeded-flaws';
import { testEveryCheckHasABrokenSubject } from '../../../test-support/broken-subjects';
import { runBlackBox, testCaught } from '../../../test-support/run-black-box';
import { SCENARIOS } from './scenarios';

testEveryCheckHasABrokenSubject(SCENARIOS, BROKEN_FREE_RUNNING, BROKEN_ON_CLUSTER);

for (const [name, broken] of Object.entries(BROKEN_FREE_RUNNING))
  if (!isSlow(name)) testCaught(name, broken, test.concurrent);

test.concurrent.each(Object.entries(SEEDED_FLAWS))(
  'found: %s',
  async (_, { words: anomaly, subject: variant }) => {
    const { checks } = await runBlackBox(
      plainRelay(variant, anomaly === 'missing' ? { recoveryMs: 6000 } : {}),
      ['random-run'],
      { seed: 3 },
    );
    expect(checks[0].findings.map(({ key }) => key)).toEqual([anomaly]);
    expect(checks[0].timeline.length).toBeLessThan(25);
    expect(checks[0].story.at(-1)).toMatch(/^This does the same: .* --schedule \S+json/);
    expect(checks[0].rerun).toMatch(/--only black-box\/random-run .*--seed 3\b/);
  },
);
