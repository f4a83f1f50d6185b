"""Who may ask: the tokens, and the names that the server answers to."""

import hmac
import ipaddress
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from orgmem import Memory
from orgmem.web.embedder import Embedder

_AUTHORITY = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[a-z0-9_.-]+))(?::[0-9]{1,5})?")


class Caller(NamedTuple):
    """What a token grants. Only the `memory` of a `private` caller can see private records.

    Changes go through `writer`, a twin of `memory`, so that no reader waits for the disk or for the store's lock.
    """

    memory: Memory
    writer: Memory | None
    private: bool = False
    embedder: Embedder | None = None

    @property
    def can_write(self) -> bool:
        return self.writer is not None


def caller_for(authorization: str, callers: Mapping[str, Caller]) -> Caller | None:
    scheme, _, given = authorization.partition(" ")
    matches = [one for token, one in callers.items() if hmac.compare_digest(token.encode(), given.strip().encode())]
    return matches[0] if matches and scheme.lower() == "bearer" else None


def host_name(authority: str) -> str:
    """Return the name or address in `host` or `host:port`; empty if it is neither."""
    match = _AUTHORITY.fullmatch(authority.lower())
    return (match["address"] or match["name"].removesuffix(".")) if match else ""


class Hosts:
    """Another site's page can point its own name at this machine, so only known names are answered."""

    def __init__(self, names: Iterable[str], *, own_name: str, any_address: bool) -> None:
        self._names, self._own_name, self._any_address = set(names), own_name, any_address

    def allows_host(self, host: str) -> bool:
        name = host_name(host)
        try:
            known = ipaddress.ip_address(name).is_loopback or self._any_address
        except ValueError:
            known = name in ("localhost", self._own_name)
        return known or name in self._names

    def allows_origin(self, origin: str, host: str) -> bool:
        """Tell whether a request comes from the server's own page, or that page behind a proxy that rewrites `Host`."""
        scheme, _, authority = origin.lower().partition("://")
        return scheme in ("http", "https") and (authority == host.lower() or host_name(authority) in self._names)
