import asyncio
from base64 import b64encode

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from aspectmodels.core.errors import AspectError
from aspectstream.web.guards import guard
from aspectstream.web.responses import explain_errors

TOKEN = "s3cret:é"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
JSON = {"Content-Type": "application/json"}


def ask(method, headers, *, path="/", host="127.0.0.1", token=None, allowed=()):
    """The reason for which a server configured for `host` refuses, or None. It listens on loopback."""

    async def accept(_):
        return web.json_response({})

    async def exchange():
        app = web.Application(middlewares=[explain_errors, guard(host, token, allowed)])
        app.router.add_route("*", "/{path:.*}", accept)
        async with TestClient(TestServer(app)) as client:
            response = await client.request(method, path, headers=headers)
            return (await response.json()).get("reason")

    return asyncio.run(exchange())


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "shop.example"])
@pytest.mark.parametrize("token", [None, ""])
def test_an_address_beyond_loopback_needs_a_token(host, token):
    with pytest.raises(AspectError, match="ASPECTSTREAM_TOKEN"):
        guard(host, token, ())


@pytest.mark.parametrize(
    ("authorization", "reason"),
    [
        (f"Bearer {TOKEN}", None),
        (f"bearer {TOKEN}", None),
        (f"Basic {b64encode(f'anyone:{TOKEN}'.encode()).decode()}", None),
        ("", "token_needed"),
        ("Bearer", "token_needed"),
        ("Bearer s3cret", "token_needed"),
        ("Basic é!", "token_needed"),
        (f"Basic {b64encode(TOKEN.encode()).decode()}", "token_needed"),
    ],
)
def test_the_token_comes_as_a_bearer_or_as_a_password(authorization, reason):
    assert ask("GET", {"Authorization": authorization}, host="0.0.0.0", token=TOKEN) == reason


def test_a_token_saved_with_its_line_break_still_opens():
    assert ask("GET", BEARER, token=f"{TOKEN}\n") is None


@pytest.mark.parametrize(
    ("path", "reason"),
    [("/healthz", None), ("/readyz", None), ("/metrics", "token_needed"), ("/healthz/x", "token_needed")],
)
def test_only_health_checks_need_no_token(path, reason):
    assert ask("GET", {"Host": "pod.example"}, path=path, token=TOKEN) == reason


@pytest.mark.parametrize(
    "name", ["localhost:6066", "LOCALHOST", "127.0.0.1:80", "[::1]:6066", "Shop.example:8443"]
)
def test_own_names_are_accepted(name):
    assert ask("POST", {"Host": name, **JSON}, allowed=["shop.example"]) is None


@pytest.mark.parametrize(
    "name", ["other.example", "localhost.other.example", "127.0.0.1.example", "[", "a:b"]
)
@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_foreign_host_is_refused(method, name):
    assert ask(method, {"Host": name, **JSON}) == "foreign_host"


def test_with_a_token_any_name_may_read_but_not_write():
    headers = {"Host": "worker-1:6066", **BEARER, **JSON}
    assert ask("GET", headers, token=TOKEN) is None
    assert ask("POST", headers, token=TOKEN) == "foreign_host"


@pytest.mark.parametrize(
    ("headers", "reason"),
    [
        ({"Sec-Fetch-Site": "same-origin"}, None),
        ({"Origin": "http://localhost:6066"}, None),
        ({"Sec-Fetch-Site": "cross-site"}, "cross_site"),
        ({"Sec-Fetch-Site": "same-site", "Origin": "http://localhost:3000"}, "cross_site"),
        ({"Origin": "http://localhost:3000"}, "cross_site"),
        ({"Origin": "null"}, "cross_site"),
        ({"Content-Type": "text/plain"}, "not_json"),
    ],
)
def test_writes_come_from_the_dashboard_or_a_program(headers, reason):
    assert ask("POST", {"Host": "localhost:6066", **JSON, **headers}) == reason
