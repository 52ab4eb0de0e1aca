"""A sample consumer with an inbox. Put your own handler in its place, or point the config at your service."""

import json
import os
import signal
import sys
import time

import psycopg
from confluent_kafka import Consumer, KafkaException

SETTINGS = {
    "bootstrap.servers": os.environ["OUTBOX_KAFKA_BROKERS"],
    "group.id": os.environ["OUTBOX_GROUP"],
    "auto.offset.reset": "earliest",
    # By default an offset is stored as poll() returns its message, and a timer may commit it ahead of the effect.
    "enable.auto.offset.store": False,
    # Further settings, as in group.protocol=consumer.
    **dict(argument.split("=", 1) for argument in sys.argv[1:]),
}


def read(value):
    try:
        event = json.loads(value)
        return str(event["eventId"]), str(event["aggregateId"])
    except (ValueError, KeyError, TypeError):
        return None


def handle(database, message):
    event = read(message.value())
    with database.transaction():
        if event is None:
            database.execute(
                "INSERT INTO unreadable_message VALUES (%s, %s, %s, %s) ON CONFLICT DO NOTHING",
                (message.topic(), message.partition(), message.offset(), message.value()),
            )
        elif database.execute("INSERT INTO handled_event VALUES (%s) ON CONFLICT DO NOTHING", event[:1]).rowcount:
            database.execute("INSERT INTO shipment (event_id, order_id) VALUES (%s, %s)", event)


def main():
    stopping = []
    signal.signal(signal.SIGTERM, lambda *_: stopping.append(True))
    consumer = Consumer(SETTINGS)
    consumer.subscribe([os.environ["OUTBOX_TOPIC"]])
    database = None
    while not stopping:
        message = consumer.poll(0.2)
        if message is not None and message.error():
            print(message.error(), file=sys.stderr)
            if message.error().fatal():
                sys.exit(1)
            continue
        while message is not None and not stopping:
            try:
                if database is None or database.closed:
                    database = psycopg.connect(os.environ["OUTBOX_DATABASE_URL"], autocommit=True)
                handle(database, message)
                consumer.store_offsets(message)
                break
            except psycopg.Error as error:
                print(error, file=sys.stderr)
                if database is not None:
                    database.close()
                time.sleep(0.5)
            except KafkaException:
                break  # The partition has gone to another instance, which will find the event in the inbox.
    consumer.close()


main()
