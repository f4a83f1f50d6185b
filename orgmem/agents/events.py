"""What a coding agent did, in terms that hold for any agent."""

from __future__ import annotations

from typing import Literal, NamedTuple


class SessionStarted(NamedTuple):
    source: str = ""
    """`resume` keeps the agent's context, `compact` has shortened it, and `clear` has emptied it."""


class AgentChanged(NamedTuple):
    """A subagent took over or handed back, in a client that does not say whose events are whose."""


class Prompted(NamedTuple):
    text: str


class Edit(NamedTuple):
    """`new` took the place of `old`: as the whole `file`, as a `part` of it, or in a notebook's `cell`."""

    old: str
    new: str
    scope: Literal["file", "part", "cell"]


class FileTouched(NamedTuple):
    """`file` is as the agent named it. A read has no `edits`."""

    file: str
    edits: tuple[Edit, ...] | None = None


class Patched(NamedTuple):
    files: tuple[FileTouched, ...]


class CommandEnded(NamedTuple):
    command: str
    failed: bool | None
    """None if the agent gives no exit code."""
    output: str = ""


Action = SessionStarted | AgentChanged | Prompted | FileTouched | Patched | CommandEnded


class AgentEvent(NamedTuple):
    action: Action | None
    """None if the event is only a chance to give what is held."""
    session: str
    subagent: str
    folders: tuple[str, ...]
    """Where the agent works now, then other places to look for its project."""
    delivery: Literal["now", "hold", "with held"] = "now"
    """Where an agent takes no context, the answer is held, and given with that of a later event."""
