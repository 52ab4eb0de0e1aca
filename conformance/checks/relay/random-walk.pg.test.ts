import { fixtureDriver, runRelay } from '../../../test-support/relay-fixtures';

test("the walk's Rerun line keeps the config, the seed and the profile", async () => {
  const options = { only: ['relay/random-walk'], configFile: 'gates/relay.json', seed: 7, profile: 'strict' };
  const [{ rerun }] = (await runRelay(fixtureDriver('reference'), options)).checks;
  expect(rerun).toBe(
    'outbox-conformance run --only relay/random-walk --config gates/relay.json --seed 7 --profile strict',
  );
});
