"""The live page's HTTP server. It can move a robot, so it answers this machine's browser only."""

import asyncio
import re
import threading
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from aiohttp import web

from ..core.errors import InputError
from ..core.paths import share

_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_FILES = {"/": "index.html", "/page.js": "page.js", "/page.css": "page.css"}
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Refuse other host names, which DNS rebinding would use, and other origins."""
    host = request.headers.get("Host", "")
    foreign = request.headers.get("Origin", f"http://{host}") != f"http://{host}"
    site = request.headers.get("Sec-Fetch-Site", "none")
    foreign |= request.path != "/" and site not in ("none", "same-origin")
    if foreign or not _LOOPBACK.fullmatch(host):
        raise web.HTTPForbidden(text="this page answers only to itself, as localhost")
    if request.method == "POST" and request.content_type != "application/json":
        raise web.HTTPUnsupportedMediaType(text="send JSON")
    try:
        response = await handler(request)
    except (ValueError, RecursionError) as error:  # InputError, or a malformed request
        response = web.json_response({"error": str(error)}, status=400)
    response.headers.update(_HEADERS)
    return response


class Server:
    """Serves the page in a thread of its own. The browser asks for each frame, so none queue up."""

    def __init__(
        self,
        port: int,
        frame: Callable[[str, int], dict[str, Any]],
        actions: Mapping[str, Callable[[Any], None]],
    ) -> None:
        self._frame, self._actions = frame, actions
        app = web.Application(middlewares=[_guard])
        app.add_routes([web.get(path, self._get_file) for path in _FILES])
        app.add_routes([web.post(f"/{name}", self._act) for name in actions])
        app.add_routes([web.get("/frame", self._get_frame)])
        self._loop, self._runner = asyncio.new_event_loop(), web.AppRunner(app, access_log=None)
        self._loop.run_until_complete(self._runner.setup())
        try:
            self._loop.run_until_complete(web.TCPSite(self._runner, "127.0.0.1", port).start())
        except OSError as error:
            raise InputError(
                f"cannot serve the live page on port {port}, so set view_port: {error.strerror}"
            ) from None
        self.port = self._runner.addresses[0][1]
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    async def _get_file(self, request: web.Request) -> web.StreamResponse:
        return web.FileResponse(share() / "resource" / "view" / _FILES[request.path])

    async def _get_frame(self, request: web.Request) -> web.StreamResponse:
        stage = request.query.get("stage", "priority")
        selected = int(request.query.get("selected", -1))
        return web.json_response(await asyncio.to_thread(self._frame, stage, selected))

    async def _act(self, request: web.Request) -> web.StreamResponse:
        await asyncio.to_thread(self._actions[request.path[1:]], await request.json())
        return web.json_response({})

    def close(self) -> None:
        """Stop listening."""
        self._loop.call_soon_threadsafe(self._loop.stop)
