"""Running the application: its socket, its tokens, and a clean stop."""

import errno
import ipaddress
import os
import re
import secrets
import socket
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

import uvicorn

from orgmem import InvalidQueryError, Memory, OrgmemError
from orgmem.web.access import Caller, Hosts, host_name
from orgmem.web.app import create_app
from orgmem.web.embedder import Embedder

_SECONDS_TO_FINISH = 10
_SHORTEST_SAFE_TOKEN = 16
_SWITCH_SECONDS = 0.0005  # the model waits for the interpreter's lock hundreds of times in each question
_LONGEST_HEAD = 2_000_000  # so that an overlong parameter reaches a route, whose refusal names it


class Listening(NamedTuple):
    """`link` opens the page, and holds the generated token if there is one."""

    link: str
    warnings: list[str]


def serve(
    team: Memory,
    own: Memory | None,
    *,
    host: str,
    port: int,
    allowed_hosts: Iterable[str],
    on_listening: Callable[[Listening], None],
) -> None:
    """Serve until interrupted. `own` also has the private records, and only the generated token reaches it."""
    shared_token, read_token = _token("ORGMEM_TOKEN"), _token("ORGMEM_READ_TOKEN")
    if shared_token and shared_token == read_token:
        raise InvalidQueryError("ORGMEM_READ_TOKEN must differ from ORGMEM_TOKEN.")
    generated_token = secrets.token_urlsafe(24) if own or not shared_token else ""
    member = Caller(team, _twin(team), embedder=Embedder(team))
    callers: dict[str, Caller] = {}  # by token
    if shared_token:
        callers[shared_token] = member
    if read_token:
        callers[read_token] = member._replace(writer=None)
    if own:
        callers[generated_token] = Caller(own, _twin(own), private=True, embedder=Embedder(own))
    elif generated_token:
        callers[generated_token] = member
    names = [_allowed_name(name) for name in allowed_hosts]
    with _listen(host, port) as listener:
        address, port = ipaddress.ip_address(listener.getsockname()[0]), listener.getsockname()[1]
        hosts = Hosts(names, own_name=host.lower(), any_address=not address.is_loopback)
        config = uvicorn.Config(
            create_app(callers, hosts),
            log_level="error",
            access_log=False,  # addresses hold people's questions
            server_header=False,
            proxy_headers=False,
            http="h11",
            h11_max_incomplete_event_size=_LONGEST_HEAD,
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        sys.setswitchinterval(_SWITCH_SECONDS)
        threading.Thread(target=_warm, args=([team, own] if own else [team],), daemon=True).start()
        with suppress(KeyboardInterrupt):
            link = _url(address, port) + (f"#token={generated_token}" if generated_token else "")
            on_listening(Listening(link, _warnings(address.is_loopback, callers)))
            uvicorn.Server(config).run([listener])


def _twin(memory: Memory) -> Memory:
    return Memory(memory._team.twin())


def _token(variable: str) -> str:
    token = os.environ.get(variable, "").strip()
    if not re.fullmatch("[!-~]*", token):
        raise InvalidQueryError(f"{variable} must be ASCII without spaces, since it travels in a header.")
    return token


def _allowed_name(given: str) -> str:
    name = host_name(given)
    if name:
        return name
    raise InvalidQueryError(f"--allow-host takes a name such as memory.example.com, not {given!r}.")


def _listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda one: one[0] != socket.AF_INET)
        listener = socket.create_server(address, family=family, backlog=1024)
    except (socket.gaierror, UnicodeError):
        raise OrgmemError(f"--host {host!r} is not a known name or address.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise OrgmemError(f"Port {port} is in use. Choose another with --port; 0 takes any free one.") from None
        raise OrgmemError(f"Cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}.") from None
    # Connections inherit this. Without it, a reply's body waits 40 ms for the client to acknowledge its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(address: ipaddress.IPv4Address | ipaddress.IPv6Address, port: int) -> str:
    if address.version == 4:
        return f"http://{'127.0.0.1' if address.is_unspecified else address}:{port}/"
    return f"http://[{'::1' if address.is_unspecified else address}]:{port}/"


def _warnings(is_loopback: bool, tokens: Iterable[str]) -> list[str]:
    if is_loopback:
        return []
    warnings = ["Other machines can reach this server, and tokens travel unencrypted. Put it behind an HTTPS proxy."]
    if any(len(token) < _SHORTEST_SAFE_TOKEN for token in tokens):
        warnings.append(f"A token of fewer than {_SHORTEST_SAFE_TOKEN} characters can be guessed.")
    return warnings


def _warm(memories: Iterable[Memory]) -> None:
    """Load the model and the indexes before the first question. A failure will show again in its answer."""
    for memory in memories:
        with suppress(OrgmemError):
            memory.query(context="warm", limit=1)
