import type { RunOptions } from '../../conformance/runner/run-conformance';
import { SUITES } from '../../conformance/suites';
import { packageFile } from '../../conformance/support/package-file';
import { CATCHES } from '../../fixtures/adapters/catches';
import type { BrokenSubjects } from '../../fixtures/broken-subjects';
import { BROKEN_FREE_RUNNING } from '../../fixtures/free-running/broken';
import { PLAIN_DIRECTORY } from '../../fixtures/free-running/plain/config';
import { freeRunningReference } from '../../fixtures/free-running/reference/config';
import { BROKEN_CONSUMERS, MORE_BROKEN_CONSUMERS } from '../../fixtures/inboxes/broken';
import { consumerOf } from '../../fixtures/inboxes/config';
import { BROKEN_RELAYS } from '../../fixtures/relays/broken/catalogue';

/** One run of one check. A sound subject must never fail it, and a broken one never pass it. */
export interface Entrant {
  readonly name: string;
  readonly isSound: boolean;
  readonly config: object;
  readonly options: RunOptions & { only: [string] };
}

const fixture = (name: string): string => packageFile('dist', 'fixtures', `${name}.js`);

/** Each broken subject of a suite, and its reference on each check that catches one. */
function entrantsOf<Subject>(
  registry: BrokenSubjects<Subject>,
  broken: (subject: Subject, name: string) => object,
  sound: object,
  directory = packageFile(),
): Entrant[] {
  const entrants = Object.entries(registry).flatMap(([name, { check, subject, point }]): Entrant[] => {
    const options = { directory, only: [check] as [string] };
    return [
      {
        name: `${check}: ${name}`,
        isSound: false,
        config: broken(subject, name),
        options: { ...options, point },
      },
      { name: `${check}: the reference`, isSound: true, config: sound, options },
    ];
  });
  return [...new Map(entrants.map((one) => [one.name, one])).values()];
}

const adapter = (module: string, env = {}): object => ({
  adapters: [{ broker: 'kafka', module: fixture(`adapters/${module}`), env, credentials: true }],
});

/** A trait that R0 leaves open fails nobody without a baseline. */
const OPEN_TRAITS = SUITES.flatMap(({ catalogue }) => catalogue).flatMap(({ id, level, r0 }) =>
  level === 'trait' && !r0 ? id : [],
);

export const ROSTER: readonly Entrant[] = [
  ...entrantsOf(
    BROKEN_FREE_RUNNING,
    (blackBox) => ({ blackBox }),
    { blackBox: freeRunningReference('http') },
    PLAIN_DIRECTORY,
  ),
  ...entrantsOf(
    BROKEN_RELAYS,
    (_, name) => ({ relay: { module: fixture('relays/broken/driver'), env: { BROKEN_RELAY: name } } }),
    { relay: { module: fixture('relays/reference/driver') } },
  ),
  ...entrantsOf(CATCHES.kafka, (FLAW) => adapter('broken/kafka', { FLAW }), adapter('reference/kafka')),
  ...entrantsOf(
    { ...BROKEN_CONSUMERS, ...MORE_BROKEN_CONSUMERS },
    (design) => ({ consumer: consumerOf(design, { recoveryMs: 10_000 }) }),
    { consumer: consumerOf('reference') },
  ),
].filter(({ options }) => !OPEN_TRAITS.includes(options.only[0]));
