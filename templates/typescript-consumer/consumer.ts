// A sample consumer: kafkajs, and the reference inbox. Put your own handler in its place, or point the config at your service.
import { Kafka, logLevel, type EachMessagePayload } from 'kafkajs';
import { applyOnce, createPool, migrateInbox } from 'outbox-conformance/reference';

const { OUTBOX_DATABASE_URL, OUTBOX_KAFKA_BROKERS = '', OUTBOX_TOPIC = '', OUTBOX_GROUP = '' } = process.env;
const pool = createPool({ connectionString: OUTBOX_DATABASE_URL });

function read(value: Buffer | null): { eventId: string; aggregateId: string } | undefined {
  try {
    const { eventId, aggregateId } = JSON.parse(String(value));
    return typeof eventId === 'string' && typeof aggregateId === 'string'
      ? { eventId, aggregateId }
      : undefined;
  } catch {
    return undefined;
  }
}

// kafkajs commits an offset only after this has returned, and gives it the message again when it throws.
async function eachMessage({ topic, partition, message }: EachMessagePayload): Promise<void> {
  const event = read(message.value);
  if (!event) {
    const place = [topic, partition, message.offset];
    await pool.query('INSERT INTO unreadable_message VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING', [
      ...place,
      message.value,
    ]);
    return;
  }
  await applyOnce(pool, { consumer: 'shipping', eventId: event.eventId }, (transaction) =>
    transaction.query('INSERT INTO shipment (event_id, order_id) VALUES ($1, $2)', [
      event.eventId,
      event.aggregateId,
    ]),
  );
}

async function main(): Promise<void> {
  await migrateInbox(pool);
  const kafka = new Kafka({
    brokers: [OUTBOX_KAFKA_BROKERS],
    logLevel: logLevel.WARN,
    connectionTimeout: 10_000,
  });
  const consumer = kafka.consumer({ groupId: OUTBOX_GROUP, heartbeatInterval: 500, maxWaitTimeInMs: 500 });
  // A consumer that has given up must not look alive.
  consumer.on('consumer.crash', ({ payload }) => payload.restart || process.exit(1));
  process.once('SIGTERM', () => void consumer.disconnect().finally(() => process.exit(0)));
  await consumer.subscribe({ topic: OUTBOX_TOPIC, fromBeginning: true });
  await consumer.run({ eachMessage });
}

void main();
