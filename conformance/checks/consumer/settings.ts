import { workerOptions } from '../../driver/driver-config';
import { DATABASE_NAMES, EVENT_NAMES, INSTANCE_NAMES, RUN_NAMES } from '../../driver/placeholders';
import { placeholdersIn, unknownPlaceholder, type Values } from '../../driver/placeholders';
import { SetupError } from '../../harness/check';
import { readSetUp, type SetUp } from '../../harness/database/set-up';
import type { Launch } from '../../harness/instance';
import type { Project } from '../../harness/suite';
import { packageFile } from '../../support/package-file';
import { withDefaults } from '../../support/with-defaults';
import type { ConsumerConfig, MessageConfig, Promises } from './config';

/** A message's parts as text, each with its placeholders. */
export interface Templates extends Pick<MessageConfig, 'encode'> {
  readonly eventType: string;
  readonly payload: string;
  readonly key: string;
  readonly value: string;
  readonly headers: Values;
}

/** The config with its defaults filled in and its files read. */
export interface Settings extends Pick<ConsumerConfig, 'effects' | 'topic'> {
  readonly name: string;
  readonly project: Project;
  readonly setup: SetUp;
  readonly launch: Launch;
  readonly otherTopics: readonly string[];
  readonly message: Templates;
  readonly promises: Promises;
  readonly startTimeoutMs: number;
  readonly commitIntervalMs: number;
  readonly concurrency: number;
}

const PROGRAM_HOST = packageFile('dist', 'conformance', 'driver', 'program-host.js');
const ENVELOPE_NAMES = EVENT_NAMES.filter((name) => name !== 'traceparent');
const DEFAULT_PROMISES: Promises = {
  ordering: 'none',
  instances: 'several',
  poison: 'dead-letter',
  recoveryMs: 30_000,
  outageMs: 5_000,
};

export function settingsOf(config: ConsumerConfig, project: Project): Settings {
  const { command } = workerOptions(config, project, 'consumer', PROGRAM_HOST);
  const { env = {}, stopSignal = 'SIGTERM' } = config;
  const settings: Settings = {
    name: config.name ?? 'consumer',
    project,
    setup: readSetUp(config.setup, project, 'consumer.setup'),
    launch: { command, env, stopSignal, directory: project.directory },
    effects: config.effects,
    topic: config.topic,
    otherTopics: config.otherTopics ?? [],
    message: templatesOf(config.message),
    promises: withDefaults(DEFAULT_PROMISES, config.promises),
    startTimeoutMs: config.startTimeoutMs ?? 120_000,
    // That of Kafka's own clients.
    commitIntervalMs: config.commitIntervalMs ?? 5_000,
    concurrency: config.concurrency ?? 1,
  };
  const problem = problemOf(settings);
  if (problem) throw new SetupError(`${project.configFile}: consumer.${problem}`);
  return settings;
}

function templatesOf({
  eventType = 'OrderChanged',
  payload = {},
  key = '{{aggregateId}}',
  value = { envelopeVersion: 1, ...Object.fromEntries(ENVELOPE_NAMES.map((name) => [name, `{{${name}}}`])) },
  headers = { event_id: '{{eventId}}', event_type: '{{eventType}}', correlation_id: '{{correlationId}}' },
  encode,
}: MessageConfig = {}): Templates {
  return { eventType, payload: jsonTemplate(payload), key, value: jsonTemplate(value), headers, encode };
}

/** The payload and the sequence number are JSON themselves, so they lose their quotes. */
function jsonTemplate(template: string | object): string {
  if (typeof template === 'string') return template;
  return JSON.stringify(template).replace(/(?<!\\)"(\{\{\s*(?:payload|sequence)\s*\}\})"/g, '$1');
}

/** Every placeholder that a published message holds. */
export function namesInMessage({ key, value, headers, payload }: Templates): string[] {
  const outer = [key, value, ...Object.values(headers)].flatMap(placeholdersIn);
  return outer.includes('payload') ? [...outer, ...placeholdersIn(payload)] : outer;
}

function problemOf(settings: Settings): string | undefined {
  const { setup, launch, message, promises, effects, topic, otherTopics, concurrency } = settings;
  const forSetUp = [...RUN_NAMES, 'group', ...DATABASE_NAMES];
  const forMessages = [...EVENT_NAMES, 'sequence'];
  const uses: [string, readonly string[], readonly string[]][] = [
    ['setup', setup.templates, forSetUp],
    ['command', launch.command ?? [], [...forSetUp, ...INSTANCE_NAMES, 'kafkaBrokers']],
    ['env', Object.values(launch.env ?? {}), [...forSetUp, ...INSTANCE_NAMES, 'kafkaBrokers']],
    ['topic', topic ? [topic] : [], []],
    ['otherTopics', otherTopics, ['topic', 'group', 'runId']],
    ['message', [message.key, message.value, ...Object.values(message.headers)], forMessages],
    ['message.payload', [message.payload], forMessages.filter((name) => name !== 'payload')],
  ];
  for (const [key, texts, known] of uses) {
    const problem = unknownPlaceholder(texts, known);
    if (problem) return `${key} ${problem}`;
  }
  const carried = namesInMessage(message);
  if (!carried.includes('eventId'))
    return 'message must hold {{eventId}} somewhere, by which the suite recognizes an effect.';
  if (promises.ordering === 'sequence' && !carried.includes('sequence'))
    return 'message must hold {{sequence}} somewhere, since promises.ordering is "sequence".';
  if (promises.ordering !== 'none' && !/\border\s+by\b/i.test(effects))
    return 'effects needs an ORDER BY that gives the order of applying, since an ordering is promised.';
  if (/^\s*select\s+distinct\b/i.test(effects))
    return 'effects has a DISTINCT, which would hide a second effect.';
  if (concurrency > 1 && (topic ?? otherTopics.some((name) => placeholdersIn(name).length === 0)))
    return 'concurrency must be 1 with a topic of a fixed name, which each check creates afresh.';
  return undefined;
}
