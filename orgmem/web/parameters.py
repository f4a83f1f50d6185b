"""What several routes take: the caller, an id, and the version that an edit is based on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from fastapi import Depends, Header, Path, Request

from orgmem import ConflictError, Memory
from orgmem.errors import did_you_mean
from orgmem.web.access import Caller
from orgmem.web.replies import RefusedError
from orgmem.web.results import Failure

# Percent-encoded, a character takes up to 12 bytes, and few proxies pass a longer address.
MAX_QUESTION = 5_000
_IF_MATCH = "The ETag that the edit is based on. Required for a record."
_MEANINGS = {
    400: "The body cannot be parsed.",
    401: "The token is missing or wrong.",
    403: "The token is read-only, or Host or Origin is not this server's.",
    404: "There is no such thing.",
    409: "The id is taken, a prefix fits several ids, or what a proposal would change has changed.",
    412: "It has changed since the version in If-Match. Read it again and repeat the change.",
    413: "The body is too large.",
    422: "A value is invalid; `problems` names the field. Nothing was written.",
    428: "If-Match is missing.",
    503: "The store is locked or cannot be written.",
}


def failures(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Failure, "description": _MEANINGS[status]} for status in statuses}


WITH_ETAG: dict[int | str, dict[str, Any]] = {
    200: {"headers": {"ETag": {"description": "The version, for If-Match.", "schema": {"type": "string"}}}}
}


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


Who = Annotated[Caller, Depends(_caller)]


async def refuse_unknown_parameters(request: Request) -> None:
    """Refuse a request with an unknown parameter.

    FastAPI would drop a mistyped filter without a word, and the reply would pass for a filtered one.
    """
    known = [parameter.alias for parameter in request.scope["route"].dependant.query_params]
    unknown = [name[:60] for name in request.query_params if name not in known]
    if unknown:
        takes = f"It takes {', '.join(known) or 'none'}."
        raise RefusedError(
            422, f"is not a parameter of this route{did_you_mean(unknown[0], known)}. {takes}", unknown[0]
        )


async def _reader(caller: Who) -> Memory:
    return caller.memory


async def writer(caller: Who) -> Memory:
    require_full_token(caller)
    assert caller.writer
    return caller.writer


def require_full_token(caller: Caller) -> None:
    if not caller.can_write:
        raise RefusedError(403, "This token is read-only: it changes nothing, and sees neither inbox nor sessions.")


async def _optional_version(
    if_match: Annotated[str | None, Header(alias="If-Match", description=_IF_MATCH)] = None,
) -> str | None:
    # A proxy that compresses marks the tag as weak, though the version in it is exact.
    return (if_match or "").strip().removeprefix("W/").strip('"') or None


OptionalVersion = Annotated[str | None, Depends(_optional_version)]


async def _version(version: OptionalVersion) -> str:
    if version is None or version == "*":
        way_out = "GET the record, and send the value of that reply's ETag header as the header If-Match."
        raise RefusedError(428, f"must name a version, so that no edit is overwritten. {way_out}", "If-Match")
    return version


@contextmanager
def refusing_outdated() -> Iterator[None]:
    try:
        yield
    except ConflictError as error:
        raise RefusedError(412, str(error)) from error


Reader = Annotated[Memory, Depends(_reader)]
Writer = Annotated[Memory, Depends(writer)]
Version = Annotated[str, Depends(_version)]
Id = Annotated[str, Path(max_length=300, description="An id, or the start of one.")]
