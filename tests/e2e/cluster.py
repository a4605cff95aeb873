"""An installation on a real broker, driven from outside: by the command line and by a second Kafka client."""

import json
import os
import signal
import subprocess
import sys
import time
import urllib.request
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import msgspec
import psutil
from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic
from tests.e2e import forks

from aspectstream.cli.service import on_cluster
from aspectstream.local.processes import free_port, spawn, stop
from aspectstream.settings import load_settings

COMMAND = [sys.executable, "-m", "aspectstream"]
# In place of a command. Not for what depends on how a process starts, such as its time or its locale.
FORKED = object()
DEADLINE = 120


def wait_for(condition, what="the condition", timeout=DEADLINE, interval=0.1):
    """The first true value that `condition()` gives."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Waited {timeout} s in vain for {what}.")
        time.sleep(interval)
    return value


def run_cli(*args, env=None, stdin=None, check=True, timeout=DEADLINE, command=COMMAND):
    args, env = [*map(str, args)], {**os.environ, **(env or {})}
    if command is FORKED:
        done = forks.run(args, stdin or "", env, timeout)
    else:
        options = {"capture_output": True, "encoding": "utf-8", "timeout": timeout}
        done = subprocess.run([*command, *args], input=stdin or "", env=env, **options)
    assert not check or done.returncode == 0, f"{args} exited with {done.returncode}:\n{done.stderr}"
    return done


class Worker:
    def __init__(self, command, data_dir, args, env):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.data_dir = data_dir
        self.log_path = data_dir.with_name(f"{data_dir.name}-{self.port}.log")
        args = ["worker", *map(str, ("--port", self.port, "--data-dir", data_dir, *args))]
        start, args = (forks.spawn, args) if command is FORKED else (spawn, [*command, *args])
        self.process = start(args, self.log_path, {**os.environ, **env})

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    @property
    def alive(self):
        return self.process.poll() is None

    @property
    def stopped(self):
        """By SIGSTOP."""
        return psutil.Process(self.process.pid).status() == psutil.STATUS_STOPPED

    def get(self, path):
        with urllib.request.urlopen(self.url + path, timeout=30) as response:
            return response.read().decode()

    def wait_ready(self):
        def ready():
            assert self.alive, f"The worker exited with {self.process.returncode}:\n{self.log}"
            try:
                self.get("/readyz")
            except OSError:
                return False
            return True

        wait_for(ready, "the worker to be ready")

    def stop(self):
        """SIGTERM; gives the exit status."""
        self.process.send_signal(signal.SIGCONT)
        stop(self.process)
        return self.process.returncode

    def kill(self):
        self.process.kill()
        self.process.wait()


class Cluster:
    """A fresh prefix on a broker. Topics are named without the prefix. `env` reaches every command."""

    def __init__(self, broker: str, folder: Path, command=COMMAND):
        self.broker = broker
        self.command = command
        self.folder = folder
        self.prefix = f"t{uuid.uuid4().hex[:8]}-"
        self.env = {"ASPECTSTREAM_BROKER": broker, "ASPECTSTREAM_PREFIX": self.prefix}
        self.client_config = {"bootstrap.servers": broker, "log_level": 2}
        self.workers = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for worker in self.workers:
            worker.kill()

    def run(self, *args, env=None, command=None, **options):
        return run_cli(*args, env={**self.env, **(env or {})}, command=command or self.command, **options)

    def status(self):
        """As `status --json` gives it. A process for each poll would take a core from the workers."""
        with patch.dict(os.environ, self.env):
            settings = load_settings()
        # A browser test has an event loop running on this thread.
        with ThreadPoolExecutor(1) as thread:
            status = thread.submit(on_cluster, settings, lambda client: client.status()).result()
        return json.loads(msgspec.json.encode(status))

    def start_worker(self, *args, env=None, data_dir=None, wait=True, command=None):
        data_dir = data_dir or self.folder / f"worker-{len(self.workers)}"
        worker = Worker(command or self.command, data_dir, args, {**self.env, **(env or {})})
        self.workers.append(worker)
        if wait:
            worker.wait_ready()
        return worker

    def produce(self, topic, records, **config):
        """A record is a value or a (key, value) pair. A value is a dict, raw bytes, or None to delete.

        A mapping after the pair gives its `partition` or `timestamp`.
        """
        failures = []
        producer = Producer({**self.client_config, "enable.idempotence": True, **config})
        for record in records:
            key, value, *more = record if isinstance(record, tuple) else (_key_of(record), record)
            value = json.dumps(value) if isinstance(value, dict) else value
            placing = more[0] if more else {}
            producer.produce(
                self.prefix + topic, value, key, on_delivery=lambda e, _: failures.append(e), **placing
            )
        assert producer.flush(DEADLINE) == 0 and not any(failures), [e for e in failures if e][:3]

    def administer(self, action):
        """Wait for the futures that `action` gets from an admin client, and for the change to take effect."""
        admin = AdminClient(self.client_config)
        results = [future.result(DEADLINE) for future in action(admin).values()]
        # The controller answers before the broker has applied a change. It applies them in order.
        mark = f"mark-{uuid.uuid4().hex}"
        admin.create_topics([NewTopic(mark, 1, 1)])[mark].result(DEADLINE)
        wait_for(lambda: mark in admin.list_topics(timeout=DEADLINE).topics, "the broker to catch up")
        return results

    def create(self, topic, partitions=1, **config):
        config = {name.replace("_", "."): str(value) for name, value in config.items()}
        self.administer(
            lambda admin: admin.create_topics([NewTopic(self.prefix + topic, partitions, 1, config=config)])
        )

    def delete(self, *topics):
        self.administer(lambda admin: admin.delete_topics([self.prefix + topic for topic in topics]))

    def delete_all_topics(self):
        admin = AdminClient(self.client_config)
        names = admin.list_topics(timeout=DEADLINE).topics
        if own := [name for name in names if name.startswith(self.prefix)]:
            for deleting in admin.delete_topics(own).values():
                deleting.result(DEADLINE)

    def read(self, topic):
        """Every message now in the topic, as confluent-kafka gives them; in order within a partition."""
        name = self.prefix + topic
        options = {"group.id": "reader", "enable.auto.commit": False, "enable.partition.eof": True}
        consumer = Consumer({**self.client_config, **options, "fetch.wait.max.ms": 10})
        try:
            unread = set(consumer.list_topics(name, DEADLINE).topics[name].partitions)
            consumer.assign([TopicPartition(name, partition, OFFSET_BEGINNING) for partition in unread])
            messages = []
            while unread:
                message = consumer.poll(DEADLINE)
                assert message is not None, f"{name} did not answer."
                if not message.error():
                    messages.append(message)
                elif message.error().code() == KafkaError._PARTITION_EOF:
                    unread.discard(message.partition())
                else:
                    raise KafkaException(message.error())
            return messages
        finally:
            consumer.close()

    def latest(self, topic):
        """The last event of each key; None for a tombstone."""
        return {m.key().decode(): m.value() and json.loads(m.value()) for m in self.read(topic)}

    def wait(self, condition, what="the condition", timeout=DEADLINE):
        """Like `wait_for`, but a failure shows the workers' logs."""

        def paced():
            # A check may open several Kafka clients, which takes CPU from the work that it waits for.
            started = time.monotonic()
            if not (value := condition()):
                time.sleep(min(2 * (time.monotonic() - started), 1))
            return value

        try:
            return wait_for(paced, what, timeout, interval=0.25)
        except AssertionError as error:
            logs = "".join(f"\n--- {w.log_path}\n{w.log[-3000:]}" for w in self.workers)
            raise AssertionError(f"{error}{logs}") from None

    def wait_for_events(self, topic, count):
        """The last event of each key, once there are `count` keys."""
        self.wait(lambda: len(self.latest(topic)) >= count, f"{count} keys in {topic}")
        return self.latest(topic)

    def wait_drained(self):
        """The status, once nothing lags."""
        return self.wait(lambda: (status := self.status())["lag"] == 0 and status, "the lag to reach 0")


@contextmanager
def installation(broker, folder):
    """Its topics go with it, or every later client would read about them."""
    with Cluster(broker, folder, FORKED) as cluster:
        yield cluster
    cluster.delete_all_topics()


def _key_of(record):
    return str(record["id"]) if isinstance(record, dict) and "id" in record else None
