"""One Apache Kafka node in KRaft mode, on loopback."""

import base64
import os
import re
import subprocess
import time
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from aspectmodels.core.errors import AspectError
from aspectstream.local.processes import LOOPBACK, free_port, spawn, stop
from aspectstream.local.runtime import locate_java, locate_kafka

START_SECONDS = 180
_READY = b"Kafka Server started"
_JAVA_OPTIONS = (
    "-Xmx1g",
    # A small node spends more on the optimising compiler and a parallel collector than they give back.
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",
)


class LocalBroker:
    """A broker that can be stopped and started again on the same data.

    `listeners` maps a further security protocol, such as SASL_SSL, to its port. `properties` add to
    Kafka's settings, and `format_options` to the command that formats a new data folder.
    """

    def __init__(
        self,
        data_dir: Path,
        port: int,
        *,
        listeners: Mapping[str, int] = {},
        properties: Mapping[str, object] = {},
        format_options: Sequence[str] = (),
    ) -> None:
        self.data_dir = data_dir.absolute()
        self.port = port
        self.address = f"{LOOPBACK}:{port}"
        self.log = self.data_dir / "kafka.log"
        self.process: subprocess.Popen[bytes] | None = None
        self._listeners = {"PLAINTEXT": port, **listeners}
        self._properties = properties
        self._format_options = format_options
        self._lock = FileLock(self.data_dir / "kafka.lock", timeout=0)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        """Return once clients can connect."""
        if free_port(self.port) != self.port:
            raise AspectError(f"Port {self.port} is in use. Stop what listens there, or pass another --port.")
        java = [str(locate_java()), *_JAVA_OPTIONS, "-cp", f"{locate_kafka()}{os.sep}*"]
        self.data_dir.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise AspectError(
                f"Another broker uses {self.data_dir}. Stop it, or pass another --data-dir."
            ) from None
        try:
            config = self._write_config()
            self.log.write_bytes(b"")
            if not (self.data_dir / "topics" / "meta.properties").exists():
                self._format(java, config)
            self.process = spawn([*java, "kafka.Kafka", config], self.log)
            self._await_ready(self.process)
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        if self.process:
            stop(self.process)
        self._lock.release()

    def wait(self) -> None:
        if self.process:
            self.process.wait()

    def failure(self) -> AspectError:
        log = self.log.read_text(errors="replace")
        causes = re.findall(r"^(?:Caused by: )?[\w.]+(?:Exception|Error): (.+)", log, re.MULTILINE)
        cause = f" ({causes[-1].rstrip('.')})" if causes else ""
        return AspectError(f"The local Kafka stopped{cause}. Its log is {self.log}.")

    def _format(self, java: list[str], config: str) -> None:
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        tool = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster}", "--config", config]
        self.process = spawn([*java, *tool, *self._format_options], self.log)
        if self.process.wait():
            raise self.failure()

    def _await_ready(self, process: subprocess.Popen[bytes]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while _READY not in self.log.read_bytes():
            if process.poll() is not None:
                raise self.failure()
            if time.monotonic() > deadline:
                raise AspectError(f"The local Kafka did not start in {START_SECONDS} s. See {self.log}.")
            time.sleep(0.05)

    def _write_config(self) -> str:
        controller = f"{LOOPBACK}:{free_port()}"
        listeners = ",".join(f"{protocol}://{LOOPBACK}:{port}" for protocol, port in self._listeners.items())
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"{listeners},CONTROLLER://{controller}",
            "advertised.listeners": listeners,
            "listener.security.protocol.map": ",".join(
                ["CONTROLLER:PLAINTEXT", *(f"{protocol}:{protocol}" for protocol in self._listeners)]
            ),
            "log.dirs": self.data_dir / "topics",
            "log.retention.ms": -1,
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
            "share.coordinator.state.topic.replication.factor": 1,
            "share.coordinator.state.topic.min.isr": 1,
            "group.initial.rebalance.delay.ms": 0,
            # After a crash, the controller waits this long before it lets the broker register again.
            "broker.session.timeout.ms": 6000,
            "broker.heartbeat.interval.ms": 500,
            "log.cleaner.dedupe.buffer.size": 2**24,
            **self._properties,
        }
        config = self.data_dir / "kafka.properties"
        config.write_text("".join(f"{key}={_escape(str(value))}\n" for key, value in settings.items()))
        return str(config)


def _escape(value: str) -> str:
    """Java reads a properties file as Latin-1 with \\uXXXX escapes, and a path may hold anything."""
    return re.sub(r"[^ -\[\]-~]", _unicode_escape, value)


def _unicode_escape(found: re.Match[str]) -> str:
    return "".join(f"\\u{unit}" for unit in found[0].encode("utf-16-be").hex(" ", 2).split())
