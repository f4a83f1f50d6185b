"""Checking what callers give, before any transaction starts."""

import json
import re

from orgmem.errors import InvalidQueryError

MAX_TEXT = MAX_STATE = 1_000_000
MAX_NAME, MAX_ROLE = 200, 40
_SURROGATE = re.compile("[\ud800-\udfff]")


def stored_name(name: str) -> bytes:
    return _bounded("session name", name, MAX_NAME).encode(errors="surrogatepass")


def name_from(stored: bytes) -> str:
    return stored.decode(errors="surrogatepass")


def checked_text(what: str, text: str, limit: int = MAX_TEXT) -> str:
    return _SURROGATE.sub("\ufffd", _bounded(what, text, limit))


def checked_role(role: str) -> str:
    if not _bounded("role", role, MAX_ROLE).isprintable() or ":" in role:
        raise InvalidQueryError(f"role: must be a plain name such as user or assistant, not {role!r}.")
    return role.strip()


def checked_label(label: str) -> str:
    if (label := checked_text("label", label, MAX_NAME)).isdecimal():
        raise InvalidQueryError(f"label: {label} would be taken for a checkpoint's id. Add a letter, as in v{label}.")
    return label


def state_json(state: object) -> str:
    try:
        text = json.dumps(state, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidQueryError(f"state: cannot be kept as JSON: {error}.") from None
    _check_depth(state)
    return _bounded("state", text, MAX_STATE)


def check_count(what: str, count: int, least: int = 0) -> None:
    if not isinstance(count, int) or not least <= count <= 10**9:
        raise InvalidQueryError(f"{what}: must be a whole number from {least} to 1,000,000,000, not {count!r}.")


def _check_depth(state: object, limit: int = 100) -> None:
    """JSON that only just fits the stack now might not be readable later."""
    level = [state]
    for _ in range(limit + 1):
        nested = (value for value in level if isinstance(value, dict | list | tuple))
        if not (level := [item for value in nested for item in (value.values() if isinstance(value, dict) else value)]):
            return
    raise InvalidQueryError(f"state: is nested deeper than the limit of {limit} levels.")


def _bounded(what: str, text: str, limit: int) -> str:
    if not isinstance(text, str):
        raise InvalidQueryError(f"{what}: must be text, not {type(text).__name__}.")
    if len(text) > limit:
        raise InvalidQueryError(f"{what}: is longer than the limit of {limit:,} characters.")
    if not text.strip():
        raise InvalidQueryError(f"{what}: must not be empty.")
    return text
