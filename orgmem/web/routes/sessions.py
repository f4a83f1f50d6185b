"""Conversations. They are the host's own raw text, so even reading them takes a token that can write."""

from typing import Annotated

from fastapi import APIRouter, Body, Path, Query

from orgmem.personal.sessions.arguments import MAX_NAME
from orgmem.web import bodies, results
from orgmem.web.parameters import MAX_QUESTION, Writer, failures
from orgmem.web.replies import Reply

router = APIRouter(prefix="/sessions", tags=["Sessions"], responses=failures(404))

Name = Annotated[str, Path(min_length=1, max_length=MAX_NAME, description="The session's name.")]


@router.get("", response_model=results.Sessions)
def list_sessions(
    memory: Writer,
    q: Annotated[str, Query(max_length=MAX_QUESTION, description="Words to find in turns.")] = "",
    session: Annotated[str, Query(max_length=MAX_NAME, description="Search only this session.")] = "",
    limit: Annotated[int, Query(ge=0, le=bodies.MAX_RESULTS, description="The most turns.")] = 10,
) -> Reply:
    """The sessions, most recently used first, and the turns that match `q`."""
    turns = memory.sessions.search(q, session=session or None, limit=limit) if q.strip() else []
    sessions = [item.to_dict() for item in memory.sessions.list()]
    return Reply({"sessions": sessions, "turns": [turn.to_dict() for turn in turns]})


@router.get("/{name:path}", response_model=results.Conversation)
def get_session(memory: Writer, name: Name, all_turns: Annotated[bool, Query(alias="allTurns")] = False) -> Reply:
    """The summary, the turns since, the state and the checkpoints."""
    return Reply(memory.sessions.get(name, all_turns=all_turns).to_dict())


@router.delete("/{name:path}", response_model=results.Cleared)
def clear_session(memory: Writer, name: Name) -> Reply:
    """Delete a session with its turns and checkpoints."""
    memory.sessions.clear(name)
    return Reply({"cleared": [name]})


@router.post("/{name:path}/turns", status_code=201, response_model=results.Turn)
def append_turn(memory: Writer, name: Name, turn: bodies.NewTurn) -> Reply:
    """Add a turn, starting the session if need be."""
    return Reply(memory.sessions.append(name, turn.text, role=turn.role).to_dict(), 201)


@router.post("/{name:path}/checkpoints", status_code=201, response_model=results.Checkpoint)
def save_checkpoint(
    memory: Writer, name: Name, body: Annotated[bodies.NewCheckpoint, Body(default_factory=bodies.NewCheckpoint)]
) -> Reply:
    """Save the session as it is."""
    return Reply(memory.sessions.checkpoint(name, body.label, state=body.state).to_dict(), 201)


@router.post("/{name:path}/rollback", response_model=results.RolledBack)
def roll_back_session(
    memory: Writer, name: Name, body: Annotated[bodies.RollbackTarget, Body(default_factory=bodies.RollbackTarget)]
) -> Reply:
    """Restore a checkpoint. The present is saved first, as `undo`."""
    return Reply(memory.sessions.rollback(name, body.checkpoint).to_dict())
