"""The live page's HTTP server. It can move a robot, so it answers this machine's browser only."""

import asyncio
import math
import re
import threading
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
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
_LATE_S = 3.0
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
        ports: Sequence[int],
        questions: Mapping[str, Callable[[Mapping[str, str]], Any]],
        commands: Mapping[str, Callable[[Any], Awaitable[Any]]],
    ) -> None:
        self._questions, self._commands, self._paused_s = questions, commands, -math.inf
        folder = share() / "resource" / "view"
        self._files = {"/": folder / "index.html"} | {f"/{f.name}": f for f in folder.iterdir()}
        app = web.Application(middlewares=[_guard])
        app.add_routes([web.get(path, self._get_file) for path in self._files])
        app.add_routes([web.post(f"/{name}", self._command) for name in commands])
        app.add_routes([web.get(f"/{name}", self._question) for name in questions])
        self._loop, self._runner = asyncio.new_event_loop(), web.AppRunner(app, access_log=None)
        self._loop.run_until_complete(self._runner.setup())
        self.port = self._loop.run_until_complete(self._listen(ports))
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    async def _listen(self, ports: Sequence[int]) -> int:
        """Take the first of the ports that is free."""
        for port in ports:
            try:
                await web.TCPSite(self._runner, "127.0.0.1", port).start()
                return int(self._runner.addresses[0][1])
            except OSError as error:
                cause = error.strerror
        raise InputError(f"cannot serve the live page on port {port}, so set view_port: {cause}")

    async def _get_file(self, request: web.Request) -> web.StreamResponse:
        return web.FileResponse(self._files[request.path])

    async def _question(self, request: web.Request) -> web.StreamResponse:
        clock = {"Robot-Clock": str(time.monotonic())}
        answer = await asyncio.to_thread(self._questions[request.path[1:]], request.query)
        return web.json_response(answer, headers=clock)

    async def _command(self, request: web.Request) -> web.StreamResponse:
        """Carry out a command, unless the link held it up. A pause counts however late it is.

        The page sends back the `Robot-Clock` of the last frame that it had.
        """
        name, body = request.path[1:], await request.json()
        now_s = time.monotonic()
        seen_s = float(request.headers.get("Robot-Clock", now_s))
        if name == "enable" and body is not True:
            self._paused_s = now_s
        elif not now_s - seen_s < _LATE_S:
            raise InputError("the request came too late, and was dropped")
        elif name == "enable" and seen_s < self._paused_s:
            raise InputError("the head has been paused again since")
        return web.json_response(await self._commands[name](body) or {})

    def close(self) -> None:
        """Stop listening."""
        self._loop.call_soon_threadsafe(self._loop.stop)
