"""Checking what callers give, before any transaction starts. Each refusal reads `argument: what is wrong`."""

import json

from orgmem.errors import InvalidQueryError, require_text
from orgmem.text.lines import storable

_MAX_COUNT = 1_000_000_000


def checked_text(what: str, text: str, longest: int) -> str:
    _check_length(what, text, longest)
    if not text.strip():
        raise InvalidQueryError(f"{what}: must not be empty.")
    return storable(text, escape=True)


def stored_name(what: str, name: str, longest: int) -> bytes:
    """Return a name as bytes, so that any two strings stay two names."""
    _check_length(what, name, longest)
    return name.encode(errors="surrogatepass")


def name_from(stored: bytes) -> str:
    return stored.decode(errors="surrogatepass")


def check_count(what: str, count: int, least: int = 0) -> None:
    if type(count) is not int or not least <= count <= _MAX_COUNT:
        raise InvalidQueryError(f"{what}: must be a whole number from {least} to {_MAX_COUNT:,}, not {count!r:.40}.")


def check_share(what: str, share: float) -> None:
    if not isinstance(share, int | float) or not 0 <= share <= 1:
        raise InvalidQueryError(f"{what}: must be a number from 0 to 1, not {share!r:.40}.")


def checked_json(what: str, value: object, most_bytes: int, deepest: int) -> str:
    """Return a value as JSON. Depth is limited because JSON that only just fits the stack now might not be readable
    later.
    """
    too_deep = InvalidQueryError(f"{what}: is nested deeper than the limit of {deepest} levels.")
    try:
        text = storable(json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")), escape=True)
    except (TypeError, ValueError) as error:
        raise InvalidQueryError(f"{what}: cannot be kept as JSON: {error}.") from None
    except RecursionError:
        raise too_deep from None
    if len(text.encode()) > most_bytes:
        raise InvalidQueryError(f"{what}: is larger than the limit of {most_bytes:,} bytes.")
    level = [value]
    for _ in range(deepest + 1):
        nested = (item for item in level if isinstance(item, dict | list | tuple))
        level = [inner for item in nested for inner in (item.values() if isinstance(item, dict) else item)]
    if level:
        raise too_deep
    return text


def _check_length(what: str, text: str, longest: int) -> None:
    require_text(what, text)
    if len(text) > longest:
        raise InvalidQueryError(f"{what}: is longer than the limit of {longest:,} characters.")
    if not text:
        raise InvalidQueryError(f"{what}: must not be empty.")
