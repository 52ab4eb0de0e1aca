"""A sample Kafka adapter. Replace the client with the sender that your service uses."""

from base64 import b64decode
from concurrent.futures import Future

from confluent_kafka import KafkaException, Producer

from suite import Suite


class Adapter:
    producer = None

    def hello(self, _):
        return {}

    def start(self, params):
        timeout = params["timeoutMs"]
        settings = {
            "bootstrap.servers": f"{params['host']}:{params['port']}",
            "acks": "all",
            # Places keys as the Java client does.
            "partitioner": "murmur2_random",
            "allow.auto.create.topics": False,
            "request.timeout.ms": timeout,
            "socket.timeout.ms": timeout,
            "message.timeout.ms": 3 * timeout,
            "reconnect.backoff.max.ms": timeout,
        }
        if login := params.get("credentials"):
            settings |= {
                "security.protocol": "SASL_PLAINTEXT",
                "sasl.mechanism": "PLAIN",
                "sasl.username": login["username"],
                "sasl.password": login["password"],
            }
        self.producer = Producer(settings)
        return {"brokerId": "kafka"}

    def send(self, params):
        """Returns only once the broker has acknowledged the message."""
        producer, delivery = self.producer, Future()
        if producer is None:
            raise RuntimeError("the adapter is closed")
        key = None if params.get("key") is None else b64decode(params["key"])
        producer.produce(
            params["topic"],
            key=key,
            value=b64decode(params["value"]),
            headers=params["headers"],
            on_delivery=lambda error, _: delivery.set_result(error),
        )
        while not delivery.done():
            producer.poll(0.05)
        if error := delivery.result():
            raise KafkaException(error)

    def close(self, _):
        producer, self.producer = self.producer, None
        if producer is not None:
            producer.flush()


Suite().serve(Adapter(), concurrent={"send"})
