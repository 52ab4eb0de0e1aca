import { anEvent } from '../../test-support/outbox-events';
import { createKafkaBroker } from '../brokers/kafka-broker';
import { OutboxRelayFailureReport } from '../core/failure-report';
import { wire } from './wiring';

const message = { topic: 'mail', correlationId: 'c', payload: 'secret' };

function wired(options) {
  const logger = { error: jest.fn(), warn: jest.fn() };
  return { ...wire({}, { logger, ...options }), logger };
}
const withSend = (send, options) =>
  wired({ selectedBroker: 'kafka', broker: createKafkaBroker({ send }), ...options });

test.each([
  [{ selectedBroker: 'kafka' }, /"kafka" is selected, but no MessageBroker was supplied/],
  [{ selectedBroker: 'kafka', broker: { brokerId: 'Kafka', send() {} } }, /"kafka".*brokerId is "Kafka"/],
  [{ selectedBroker: 'nats', broker: { brokerId: 'nats' } }, /"nats".*sender is missing/],
  [{ broker: { send() {} } }, /has no brokerId/],
  [{ topicFor: 'orders' }, /topicFor must be a function/],
  [{ clock: () => new Date() }, /clock must have a method now/],
  [{ settings: { batchSize: 0 } }, /batchSize must be a whole number from 1/],
  [{ settings: { maxAttempts: '3' } }, /maxAttempts must be a whole number/],
  [{ settings: { inFlightTimeoutMs: NaN } }, /inFlightTimeoutMs must be a whole number/],
  [{ settings: { retryDelayMs: 10, maxRetryDelayMs: 5 } }, /maxRetryDelayMs must be at least retryDelayMs/],
  [{ settings: { maxBatchBytes: 'many' } }, /maxBatchBytes must be a whole number/],
  [{ settings: { maxEventBytes: 2 ** 29 } }, /maxEventBytes must be a whole number/],
  [{ settings: { maxEventBytes: 9, maxBatchBytes: 8 } }, /maxBatchBytes must be at least maxEventBytes/],
  [{ settings: { retentionMs: 0 } }, /retentionMs must be a whole number from 1/],
  [{ settings: { ordering: 'fifo' } }, /ordering must be "timestamp" or "strict"/],
  [{ settings: { batchsize: 5 } }, /no setting "batchsize".*batchSize/],
])('start-up refuses %j', (options, cause) => {
  expect(() => wired(options)).toThrow(cause);
});

test('a setting that is given beside "settings" is warned of', () => {
  const { logger } = wired({ ordering: 'strict', batchSize: 5, settings: { batchSize: 5 } });
  expect(logger.warn.mock.calls).toEqual([
    [{ misplaced: ['ordering'] }, expect.stringContaining('no effect')],
  ]);
});

test('the Kafka broker refuses a missing sender', () => {
  expect(() => createKafkaBroker(undefined)).toThrow('KafkaSender is missing');
});

test.each([undefined, null, '', ' \t'])(
  'the setting %j binds two sentinels that throw',
  async (selectedBroker) => {
    const send = jest.fn();
    const { relayParts, messagePublisher, messagingEnabled } = withSend(send, { selectedBroker });
    expect(messagingEnabled).toBe(false);
    await expect(relayParts.publisher.publish(anEvent('e'))).rejects.toThrow(/outbox publisher.*disabled/);
    await expect(messagePublisher.publish(message)).rejects.toThrow(/message publisher.*disabled/);
    expect(send).not.toHaveBeenCalled();
  },
);

test.each([
  ['', 'disabled'],
  ['kafka', 'kafka'],
])('with the setting %j, the reporter logs the dependency %j', async (selectedBroker, name) => {
  const { relayParts, logger } = withSend(jest.fn(), { selectedBroker });
  const fields = { ...anEvent('e'), code: 'OUTBOX_DEAD_LETTER', attemptCount: 1, cause: new Error('no') };
  await relayParts.reporter.report(OutboxRelayFailureReport.deadLetter(fields));
  expect(logger.error.mock.calls).toEqual([
    [expect.objectContaining({ dependency_name: name }), expect.any(String)],
  ]);
});

test("both publishers use the one broker, and return nothing of the client's", async () => {
  const send = jest.fn(async () => ({ offset: 7 }));
  const { relayParts, messagePublisher } = withSend(send, { topicFor: (event) => event.aggregateType });
  const event = anEvent('e', { payload: '{ "n": 9007199254740993, "z": null }' });
  expect(await relayParts.publisher.publish(event)).toBeUndefined();
  expect(await messagePublisher.publish(message)).toBeUndefined();

  const [[first], [second]] = send.mock.calls;
  expect([first.topic, `${first.key}`, first.headers.event_id]).toEqual(['order', 'aggregate-e', 'e']);
  expect(`${first.value}`).toContain(`"payload":${event.payload}}`);
  expect(JSON.parse(first.value)).toEqual({ ...event, envelopeVersion: 1, payload: expect.any(Object) });
  expect([second.topic, second.key, `${second.value}`]).toEqual(['mail', null, 'secret']);
});

test('the outbox publisher lets a failure through with its cause, and logs nothing', async () => {
  const refusal = new Error('refused');
  const send = jest.fn().mockRejectedValueOnce(refusal).mockRejectedValueOnce('text');
  const { relayParts, logger } = withSend(send);
  await expect(relayParts.publisher.publish(anEvent('e'))).rejects.toBe(refusal);
  await expect(relayParts.publisher.publish(anEvent('e'))).rejects.toMatchObject({
    name: 'Error',
    cause: 'text',
  });
  expect([...logger.warn.mock.calls, ...logger.error.mock.calls]).toEqual([]);
});

test('the message publisher warns once and returns, even when the logger throws', async () => {
  const { messagePublisher, logger } = withSend(() => Promise.reject(new Error('refused')));
  logger.warn.mockImplementation(() => {
    throw new Error('the disk is full');
  });
  await messagePublisher.publish(message);
  expect(logger.warn.mock.calls).toEqual([
    [expect.objectContaining({ correlation_id: 'c' }), expect.any(String)],
  ]);
  expect(JSON.stringify(logger.warn.mock.calls)).not.toContain('secret');
});

test('the default attempts outlast an outage of an hour', () => {
  const { backoff, maxAttempts } = wired({ jitter: (delayMs) => delayMs }).relayParts;
  const delays = Array.from({ length: maxAttempts - 1 }, (_, index) => backoff(index + 1));
  expect(delays.reduce((sum, delay) => sum + delay)).toBeGreaterThan(3_600_000);
});
