"""Offers a relay, an append path or a broker adapter to outbox-conformance.

The suite puts this module on the PYTHONPATH of every driver. It needs only the standard library.
"""

import json
import os
import queue
import re
import socket
import sys
import threading
import traceback
from base64 import b64decode, b64encode
from concurrent.futures import FIRST_COMPLETED, Future, wait
from datetime import datetime, timedelta, timezone
from enum import Enum
from itertools import count
from types import SimpleNamespace

__all__ = ["Suite", "serve_adapter", "serve_append", "serve_relay"]


def serve_relay(start, *, name, rows_query, capabilities=(), clock="injected"):
    """`start(settings, suite)` returns the relay, which has these methods:

    append(events, before_commit)  as for `serve_append`
    run_once()                     returns {event id: outcome}, or None
    stop()
    publish_fail_open(correlation_id, payload), for the capability "fail-open"
    flush_logs(), if the logs are asynchronous
    """
    channel = _Channel()
    hello = {"name": name, "clock": clock, "capabilities": list(capabilities), "rowsQuery": rows_query}
    channel.serve(_RelayDriver(start, Suite(channel), hello))


def serve_append(start):
    """`start(database_url)` returns an object with `stop()` and `append(events, before_commit)`.

    `append` writes the events in one transaction, and calls `before_commit()` as the last thing inside it.
    That call blocks while the suite keeps the transaction open, and raises to roll it back.
    """
    _Channel().serve(_AppendDriver(start))


def serve_adapter(broker_id, start):
    """`start(endpoint)` returns an object with `send(topic, key, value, headers)` and, if it has one, `close()`.

    Several threads send at once, and sends still come after a close.
    """
    _Channel().serve(_AdapterDriver(broker_id, start), at_once=True)


class Suite:
    """What the suite gives a relay: a broker, a reporter and a clock. Any thread may use them."""

    def __init__(self, channel):
        self._channel = channel
        self._now = None

    def send(self, topic, key, value, headers=None):
        """Takes bytes or text. Returns when the suite accepts the message, and raises when it rejects it."""
        self._channel.call("send", topic=topic, key=_base64(key), value=_base64(value), headers=headers)

    def report(self, report):
        """Forwards every field, so that the suite sees one that should not be there."""
        self._channel.call("report", report={_camel(name): _plain(value) for name, value in _fields(report)})

    def now(self):
        """The time of the latest pass, and the real time before the first."""
        return self._now or datetime.now(timezone.utc)


class _Rollback(Exception):
    """The suite asked for a rollback."""


class _AppendDriver:
    def __init__(self, start):
        self._start = start
        self._subject = None
        self._open = None

    def hello(self, _):
        return {}

    def start(self, params):
        self._subject = self._start(params["databaseUrl"])

    def append(self, params):
        events = [_namespace(event, occurred_at=_time(event["occurredAt"])) for event in params["events"]]
        appended, commits, ended = Future(), Future(), Future()

        def before_commit():
            appended.set_result(None)
            if not commits.result():
                raise _Rollback

        def transaction():
            try:
                ended.set_result(self._subject.append(events, before_commit))
            except _Rollback:
                ended.set_result(None)
            except BaseException as error:
                ended.set_exception(error)

        threading.Thread(target=transaction, daemon=True).start()
        wait([appended, ended], return_when=FIRST_COMPLETED)
        if not appended.done():
            ended.result()
            raise RuntimeError("append returned without calling before_commit.")
        self._open = commits, ended
        if params.get("end", "open") != "open":
            self.finish(params)

    def finish(self, params):
        if self._open is None:
            raise RuntimeError("No transaction is open.")
        (commits, ended), self._open = self._open, None
        commits.set_result(params["end"] == "commit")
        ended.result()

    def stop(self, _):
        subject, self._subject = self._subject, None
        try:
            if self._open:
                self.finish({"end": "rollback"})
        finally:
            if subject is not None:
                subject.stop()


class _RelayDriver(_AppendDriver):
    def __init__(self, start, suite, hello):
        super().__init__(start)
        self._suite = suite
        self._hello = hello

    def hello(self, _):
        return self._hello

    def start(self, params):
        self._suite._now = None
        settings = _namespace(
            {"providedBroker": None, "scheduler": False, **params},
            in_flight_timeout=timedelta(milliseconds=params["inFlightTimeoutMs"]),
            retry_delay=timedelta(milliseconds=params["retryDelayMs"]),
            forwards_reports=params["reporter"] == "forward",
        )
        self._subject = self._start(settings, self._suite)

    def runOnce(self, params):
        self._suite._now = _time(params["now"])
        outcomes = self._subject.run_once()
        if outcomes is None:
            return {}
        return {"outcomes": [{"eventId": str(key), "outcome": _plain(value)} for key, value in outcomes.items()]}

    def publishFailOpen(self, params):
        self._subject.publish_fail_open(params["correlationId"], params["payload"])

    def flushLogs(self, params):
        if hasattr(self._subject, "flush_logs"):
            self._subject.flush_logs()
        for stream in sys.stdout, sys.stderr:
            print(params["marker"], file=stream, flush=True)


class _AdapterDriver:
    def __init__(self, broker_id, start):
        self._broker_id = broker_id
        self._start = start
        self._adapter = None

    def hello(self, _):
        return {}

    def start(self, params):
        login = params.pop("credentials", None) or {"username": None, "password": None}
        self._adapter = self._start(_namespace(params, **login))
        return {"brokerId": self._broker_id, "closes": "sender" if hasattr(self._adapter, "close") else "nothing"}

    def send(self, params):
        key = None if params.get("key") is None else b64decode(params["key"])
        self._adapter.send(params["topic"], key, b64decode(params["value"]), params.get("headers") or {})

    def close(self, _):
        if hasattr(self._adapter, "close"):
            self._adapter.close()


class _Channel:
    """JSON-RPC 2.0 with the suite, one message a line."""

    def __init__(self):
        port = os.environ.get("OUTBOX_DRIVER_PORT")
        if port is None:
            sys.exit("OUTBOX_DRIVER_PORT is not set. The suite starts a driver: name this one in the config.")
        self._socket = socket.create_connection(("127.0.0.1", int(port)))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._writing = threading.Lock()
        self._ids = count(1)
        self._open_calls = {}
        self._requests = queue.SimpleQueue()

    def serve(self, driver, at_once=False):
        """Returns when the suite has gone."""
        threading.Thread(target=self._read, daemon=True).start()
        for request in iter(self._requests.get, None):
            if at_once:
                # Not a daemon: the client's own threads would inherit that, and a leaked one would go unseen.
                threading.Thread(target=self._answer, args=(driver, request)).start()
            else:
                self._answer(driver, request)

    def call(self, method, **params):
        call_id = next(self._ids)
        answer = self._open_calls[call_id] = Future()
        self._write(id=call_id, method=method, params=params)
        if error := answer.result().get("error"):
            raise RuntimeError(error["message"])

    def _read(self):
        try:
            for line in self._socket.makefile("rb"):
                message = json.loads(line)
                if "method" in message:
                    self._requests.put(message)
                else:
                    self._open_calls.pop(message["id"]).set_result(message)
        finally:
            self._requests.put(None)
            for answer in list(self._open_calls.values()):
                answer.set_exception(SystemExit())

    def _answer(self, driver, request):
        try:
            result = getattr(driver, request["method"])(request.get("params") or {})
        except Exception as error:
            failure = {"code": -32000, "message": _summary(error), "data": traceback.format_exc()}
            self._write(id=request["id"], error=failure)
        else:
            self._write(id=request["id"], result=result or {})

    def _write(self, **message):
        with self._writing:
            self._socket.sendall(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")


def _summary(error):
    """The root cause comes first, since reports show only the beginning."""
    chain = []
    while error is not None and error not in chain:
        chain.insert(0, error)
        error = error.__cause__
    return "; wrapped in ".join(f"{type(each).__name__}: {each}" for each in chain)


def _fields(value):
    if isinstance(value, dict):
        return value.items()
    if hasattr(value, "_asdict"):
        return value._asdict().items()
    slots = [name for kind in type(value).__mro__ for name in getattr(kind, "__slots__", ())]
    slotted = [(name, getattr(value, name)) for name in slots if not name.startswith("__")]
    return [*slotted, *getattr(value, "__dict__", {}).items()]


def _plain(value):
    if isinstance(value, Enum):
        return value.value if isinstance(value.value, str) else value.name
    if isinstance(value, datetime):
        utc = value.astimezone(timezone.utc) if value.tzinfo else value
        return utc.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    if isinstance(value, BaseException):
        return _summary(value)
    return value if value is None or isinstance(value, (int, float)) else str(value)


def _namespace(fields, **changes):
    named = {re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name): each for name, each in fields.items()}
    return SimpleNamespace(**{**named, **changes})


def _camel(name):
    return re.sub("_(.)", lambda match: match[1].upper(), name.lstrip("_"))


def _time(text):
    return datetime.strptime(text, "%Y-%m-%dT%H:%M:%S.%f%z" if "." in text else "%Y-%m-%dT%H:%M:%S%z")


def _base64(data):
    return None if data is None else b64encode(data.encode() if isinstance(data, str) else data).decode()
