"""What every request passes before a route sees it: Host, Origin, the token and the size of its body."""

import asyncio
from collections.abc import Mapping

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from orgmem.web import notices
from orgmem.web.access import Caller, Hosts, caller_for, host_name
from orgmem.web.replies import RefusedError, refusal

MAX_BODY_BYTES = 10_000_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Gate:
    def __init__(self, app: ASGIApp, callers: Mapping[str, Caller], hosts: Hosts) -> None:
        self._app, self._callers, self._hosts = app, callers, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers, is_api = Headers(scope=scope), f"{scope['path']}/".startswith("/api/")
        is_answered, told = False, list[str]()

        async def send_with_headers(message: Message) -> None:
            nonlocal is_answered
            if message["type"] == "http.response.start":
                is_answered = True
                caching = {"Cache-Control": "no-store" if is_api else "no-cache"}
                MutableHeaders(scope=message).update(_HEADERS | caching | notices.as_headers(told))
            await send(message)

        try:
            self._check_site(headers)
            if is_api:
                scope.setdefault("state", {})["caller"] = self._caller(headers)
                receive = _replaying(await _body(Request(scope, receive)), receive)
            with notices.kept_in(told):
                await self._app(scope, receive, send_with_headers)
        except RefusedError as error:
            await refusal(error)(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        except asyncio.CancelledError:  # a second Ctrl-C; uvicorn would print a traceback for each request
            if not is_answered:
                stopped = RefusedError(503, "The server was stopped. A change may or may not have been made.")
                await refusal(stopped)(scope, receive, send_with_headers)

    def _check_site(self, headers: Headers) -> None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._hosts.allows_host(host):
            way_out = f"To allow it, start the server with --allow-host {host_name(host) or 'NAME'}."
            raise RefusedError(403, f"is not a name of this server. {way_out}", "Host")
        if origin is not None and not self._hosts.allows_origin(origin, host):
            raise RefusedError(403, "is another site. Behind a proxy, give its name with --allow-host.", "Origin")

    def _caller(self, headers: Headers) -> Caller:
        caller = caller_for(headers.get("authorization", ""), self._callers)
        if caller:
            return caller
        message = "needs `Bearer TOKEN`, with ORGMEM_TOKEN or the token in the link that `orgmem serve` printed."
        raise RefusedError(401, message, "Authorization", {"WWW-Authenticate": "Bearer"})


async def _body(request: Request) -> bytes:
    too_large = RefusedError(413, f"is larger than the limit of {MAX_BODY_BYTES // 1_000_000} MB.", "body")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    return bytes(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
