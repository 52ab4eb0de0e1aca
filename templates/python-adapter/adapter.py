"""A sample Kafka adapter. Replace the client with the sender that your service uses."""

from concurrent.futures import Future

from confluent_kafka import KafkaException, Producer
from outbox_conformance import serve_adapter


class Adapter:
    def __init__(self, endpoint):
        timeout = endpoint.timeout_ms
        settings = {
            "bootstrap.servers": f"{endpoint.host}:{endpoint.port}",
            "acks": "all",
            # Places keys as the Java client does.
            "partitioner": "murmur2_random",
            "allow.auto.create.topics": False,
            "request.timeout.ms": timeout,
            "socket.timeout.ms": timeout,
            "message.timeout.ms": 3 * timeout,
            "reconnect.backoff.max.ms": timeout,
        }
        if endpoint.username:
            settings |= {
                "security.protocol": "SASL_PLAINTEXT",
                "sasl.mechanism": "PLAIN",
                "sasl.username": endpoint.username,
                "sasl.password": endpoint.password,
            }
        self.producer = Producer(settings)

    def send(self, topic, key, value, headers):
        """Returns only once the broker has acknowledged the message."""
        producer, delivery = self.producer, Future()
        if producer is None:
            raise RuntimeError("the adapter is closed")
        producer.produce(
            topic,
            key=key,
            value=value,
            headers=headers,
            on_delivery=lambda error, _: delivery.set_result(error),
        )
        while not delivery.done():
            producer.poll(0.05)
        if error := delivery.result():
            raise KafkaException(error)

    def close(self):
        producer, self.producer = self.producer, None
        if producer is not None:
            producer.flush()


serve_adapter("kafka", Adapter)
