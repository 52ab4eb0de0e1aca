import { whyLeftOut } from '../../runner/selection';
import { PLAIN_DIRECTORY, plainRelay } from '../../../fixtures/free-running/plain/config';
import example from '../../../fixtures/free-running/plain/outbox-conformance.config.json';
import { docBlocks } from '../../../test-support/doc-blocks';
import { runConformance } from '../../runner/run-conformance';
import { bind, environment } from '../../driver/placeholders';
import { blackBoxSuite } from './suite';

const plain = plainRelay();

test.each([
  [{ setup: {} }, /blackBox.setup needs "sql"/],
  [{ setup: { sqlFile: 'gone.sql' } }, /sqlFile cannot be read.*gone.sql/],
  [{ append: {} }, /exactly one of/],
  [{ append: { sql: 'INSERT {{payload}}', module: 'a.js' } }, /exactly one of/],
  [{ append: { sql: 'INSERT INTO outbox VALUES ($1)' } }, /must store \{\{payload\}\}/],
  [{ append: { sql: '{{payload}}, {{evntId}}' } }, /\{\{evntId\}\}.*eventId/],
  [{ relay: { command: ['relay', '{{kafkaBrokers}}'] } }, /\{\{kafkaBrokers\}\}, which has no value there/],
  [{ relay: { command: [' '] } }, /must begin with a program/],
  [{ destination: { kind: 'kafka', topic: 'orders' }, concurrency: 2 }, /concurrency must be 1/],
  [{ destination: { kind: 'redis', cluster: true } }, /destination.cluster applies only to Kafka/],
  [{ destination: { kind: 'nats', partitions: 2 } }, /destination.partitions applies only to Kafka/],
  [{ destination: { kind: 'htp' } }, /destination.kind is "htp".*Did you mean "?http/],
  [{ promises: { ordering: 'key' } }, /must be one of: none, aggregate, global/],
  [{ promises: { orderWithinTransaction: true } }, /needs an "ordering"/],
  [{ promises: { ordering: 'global', poison: 'blocks-aggregate' } }, /cannot be "blocks-aggregate"/],
])('refuses a bad config before it starts anything (%#)', async (change, message) => {
  const report = await runConformance({ blackBox: { ...plain, ...change } }, { directory: PLAIN_DIRECTORY });
  expect(report).toMatchObject({ exitCode: 2, services: [], problems: [expect.stringMatching(message)] });
});

test('leaves out what is not promised, and lists it as unproven', () => {
  const project = { directory: PLAIN_DIRECTORY, configFile: 'config' };
  const [subject] = blackBoxSuite.subjects({ ...plain, promises: undefined }, project);
  const applying = subject.checks.filter((check) => !whyLeftOut({ check, subject }));
  expect(applying.filter(({ id }) => /order|instances|poison/.test(id))).toEqual([]);
  expect(subject.checks.length).toBe(blackBoxSuite.catalogue.length);
});

test('binds placeholders as parameters, quoted or not', () => {
  expect(bind(`VALUES ('{{payload}}'::jsonb, {{ payload }}, '{}')`, { payload: "it's" })).toEqual({
    text: `VALUES ($1::jsonb, $2, '{}')`,
    values: ["it's", "it's"],
  });
});

test('gives each value as a variable too', () => {
  expect(environment({ sinkUrl: '$&' }, { HOOK: '{{sinkUrl}}/in' })).toEqual({
    OUTBOX_SINK_URL: '$&',
    HOOK: '$&/in',
  });
});

test("the manual's config is the one that the tests run, but for the relay's path", () => {
  const { blackBox } = JSON.parse(docBlocks('black-box.md', 'json')[0]);
  blackBox.relay.command = example.blackBox.relay.command;
  expect({ blackBox }).toEqual(example);
});
