import type { TopicFacts } from '../../brokers/kafka/topic-inspector';
import { SetupError } from '../../harness/check';
import type { Subject, Suite } from '../../harness/suite';
import { withDefaults } from '../../support/with-defaults';
import { TOPIC_CHECKS } from './checks';
import { TOPICS_SCHEMA, type Expectations, type TopicsConfig } from './config';
import { problemOf, readCluster } from './read-cluster';
import { Topic } from './topic';

const PREFIX = 'topics';
const DEFAULTS: Expectations = {
  replicationFactor: 3,
  minInSyncReplicas: 2,
  // Kafka's own defaults: a week, no limit of size, and a producer's max.request.size.
  retentionMs: 604_800_000,
  retentionBytes: -1,
  maxMessageBytes: 1_048_576,
};

export const topicsSuite: Suite<TopicsConfig> = {
  key: 'topics',
  title: 'Topics',
  configSchema: TOPICS_SCHEMA,
  catalogue: TOPIC_CHECKS,
  seconds: 0.1,
  isReportedAs: (checkId, id) =>
    id !== checkId && id.startsWith(`${PREFIX}/`) && id.endsWith(checkId.slice(PREFIX.length)),
  subjects(config, project) {
    const problem = problemOf(config);
    if (problem) throw new SetupError(`${project.configFile}: topics.${problem}`);
    const { brokers, tls, sasl } = config;
    const details = { brokers: brokers.join(', '), tls: tls ? 'yes' : 'no', sasl: sasl?.mechanism ?? 'none' };
    // All topics share one login.
    let reading: Promise<Map<string, TopicFacts>> | undefined;
    return config.expect.map(({ name, ...own }): Subject<Topic> => {
      const expected = withDefaults(withDefaults(DEFAULTS, config.defaults), own);
      return {
        kind: 'topic',
        name,
        checks: TOPIC_CHECKS,
        facts: expected,
        reportedId: (id) => `${PREFIX}/${name}${id.slice(PREFIX.length)}`,
        async open() {
          const facts = (await (reading ??= readCluster(config, project))).get(name) as TopicFacts;
          return {
            details,
            run: (check) => check.run(new Topic(name, expected, facts)),
            close: () => Promise.resolve(),
          };
        },
      };
    });
  },
};
