"""Which certificates are trusted, and what is said of those that are not."""

import asyncio
import re
import ssl
from datetime import UTC, datetime, timedelta

import pytest
import trustme

from aspectstream.kafka.connection import check_connection
from aspectstream.kafka.problems import KafkaProblem
from aspectstream.settings import Settings

NOW, DAY = datetime.now(UTC), timedelta(days=1)
AUTHORITY = trustme.CA()
INTERMEDIATE = AUTHORITY.create_child_ca()


def refusal(certificate, **settings):
    """By a server that hangs up once TLS is agreed."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)

    async def connect():
        async with await asyncio.start_server(lambda _, w: w.close(), "127.0.0.1", 0, ssl=context) as server:
            await check_connection(
                Settings(broker=f"127.0.0.1:{server.sockets[0].getsockname()[1]}", **settings)
            )

    with pytest.raises(KafkaProblem) as caught:
        asyncio.run(connect())
    return str(caught.value)


@pytest.mark.parametrize(
    ("certificate", "advice"),
    [
        (trustme.CA().issue_cert("127.0.0.1"), "ca.pem holds the authority that signed it"),
        (AUTHORITY.issue_cert("kafka.test"), "host name that it was issued for"),
        (AUTHORITY.issue_cert("127.0.0.1", not_before=NOW - 2 * DAY, not_after=NOW - DAY), "renew"),
        (AUTHORITY.issue_cert("127.0.0.1", not_before=NOW + DAY, not_after=NOW + 2 * DAY), "clock"),
    ],
    ids=["other-authority", "other-name", "expired", "early"],
)
def test_the_remedy_is_never_the_flag_that_was_given(tmp_path, certificate, advice):
    AUTHORITY.cert_pem.write_to_path(tmp_path / "ca.pem")
    message = refusal(certificate, tls_ca_file=tmp_path / "ca.pem")
    assert advice in message and "--tls-ca-file" not in message


def test_an_intermediate_authority_is_enough_and_a_hang_up_asks_only_for_what_is_missing(tmp_path):
    INTERMEDIATE.cert_pem.write_to_path(tmp_path / "ca.pem")
    message = refusal(INTERMEDIATE.issue_cert("127.0.0.1"), tls_ca_file=tmp_path / "ca.pem")
    assert "closed the connection" in message
    assert re.findall(r"--[\w-]+", message) == ["--tls-cert-file", "--sasl-username"]
