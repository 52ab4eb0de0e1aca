import { certifyDisarmed, entriesOf, INJECTORS } from '../../../test-support/disarmed-adapter-faults';

// For each injector, one check that uses it. `disarmed.long.test.ts` tries every check.
const SAMPLE = {
  cut: 'close-leaves-nothing-open',
  'held replies': 'acks-all',
  'lost replies': 'lost-ack',
  'black hole': 'recovers-after-cut',
  silence: 'silent-link',
  'retriable errors': 'send-after-refusal',
  'refusing destinations': 'unroutable-rejects',
  'refused logins': 'no-credential-in-output',
};

test.concurrent.each(Object.keys(INJECTORS))(
  'with no %s, a check that counts on it does not pass',
  async (injector) => {
    const only = [`adapter/${SAMPLE[injector]}`];
    const { checks, certificates } = await certifyDisarmed(injector, { only });
    expect(certificates[0].proven).toEqual([]);
    const unstruck = checks.flatMap(({ faults }) => faults.filter(({ strikes }) => strikes === 0));
    // With nothing silenced, the adapter seems to keep no connection.
    if (injector === 'silence') expect(certificates[0].unproven[0].text).toMatch(/is left out/);
    else expect(entriesOf({ faults: unstruck })).toEqual([expect.stringMatching(INJECTORS[injector].entry)]);
  },
);
