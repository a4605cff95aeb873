"""SASL and TLS on the local broker, and what is said when a connection fails."""

import asyncio
import socket
import ssl
from datetime import datetime

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from tests.e2e.cluster import FORKED, Cluster, run_cli
from tests.e2e.identity import AUDIENCE, CLIENT, SCOPE, SECRET, IdentityProvider

from aspectstream.kafka.connection import check_connection
from aspectstream.local.broker import LocalBroker
from aspectstream.local.processes import free_port
from aspectstream.settings import Settings

PASSWORD = "made-up-Pa55word"
KEY_PASSWORD = "made-up-key-Pa55word"
LISTING = '{"id": "a", "text": "Two bedroom house"}\n'


def pkcs8(certificate, encryption):
    key = serialization.load_pem_private_key(certificate.private_key_pem.bytes(), None)
    return key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, encryption)


def plain_authority():
    """As `openssl req -x509` makes one: it states no key usage."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=Shop")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, datetime(2020, 1, 1), datetime(2120, 1, 1))
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return trustme.CA.from_pem(certificate.public_bytes(pem), secret)


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("keys"), plain_authority()
    server, client = authority.issue_cert("127.0.0.1"), authority.issue_cert("client.test")
    files = {
        "ca": authority.cert_pem.bytes(),
        "server": pkcs8(server, serialization.NoEncryption()) + server.cert_chain_pems[0].bytes(),
        "client": client.cert_chain_pems[0].bytes(),
        "client-key": pkcs8(client, serialization.BestAvailableEncryption(KEY_PASSWORD.encode())),
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def provider(keys):
    with IdentityProvider(keys) as provider:
        yield provider
        provider.shutdown()


@pytest.fixture(scope="module")
def addresses(keys, provider, tmp_path_factory):
    """HOST:PORT by security protocol. The SSL listener demands a client certificate."""
    listeners = {protocol: free_port() for protocol in ("SASL_PLAINTEXT", "SASL_SSL", "SSL")}
    properties = {
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
        "sasl.oauthbearer.jwks.endpoint.url": provider.keys_file.as_uri(),
        "sasl.oauthbearer.expected.audience": AUDIENCE,
        "sasl.oauthbearer.expected.issuer": "shop-login",
        # The broker then ends a connection when its token expires.
        "connections.max.reauth.ms": 3_600_000,
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": keys / "server",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": keys / "ca",
        "listener.name.ssl.ssl.client.auth": "required",
    }
    modules = "org.apache.kafka.common.security"
    for listener in ("listener.name.sasl_plaintext", "listener.name.sasl_ssl"):
        plain = f'{modules}.plain.PlainLoginModule required user_shop="{PASSWORD}";'
        properties[f"{listener}.plain.sasl.jaas.config"] = plain
        for scram in ("scram-sha-256", "scram-sha-512"):
            properties[f"{listener}.{scram}.sasl.jaas.config"] = f"{modules}.scram.ScramLoginModule required;"
        oauth, handler = f"{listener}.oauthbearer.sasl", "OAuthBearerValidatorCallbackHandler"
        properties[f"{oauth}.jaas.config"] = f"{modules}.oauthbearer.OAuthBearerLoginModule required;"
        properties[f"{oauth}.server.callback.handler.class"] = f"{modules}.oauthbearer.{handler}"
    users = [f"--add-scram=SCRAM-SHA-{bits}=[name=shop,password={PASSWORD}]" for bits in (256, 512)]
    folder = tmp_path_factory.mktemp("secured")
    kafka = LocalBroker(folder, free_port(), listeners=listeners, properties=properties, format_options=users)
    with pytest.MonkeyPatch.context() as patch:
        allowed = f"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={provider.keys_file.as_uri()}"
        patch.setenv("JDK_JAVA_OPTIONS", allowed)
        kafka.start()
    try:
        yield {"PLAINTEXT": kafka.address} | {name: f"127.0.0.1:{port}" for name, port in listeners.items()}
    finally:
        kafka.stop()


@pytest.fixture
def secured(addresses, keys, tmp_path):
    """An installation whose commands connect as told, while the test watches through the open port."""
    with Cluster(addresses["PLAINTEXT"], tmp_path, FORKED) as cluster:

        def connect(protocol, **settings):
            for name, value in {"broker": addresses[protocol], **settings}.items():
                cluster.env[f"ASPECTSTREAM_{name.upper()}"] = str(keys / value if "file" in name else value)
            return cluster

        yield connect


def login(mechanism="PLAIN", password=PASSWORD):
    return {"sasl_mechanism": mechanism, "sasl_username": "shop", "sasl_password": password}


TRUST = {"tls_ca_file": "ca"}
CERTIFICATE = {"tls_cert_file": "client", "tls_key_file": "client-key", "tls_key_password": KEY_PASSWORD}


@pytest.mark.parametrize(
    ("protocol", "settings"),
    [
        ("SASL_SSL", login("SCRAM-SHA-512") | TRUST),
        ("SASL_PLAINTEXT", login("PLAIN")),
        ("SSL", TRUST | CERTIFICATE),
    ],
    ids=["scram-over-tls", "plain", "client-certificate"],
)
def test_a_worker_serves_and_shows_no_secret(secured, protocol, settings):
    cluster = secured(protocol, **settings)
    worker = cluster.start_worker("--log-level", "debug", "--partitions", "1")
    published = cluster.run("publish", "-", stdin=LISTING)
    assert cluster.wait_for_events("aspects", 1)["a"]["aspects"]
    status = cluster.run("status", "--json")
    pages = [worker.get(path) for path in ("/api/overview", "/metrics", "/readyz")]
    assert worker.stop() == 0
    notes = [str(message.value()) for message in cluster.read("aspectstream-control")]
    for shown in (worker.log, published.stderr, status.stdout, status.stderr, *pages, *notes):
        assert "Pa55word" not in shown


def test_scram_sha_256(secured):
    cluster = secured("SASL_PLAINTEXT", **login("SCRAM-SHA-256"))
    cluster.run("publish", "-", stdin=LISTING)
    assert list(cluster.latest("listings")) == ["a"]


def oauth(url, **settings):
    given = {"sasl_mechanism": "OAUTHBEARER", "sasl_username": CLIENT, "sasl_password": SECRET}
    return given | {"sasl_oauth_url": url, "sasl_oauth_scope": SCOPE} | settings


def test_a_worker_outlives_its_oauth_tokens(secured, provider, monkeypatch):
    monkeypatch.setattr(provider, "seconds", 6)
    cluster = secured("SASL_SSL", **oauth(provider.url + "/token", sasl_oauth_extension="pool=a"), **TRUST)
    worker = cluster.start_worker("--log-level", "debug", "--partitions", "1")
    enough, sent = len(provider.granted) + 3, 0
    while len(provider.granted) < enough:
        cluster.produce("listings", [{"id": (sent := sent + 1), "text": "Two bedroom house"}])
        cluster.wait_for_events("aspects", sent)
    assert cluster.wait_drained()["domains"]["default"]["listings"] == sent
    assert worker.stop() == 0
    assert not any(secret in worker.log for secret in ("Pa55word", *provider.granted))


def test_a_refused_oauth_login_is_one_sentence_with_the_remedy(secured, provider):
    for settings, advice in (
        (oauth(provider.url + "/token", sasl_password="wrong-Pa55word"), "refused a token"),
        (oauth(f"http://127.0.0.1:{free_port()}/token"), "--sasl-oauth-url"),
        (oauth(provider.url + "/other"), "audience"),
    ):
        assert advice in one_sentence(secured("SASL_PLAINTEXT", **settings).run("status", check=False))


def test_a_plain_authority_is_trusted_under_the_defaults_of_python_3_13(addresses, keys, monkeypatch):
    create = ssl.create_default_context

    def create_strict(**options):
        context = create(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", create_strict)
    host, port = addresses["SASL_SSL"].split(":")
    with socket.create_connection((host, port)) as plain, pytest.raises(ssl.SSLError, match="key usage"):
        create_strict(cafile=keys / "ca").wrap_socket(plain, server_hostname=host)
    asyncio.run(check_connection(Settings(broker=addresses["SASL_SSL"], tls_ca_file=keys / "ca", **login())))


def one_sentence(done):
    assert done.returncode == 1 and done.stdout == ""
    assert done.stderr.startswith("Error: ") and done.stderr.count("\n") == 1, done.stderr
    assert "Pa55word" not in done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("command", "protocol", "settings", "advice"),
    [
        ("worker", "SASL_SSL", login("SCRAM-SHA-512", "wrong-Pa55word") | TRUST, "user name or password"),
        ("status", "SASL_PLAINTEXT", login("PLAIN", "wrong-Pa55word"), "user name or password"),
        ("status", "SASL_PLAINTEXT", {}, "--sasl-username"),
        ("status", "PLAINTEXT", login(), "takes no login"),
        ("status", "SASL_SSL", login(), "--tls"),
        ("status", "SASL_SSL", login() | {"tls": "true"}, "--tls-ca-file"),
        ("status", "SSL", TRUST, "--tls-cert-file"),
        ("status", "SSL", TRUST | CERTIFICATE | {"tls_key_password": "wrong-Pa55word"}, "TLS_KEY_PASSWORD"),
    ],
)
def test_a_refused_connection_is_one_sentence_with_the_remedy(secured, command, protocol, settings, advice):
    port = {"ASPECTSTREAM_PORT": str(free_port())}
    assert advice in one_sentence(secured(protocol, **settings).run(command, env=port, check=False))


@pytest.mark.parametrize("command", ["worker", "publish -", "tail aspects"])
def test_an_unreachable_broker_is_one_sentence_with_the_remedy(command):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        env = {"ASPECTSTREAM_BROKER": address, "ASPECTSTREAM_PORT": str(free_port())}
        done = run_cli(*command.split(), env=env, stdin=LISTING, check=False)
    assert f"Cannot reach Kafka at {address}" in one_sentence(done)
