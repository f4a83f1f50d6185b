"""The limits of a session, and what its names, roles and labels may be."""

from orgmem.errors import InvalidQueryError
from orgmem.personal.arguments import checked_json, checked_text, stored_name

MAX_TEXT = MAX_STATE = 1_000_000
MAX_NAME, MAX_ROLE = 200, 40
_MAX_STATE_DEPTH = 100


def session_name(name: str) -> bytes:
    checked_text("session name", name, MAX_NAME)  # which refuses a blank one
    return stored_name("session name", name, MAX_NAME)


def checked_role(role: str) -> str:
    checked_text("role", role, MAX_ROLE)
    if not role.isprintable() or ":" in role:
        raise InvalidQueryError(f"role: must be a plain name such as user or assistant, not {role!r}.")
    return role.strip()


def checked_label(label: str) -> str:
    label = checked_text("label", label, MAX_NAME)
    if label.isdecimal():
        raise InvalidQueryError(f"label: {label} would be taken for a checkpoint's id. Add a letter, as in v{label}.")
    return label


def state_json(state: object) -> str:
    return checked_json("state", state, MAX_STATE, _MAX_STATE_DEPTH)
