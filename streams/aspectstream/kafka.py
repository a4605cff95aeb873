"""Connections to Kafka, and the topics. Failures come out as one sentence that names the remedy."""

import asyncio
import random
import ssl
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import lru_cache
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.conn import collect_hosts, create_conn
from aiokafka.partitioner import murmur2
from aiokafka.protocol.metadata import MetadataRequest

from aspectmodels.errors import AspectError
from aspectstream import header_names
from aspectstream.settings import ENV_PREFIX, Settings, SettingsError

LISTINGS = "listings"
LABELS = "labels"
ASPECTS = "aspects"
VALIDATIONS = "term-validations"
DEAD_LETTERS = "dead-letters"
MODELS = "models"

GROUP = "aspectstream"
CONTROL = "aspectstream-control"
LISTINGS_WORK = "aspectstream-listings-work"
LABELS_WORK = "aspectstream-labels-work"
LISTINGS_TABLE = "aspectstream-listings-changelog"
LABELS_TABLE = "aspectstream-labels-changelog"
COUNTS_TABLE = "aspectstream-counts-changelog"

# A default broker takes 1,048,588 bytes a batch.
MAX_RECORD_BYTES = 1_000_000
CONNECT_SECONDS = 8
STOP_SECONDS = 4

# Replay reads the inputs again, and the leader trims the work topics, so time drops nothing from them.
_KEPT = {"retention.ms": "-1"}
# Short segments let compaction keep recovery short.
_COMPACTED = {"cleanup.policy": "compact", "segment.bytes": str(64 << 20), "segment.ms": "3600000"}
TOPIC_CONFIGS = {
    LISTINGS: _KEPT,
    LABELS: _KEPT,
    ASPECTS: {},
    VALIDATIONS: {},
    DEAD_LETTERS: {},
    MODELS: _COMPACTED,
    CONTROL: _COMPACTED | {"segment.bytes": str(2 << 20), "segment.ms": "600000"},
    LISTINGS_WORK: _KEPT | {"segment.bytes": str(64 << 20)},
    LABELS_WORK: _KEPT | {"segment.bytes": str(64 << 20)},
    LISTINGS_TABLE: _COMPACTED,
    LABELS_TABLE: _COMPACTED,
    COUNTS_TABLE: _COMPACTED,
}
FIXED_PARTITIONS = {MODELS: 2, CONTROL: 1, LABELS_WORK: 1, LABELS_TABLE: 1}
CO_PARTITIONED = (LISTINGS_WORK, LISTINGS_TABLE, COUNTS_TABLE)

header_names.accept_any()


class KafkaProblem(AspectError):
    """Kafka cannot be reached, or refuses what we need."""


def topic(settings: Settings, name: str) -> str:
    return settings.prefix + name


@lru_cache(maxsize=16)
def partition_of(key: bytes, partitions: int) -> int:
    """As the Java client chooses it. The hash is slow in Python, and an id's events come in pairs."""
    return int(murmur2(key) & 0x7FFFFFFF) % partitions


def _choose_partition(key: bytes | None, partitions: list[int], available: list[int]) -> int:
    return random.choice(available or partitions) if key is None else partition_of(key, len(partitions))


def ssl_context(settings: Settings) -> ssl.SSLContext | None:
    if not (settings.tls or settings.tls_ca_file or settings.tls_cert_file):
        return None
    try:
        context = ssl.create_default_context(cafile=settings.tls_ca_file)
        if settings.tls_cert_file:
            # An empty password keeps OpenSSL from prompting on the terminal.
            password = settings.tls_key_password or ""
            context.load_cert_chain(settings.tls_cert_file, settings.tls_key_file, password)
    except OSError as error:
        raise SettingsError(
            f"Cannot load the TLS files ({error.strerror}): check that --tls-ca-file, --tls-cert-file and "
            f"--tls-key-file are PEM files, and that {ENV_PREFIX}TLS_KEY_PASSWORD opens the key."
        ) from None
    return context


def client_options(settings: Settings) -> dict[str, Any]:
    """Keyword arguments for any aiokafka client."""
    return {"bootstrap_servers": settings.brokers, "client_id": GROUP, **_security(settings)}


def _security(settings: Settings) -> dict[str, Any]:
    context = ssl_context(settings)
    transport = "SSL" if context else "PLAINTEXT"
    return {
        "security_protocol": f"SASL_{transport}" if settings.sasl_username else transport,
        "ssl_context": context,
        "sasl_mechanism": settings.sasl_mechanism,
        "sasl_plain_username": settings.sasl_username,
        "sasl_plain_password": settings.sasl_password,
    }


async def check_connection(settings: Settings) -> None:
    """The clients only log why they could not connect, so connect once ourselves to learn the cause."""
    security = _security(settings)

    async def attempt(host: str, port: int) -> None:
        async with asyncio.timeout(CONNECT_SECONDS):
            connection = await create_conn(host, port, client_id=GROUP, **security)
            try:
                await connection.send(MetadataRequest([]))
            finally:
                connection.close()

    attempts = [asyncio.create_task(attempt(host, port)) for host, port, _ in collect_hosts(settings.brokers)]
    try:
        for finished in asyncio.as_completed(attempts):
            try:
                return await finished
            except (OSError, errors.KafkaError) as error:
                failure = error
        raise KafkaProblem(_diagnosis(settings, failure))
    finally:
        for task in attempts:
            task.cancel()
        await asyncio.gather(*attempts, return_exceptions=True)


def _diagnosis(settings: Settings, error: Exception) -> str:
    kafka = f"Kafka at {settings.broker}"
    match error:
        case errors.SaslAuthenticationFailed():
            return (
                f"{kafka} refused the user name or password: check --sasl-username, "
                f"{ENV_PREFIX}SASL_PASSWORD and --sasl-mechanism."
            )
        case errors.UnsupportedSaslMechanismError():
            return f"{kafka} does not offer {settings.sasl_mechanism}: choose another --sasl-mechanism."
        case errors.IllegalSaslStateError():
            return f"{kafka} takes no login on this port: leave out --sasl-username, or use its SASL port."
        case ssl.SSLCertVerificationError():
            return (
                f"The certificate of {kafka} is not trusted ({error.verify_message.rstrip('.')}): "
                "give its authority with --tls-ca-file, and use the host name that it was issued for."
            )
        case TimeoutError():
            return f"{kafka} did not answer in {CONNECT_SECONDS} s: check --broker, --tls and the network."
        case ssl.SSLError() | ConnectionResetError() | errors.KafkaError():
            return (
                f"{kafka} closed the connection: check that it is a Kafka port, and whether it "
                "needs --tls, a client certificate (--tls-cert-file) or a login (--sasl-username)."
            )
    return f"Cannot reach {kafka}: start one with `aspectstream broker`, or name yours with --broker."


@contextmanager
def explained(settings: Settings) -> Iterator[None]:
    """Turn a client's error into a sentence for the user."""
    try:
        yield
    except (errors.TopicAuthorizationFailedError, errors.GroupAuthorizationFailedError) as error:
        raise KafkaProblem(
            f"Kafka at {settings.broker} denied access ({error}): grant this user the topics and "
            f"the group '{topic(settings, GROUP)}' of this installation."
        ) from error
    except errors.InvalidSessionTimeoutError as error:
        raise KafkaProblem(
            f"Kafka at {settings.broker} refuses this --session-timeout: by default it allows 6s to 30m."
        ) from error
    except errors.KafkaError as error:
        raise KafkaProblem(
            f"Kafka at {settings.broker} failed ({error}): check that it is running, then try again."
        ) from error


@asynccontextmanager
async def admin(settings: Settings) -> AsyncIterator[AIOKafkaAdminClient]:
    await check_connection(settings)
    client = AIOKafkaAdminClient(**client_options(settings))
    with explained(settings):
        try:
            await client.start()
            yield client
        finally:
            await client.close()


@asynccontextmanager
async def producer(settings: Settings, **options: Any) -> AsyncIterator[AIOKafkaProducer]:
    """Idempotent and compressing. `await send()` only enqueues: await the future that it returns."""
    await check_connection(settings)
    defaults = {
        "enable_idempotence": True,
        # The client's lz4 is the slow, thorough kind, and its zstd is slow to set up for each batch.
        "compression_type": "snappy",
        "max_batch_size": 262_144,
        "partitioner": _choose_partition,
    }
    client = AIOKafkaProducer(**client_options(settings) | defaults | options)
    async with _running(settings, client):
        yield client


@asynccontextmanager
async def consumer(settings: Settings, **options: Any) -> AsyncIterator[AIOKafkaConsumer]:
    """In no group, and blind to aborted transactions. Give it partitions with `assign_all`."""
    await check_connection(settings)
    defaults = {
        "enable_auto_commit": False,
        "auto_offset_reset": "earliest",
        "isolation_level": "read_committed",
    }
    client = AIOKafkaConsumer(**client_options(settings) | defaults | options)
    async with _running(settings, client):
        yield client


@asynccontextmanager
async def _running(settings: Settings, client: AIOKafkaConsumer | AIOKafkaProducer) -> AsyncIterator[None]:
    try:
        with explained(settings):
            await client.start()
            yield
    finally:
        await stop_client(client)


async def stop_client(client: AIOKafkaConsumer | AIOKafkaProducer) -> None:
    """`stop` can raise the CancelledError of a task that it cancels, or wait for ever on a lost broker."""
    stopping = asyncio.create_task(client.stop())
    await asyncio.wait([stopping], timeout=STOP_SECONDS)
    stopping.cancel()
    await (client.client if isinstance(client, AIOKafkaProducer) else client._client).close()


async def partition_counts(client: AIOKafkaConsumer) -> dict[str, int]:
    """Of every topic. Asking for one by name could make the broker create it."""
    cluster = await client._client.fetch_all_metadata()
    return {name: len(cluster.partitions_for_topic(name) or ()) for name in cluster.topics()}


async def assign_all(client: AIOKafkaConsumer, *topics: str) -> list[TopicPartition]:
    """Read every partition of these topics, given by their full names."""
    counts = await partition_counts(client)
    if missing := [name for name in topics if name not in counts]:
        raise KafkaProblem(f"The topic '{missing[0]}' does not exist: start a worker, or check --prefix.")
    partitions = [TopicPartition(name, number) for name in topics for number in range(counts[name])]
    client.assign(partitions)
    return partitions


async def ensure_topics(settings: Settings, names: Iterable[str] = tuple(TOPIC_CONFIGS)) -> dict[str, int]:
    """Create those that are missing, and return each one's partition count. Names are without prefix."""
    names = list(names)
    async with admin(settings) as client:
        replicas = settings.replication or min(3, len((await client.describe_cluster())["brokers"]))
        for _ in range(150):
            found = {entry["topic"]: entry["partitions"] for entry in await client.describe_topics()}
            existing = {name: found[full] for name in names if (full := topic(settings, name)) in found}
            sizes = {name: len(partitions) for name, partitions in existing.items()}
            if missing := [name for name in names if name not in existing]:
                await _create(client, settings, missing, sizes, replicas)
            elif all(parts and all(part["leader"] >= 0 for part in parts) for parts in existing.values()):
                return sizes
            await asyncio.sleep(0.1)
    raise KafkaProblem(f"Topics at {settings.broker} have partitions with no leader: check the brokers.")


async def _create(
    client: AIOKafkaAdminClient, settings: Settings, names: list[str], sizes: dict[str, int], replicas: int
) -> None:
    shared = next((sizes[name] for name in CO_PARTITIONED if name in sizes), settings.partitions)
    partitions = FIXED_PARTITIONS | dict.fromkeys(CO_PARTITIONED, shared)
    wanted = [
        NewTopic(
            topic(settings, name),
            partitions.get(name, settings.partitions),
            replicas,
            topic_configs=TOPIC_CONFIGS.get(name),
        )
        for name in names
    ]
    for name, code, detail in (await client.create_topics(wanted)).topic_errors:
        if code not in (0, errors.TopicAlreadyExistsError.errno):
            raise KafkaProblem(
                f"Kafka refused to create the topic '{name}' ({detail or errors.for_code(code).message}): "
                "check --replication and --partitions, or have it created for you."
            )
