"""A real schema registry with a login: Apicurio Registry, through its Confluent-compatible API."""

import hashlib
import io
import os
import signal
import tarfile
import urllib.request
from contextlib import contextmanager

from confluent_kafka.schema_registry import SchemaRegistryClient
from tests.e2e.cluster import wait_for

from aspectmodels.resources.downloads import cached, check_digest
from aspectstream.local.processes import LOOPBACK, free_port, spawn
from aspectstream.local.runtime import locate_java

# The last that runs on Java 17.
VERSION = "3.0.9"
SHA256 = "2b28181501a20cbf6efcd77f9b7153908fc01f3d3a7c32024c0bd9e1b04c8a43"
USER, PASSWORD = "shop", "made-up-Pa55word"


def _fetch(scratch, _):
    from jgo.maven import MavenContext

    repository = os.environ.get("ASPECTSTREAM_MAVEN_REPOSITORY") or next(
        iter(MavenContext().remote_repos.values())
    )
    name = f"apicurio-registry-app-{VERSION}-all.tar.gz"
    url = f"{repository.rstrip('/')}/io/apicurio/apicurio-registry-app/{VERSION}/{name}"
    with urllib.request.urlopen(url, timeout=60) as response:
        archive = response.read()
    check_digest(name, hashlib.sha256(archive).hexdigest(), SHA256)
    with tarfile.open(fileobj=io.BytesIO(archive)) as unpacked:
        unpacked.extractall(scratch / "app", filter="data")
    return scratch / "app"


class Registry:
    def __init__(self, folder):
        app = cached(f"apicurio-{VERSION}", _fetch, title="Apicurio Registry", remedy="leave out its tests")
        port, log = free_port(), folder / "registry.log"
        options = {
            "http.host": LOOPBACK,
            "http.port": port,
            "http.auth.basic": "true",
            "security.users.embedded.enabled": "true",
            "security.users.embedded.plain-text": "true",
            f"security.users.embedded.users.{USER}": PASSWORD,
            f"security.users.embedded.roles.{USER}": "sr-admin",
        }
        java = [str(locate_java()), "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
        properties = [f"-Dquarkus.{name}={value}" for name, value in options.items()]
        self.process = spawn([*java, *properties, "-jar", str(next(app.glob("*-runner.jar")))], log)
        self.url = f"http://{LOOPBACK}:{port}/apis/ccompat/v7"
        self.client = SchemaRegistryClient({"url": self.url, "basic.auth.user.info": f"{USER}:{PASSWORD}"})
        self.settings = {
            "schema_registry": self.url,
            "schema_registry_username": USER,
            "schema_registry_password": PASSWORD,
        }

        def answers():
            assert self.process.poll() is None, log.read_text()
            try:
                return self.client.get_subjects() == []
            except Exception:
                return False

        wait_for(answers, "the registry")

    @contextmanager
    def away(self):
        """It keeps its schemas in memory, so it is frozen and not ended."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)
