"""How to reach a broker and log in, and what to say when that fails."""

import asyncio
import ssl
from typing import Any

from aiokafka import errors
from aiokafka.conn import collect_hosts, create_conn
from aiokafka.protocol.metadata import MetadataRequest

from aspectstream.kafka.problems import KafkaProblem
from aspectstream.settings import ENV_PREFIX, Settings, SettingsError
from aspectstream.topics import GROUP

CONNECT_SECONDS = 8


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
