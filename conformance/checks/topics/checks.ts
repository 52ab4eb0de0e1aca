import { demand, type Check } from '../../harness/check';
import { leftOutWhen } from '../../harness/needs';
import type { Expectations } from './config';
import type { Topic } from './topic';

/** A limit below zero is none. */
const unlimited = (limit: number): number => (limit < 0 ? Infinity : limit);
const atLeast = (least: number): string => (least < 0 ? '-1, which is no limit' : `at least ${least}`);

const fewestOf = (replicas: readonly number[]): number => replicas.reduce((a, b) => Math.min(a, b));

/** Returns the setting, for the summary. */
function demandKept(topic: Topic, key: string, least: number): string {
  const limit = topic.number(key);
  demand(unlimited(limit) >= unlimited(least), `${key} to be ${atLeast(least)}`, String(limit));
  return `${key}=${limit}`;
}

const RULES: Omit<Check<Topic, Expectations>, 'level'>[] = [
  {
    id: 'topics/exists',
    rule: 'The topic exists.',
    remedy: "Create it before the relay starts. One that a first send creates gets the broker's defaults.",
    run(topic) {
      demand(!topic.isMissing, `the topic ${topic.name} to exist`, 'the broker does not know it');
      return { summary: `${topic.replicas.length} partitions` };
    },
  },
  {
    id: 'topics/partitions',
    needs: [
      leftOutWhen(({ partitions }) => partitions === undefined && 'no number of partitions is declared'),
    ],
    rule: 'The topic has exactly the declared number of partitions.',
    remedy: 'Find out who changed it. Another number moves keys between partitions, so events can overtake.',
    run({ replicas: { length }, expected: { partitions } }) {
      demand(length === partitions, `${String(partitions)} partitions`, String(length));
      return { summary: `${length} partitions` };
    },
  },
  {
    id: 'topics/replication',
    rule: 'Every partition has at least the declared number of replicas.',
    remedy: 'Add replicas with a reassignment of partitions.',
    run({ replicas, expected: { replicationFactor } }) {
      const fewest = fewestOf(replicas);
      const observed = `partition ${replicas.indexOf(fewest)} has ${fewest}`;
      demand(
        fewest >= replicationFactor,
        `at least ${replicationFactor} replicas of each partition`,
        observed,
      );
      return { summary: `at least ${fewest} replicas of each partition` };
    },
  },
  {
    id: 'topics/min-in-sync',
    rule: 'A send with acks=all is acknowledged only once the declared number of replicas have it.',
    remedy: 'Set min.insync.replicas on the topic, usually to 2 of 3 replicas. On Redpanda, add replicas.',
    run(topic) {
      const [least, fewest] = [topic.expected.minInSyncReplicas, fewestOf(topic.replicas)];
      if (topic.isOnRedpanda) {
        const majority = Math.floor(fewest / 2) + 1;
        const found = `Redpanda waits for ${majority} of ${fewest} replicas`;
        demand(majority >= least, `a majority of the replicas to be at least ${least}`, found);
        return { summary: found };
      }
      const set = topic.number('min.insync.replicas');
      demand(set >= least, `min.insync.replicas to be at least ${least}`, String(set));
      // An older broker refuses every send to such a partition, and a newer one quietly lowers the minimum.
      const observed = `${set}, where a partition has ${fewest}`;
      demand(set <= fewest, 'min.insync.replicas to be no more than the replicas', observed);
      return { summary: `min.insync.replicas=${set}` };
    },
  },
  {
    id: 'topics/no-unclean-election',
    rule: 'A replica that is behind cannot become the leader.',
    remedy:
      'Set unclean.leader.election.enable to false. Such a leader drops records that were acknowledged.',
    run(topic) {
      if (topic.isOnRedpanda) return { summary: 'Redpanda elects by Raft' };
      const enabled = topic.setting('unclean.leader.election.enable');
      demand(enabled.toLowerCase() === 'false', 'unclean.leader.election.enable to be false', enabled);
      return {};
    },
  },
  {
    id: 'topics/cleanup-policy',
    rule: 'Compaction cannot remove an event within the declared retention.',
    remedy:
      "Set cleanup.policy to delete, or raise min.compaction.lag.ms. Compaction keeps only each key's last event.",
    run(topic) {
      const policy = `cleanup.policy=${topic.setting('cleanup.policy')}`;
      if (!topic.cleanUpPolicies.includes('compact')) return { summary: policy };
      // An older Redpanda has no such setting, and compacts at once.
      const lagless = topic.isOnRedpanda && !('min.compaction.lag.ms' in topic.settings);
      const lagMs = lagless ? 0 : topic.number('min.compaction.lag.ms');
      const found = `${policy}, min.compaction.lag.ms=${lagMs}`;
      const keptMs = unlimited(topic.expected.retentionMs);
      demand(lagMs >= keptMs, `no compaction${keptMs < Infinity ? ` for ${keptMs} ms` : ''}`, found);
      return { summary: found };
    },
  },
  {
    id: 'topics/retention',
    rule: 'Neither the age nor the size of a partition deletes an event within the declared retention.',
    remedy: 'Raise retention.ms or retention.bytes above what the slowest consumer can fall behind.',
    run(topic) {
      if (!topic.cleanUpPolicies.includes('delete'))
        return { summary: 'its policy deletes nothing by age or size' };
      const age = demandKept(topic, 'retention.ms', topic.expected.retentionMs);
      return { summary: `${age}, ${demandKept(topic, 'retention.bytes', topic.expected.retentionBytes)}` };
    },
  },
  {
    id: 'topics/size-limit',
    rule: "The topic's size limit is above the relay's.",
    remedy: "Raise that setting, or lower the relay's limit. An event between the two is refused for good.",
    run(topic) {
      const relays = topic.expected.maxMessageBytes;
      // A batch must also fit in one segment.
      const limits = ['max.message.bytes', 'segment.bytes'].map((key) => {
        const limit = topic.number(key);
        // Kafka's default is a producer's limit plus 12 bytes. Redpanda's, which takes the same batches, is that limit.
        const fits = limit > relays || (limit === relays && topic.isOnRedpanda);
        demand(fits, `${key} to be above ${relays}`, String(limit));
        return `${key}=${limit}`;
      });
      return { summary: limits.join(', ') };
    },
  },
];

export const TOPIC_CHECKS = RULES.map((rule) => ({ ...rule, level: 'required' as const }));
