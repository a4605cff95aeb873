"""Who may ask: the token, the Host header, cross-site requests and the browser's own policy."""

import hmac
from base64 import b64decode
from collections.abc import Iterable
from ipaddress import ip_address

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from yarl import URL

from aspectmodels.core.errors import AspectError
from aspectstream.web.responses import RequestError, refusal

HEALTH_CHECKS = ("/healthz", "/readyz")

_SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-cache",
}


async def add_security_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_SECURITY_HEADERS)


def guard(host: str, token: str | None, allowed_hosts: Iterable[str]) -> Middleware:
    """The checks for a server that listens on `host`."""
    # A secret made from a file ends in a line break, which no header can carry.
    token = token and token.strip()
    if not token and not _is_loopback(host):
        raise AspectError(
            f"The dashboard would be open to the network on {host or 'every address'}. "
            "Set ASPECTSTREAM_TOKEN to a long random secret, or listen on 127.0.0.1."
        )
    own_names = {_host_name(name) for name in (host, *allowed_hosts)} - {""}

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path in HEALTH_CHECKS:
            return await handler(request)
        if token and not hmac.compare_digest(_offered_token(request), token.encode()):
            return _challenge()
        writes = request.method not in ("GET", "HEAD")
        # With no token, a site that points its own name at 127.0.0.1 could read as well as write.
        if writes or not token:
            _check_host(request, own_names)
        if writes:
            _check_same_origin(request)
        return await handler(request)

    return check


def _is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def _host_name(authority: str) -> str:
    try:
        return URL.build(authority=authority).host or ""
    except ValueError:
        return ""


def _offered_token(request: web.Request) -> bytes:
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return credentials.strip().encode(errors="surrogateescape")
    try:
        return b64decode(credentials).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""


def _challenge() -> web.Response:
    response = refusal(
        401,
        "token_needed",
        "Send the worker's token as 'Authorization: Bearer TOKEN'. "
        "In a browser, give it as the password, with any user name.",
    )
    response.headers["WWW-Authenticate"] = 'Basic realm="aspectstream", charset="UTF-8"'
    return response


def _check_host(request: web.Request, own_names: set[str]) -> None:
    name = _host_name(request.host)
    local_address = request.get_extra_info("sockname", (None,))[0]
    # In Kubernetes a full name often ends in a dot, which spares the search of other domains.
    if not (_is_loopback(name) or {name, name.removesuffix(".")} & own_names or name == local_address):
        raise RequestError(
            403,
            "foreign_host",
            f"This worker is not known as {request.host[:100]!a}. "
            "If that name is yours, add it to ASPECTSTREAM_ALLOWED_HOSTS.",
        )


def _check_same_origin(request: web.Request) -> None:
    """Browsers send Sec-Fetch-Site over HTTPS and to loopback, and Origin always. Programs send neither."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    if site is not None:
        foreign = site != "same-origin"
    else:
        foreign = origin is not None and origin.partition("://")[2].lower() != request.host.lower()
    if foreign:
        raise RequestError(403, "cross_site", "Another site sent this request. Use the dashboard itself.")
    # No page can send this type to another site without a preflight, which we never grant.
    if request.content_type != "application/json":
        raise RequestError(415, "not_json", "Send a JSON body with 'Content-Type: application/json'.")
