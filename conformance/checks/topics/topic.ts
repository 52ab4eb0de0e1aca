import type { Answer, TopicFacts } from '../../brokers/kafka/topic-inspector';
import { NotRun } from '../../harness/check';
import type { Expectations } from './config';

const UNKNOWN = 'UNKNOWN_TOPIC_OR_PARTITION';

/** One declared topic. Whatever the broker did not tell ends a check as not run. */
export class Topic {
  constructor(
    readonly name: string,
    readonly expected: Expectations,
    private readonly facts: TopicFacts,
  ) {}

  get isMissing(): boolean {
    return 'refusal' in this.facts.replicas && this.facts.replicas.refusal === UNKNOWN;
  }

  /** How many each partition has. */
  get replicas(): readonly number[] {
    const replicas = this.told(this.facts.replicas, 'partitions', 'Describe');
    if (replicas.length === 0) throw new NotRun(`The broker listed no partition of ${this.name}.`);
    return replicas;
  }

  get settings(): Readonly<Record<string, string | null>> {
    return this.told(this.facts.settings, 'settings', 'DescribeConfigs');
  }

  /** It shows settings of its own for every topic. It replicates by Raft, so has none for in-sync replicas or elections. */
  get isOnRedpanda(): boolean {
    return Object.keys(this.settings).some((key) => key.startsWith('redpanda.'));
  }

  setting(key: string): string {
    const value = this.settings[key];
    if (value === undefined || value === null)
      throw new NotRun(`The broker does not show ${key} of ${this.name}.`);
    return value;
  }

  number(key: string): number {
    const value = this.setting(key);
    if (!/^-?\d+$/.test(value)) throw new NotRun(`The broker shows no number as ${key} of ${this.name}.`);
    return Number(value);
  }

  get cleanUpPolicies(): string[] {
    return this.setting('cleanup.policy')
      .split(',')
      .map((policy) => policy.trim().toLowerCase());
  }

  private told<T>(answer: Answer<T>, what: string, operation: string): T {
    if ('value' in answer) return answer.value;
    if (this.isMissing) throw new NotRun(`${this.name} does not exist.`);
    const fix = answer.refusal.includes('AUTHORIZATION')
      ? ` Allow the login ${operation} on that topic.`
      : '';
    throw new NotRun(`The broker would not tell the ${what} of ${this.name} (${answer.refusal}).${fix}`);
  }
}
