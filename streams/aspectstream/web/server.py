"""The worker's HTTP server: health checks, metrics, the dashboard's files and its API."""

import os
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from aspectmodels.core.errors import AspectError
from aspectstream.web.api import Api
from aspectstream.web.guards import add_security_headers, guard
from aspectstream.web.host import Host
from aspectstream.web.responses import MAX_BODY_BYTES, explain_errors

_STATIC = Path(__file__).with_name("static")
# Not from `mimetypes`, which believes the system: some name scripts text/plain, and browsers refuse those.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_SHUTDOWN_SECONDS = 0.5


@asynccontextmanager
async def serve(
    worker: Host, *, host: str, port: int, token: str | None, allowed_hosts: Iterable[str]
) -> AsyncIterator[None]:
    """Serve while the block runs. Requests still open when it ends are dropped."""
    checks = guard(host, token, allowed_hosts)
    api = Api(worker)
    app = web.Application(middlewares=[explain_errors, checks], client_max_size=MAX_BODY_BYTES)
    app.on_response_prepare.append(add_security_headers)
    app.add_routes([*_operations(worker), *_files(), *api.routes()])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=_SHUTDOWN_SECONDS)
    await runner.setup()
    async with api.running():
        try:
            await _listen(runner, host, port)
            yield
        finally:
            await runner.cleanup()


async def _listen(runner: web.AppRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise AspectError(
            f"The dashboard cannot listen on {host}, port {port} ({cause}). Choose another --port or --host."
        ) from None


def _operations(worker: Host) -> list[web.RouteDef]:
    def verdict(fault: str | None) -> web.Response:
        return web.Response(text=f"{fault or 'ok'}\n", status=503 if fault else 200)

    async def health(_: web.Request) -> web.Response:
        return verdict(worker.problem())

    async def readiness(_: web.Request) -> web.Response:
        return verdict(worker.not_ready())

    async def metrics(_: web.Request) -> web.Response:
        exposition = worker.metrics.exposition(ready=worker.not_ready() is None)
        return web.Response(body=exposition, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

    return [web.get("/healthz", health), web.get("/readyz", readiness), web.get("/metrics", metrics)]


def _files() -> list[web.RouteDef]:
    def send(path: Path) -> Handler:
        async def handler(_: web.Request) -> web.FileResponse:
            return web.FileResponse(path, headers={"Content-Type": f"{_TYPES[path.suffix]}; charset=utf-8"})

        return handler

    assets = [path for path in _STATIC.rglob("*") if path.suffix in _TYPES]
    routes = [web.get(f"/static/{path.relative_to(_STATIC).as_posix()}", send(path)) for path in assets]
    return [web.get("/", send(_STATIC / "index.html")), *routes]
