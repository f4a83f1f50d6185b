"""Everything that an agent may write. No other module of the server changes the store.

An agent names fields from the table below and never by their path, so it cannot reach a step's `run` or `check`, an
automatic trigger, `pinned`, `confidence` or `source`. With `agentWrites: inbox`, a write passes the same checks and
then waits in the inbox.
"""

from collections.abc import Mapping
from typing import Any

from orgmem import Hit, InvalidQueryError, Memory, Source
from orgmem.import_export.one_record import record_from_words
from orgmem.mcp_server.results import Summary, Weighed, Written
from orgmem.procedures.guide import Plan
from orgmem.records.text import title_of
from orgmem.text.lines import one_line

AGENT = "agent"

_ANY_KIND = {"tags": "tags", "paths": "paths", "related": "related", "status": "status"}
_FIELDS = {
    "episode": {
        "text": "event.description",
        "details": "body",
        "subtype": "episodeType",
        "rootCause": "learning.rootCause",
        "prevention": "learning.prevention",
        "outcome": "event.outcome",
    },
    "knowledge": {"text": "concept", "details": "definition", "subtype": "category"},
    "procedure": {
        "text": "name",
        "details": "body",
        "when": "trigger.condition",
        "steps": "steps",
        "rollback": "rollback.action",
    },
}
_DUPLICATES_SHOWN = 3


def remember(memory: Memory, kind: str, text: str, details: str | None, given: Mapping[str, Any]) -> Written:
    if not text.strip():
        raise InvalidQueryError("text: must not be empty. Give the lesson, or what happened, in one line.")
    fields = _fields(kind, {name: value for name, value in given.items() if value})
    words = f"{text.strip()}\n{details or ''}"
    if memory.inbox.takes_agent_writes:
        held = _held(memory, words, action="add", record=record_from_words(kind, words, fields))
        return Written(changed=False, **held)
    with memory.batch():
        id = memory.add_words(kind, words, fields | {"source": {"by": AGENT}})
        return _written(memory, id, changed=True)


def update(memory: Memory, id: str, given: Mapping[str, Any], superseded_by: str | None) -> Written:
    """Change a record. A value of None leaves its field alone, and an empty one clears it."""
    given = {name: value for name, value in given.items() if value is not None}
    if not given and not superseded_by:
        raise InvalidQueryError("Nothing to change. Give at least one field besides the id.")
    if given and superseded_by:
        raise InvalidQueryError("Give supersededBy alone, and put what is new into the record that it names.")
    with memory.batch():
        hit = memory.find(id)
        if _has_commands(hit):
            raise InvalidQueryError(
                f"{hit.id} holds commands, so only a person may change it, with `orgmem edit {hit.id}`. "
                "If it is wrong, say so with `feedback`."
            )
        changes = _fields(hit.kind, given)
        changes = {field: value for field, value in changes.items() if value != (_value_at(hit.data, field) or None)}
        if changes.get("status") == "active":
            changes["supersededBy"] = None
        if memory.inbox.takes_agent_writes and (changes or superseded_by):
            return _hold_update(memory, hit, changes, superseded_by)
        if superseded_by:
            memory.supersede(hit.id, superseded_by)
        changed = bool(changes or superseded_by)
        if changed:
            memory.update(hit.id, changes | {"source": _marked(hit.data.get("source"))})
        return _written(memory, hit.id, changed=changed)


def feedback(memory: Memory, id: str, *, helped: bool, reason: str, session: str) -> Weighed:
    """Record an agent's verdict on a record. It only adds files, so feedback on two branches cannot conflict."""
    with memory.batch():
        hit, episode = memory.find(id), ""
        if hit.kind == "episode":
            raise InvalidQueryError(
                f"{hit.id} is an episode. Episodes are facts and take no verdict; correct a wrong one with `update`."
            )
        _check_verdict(hit, reason, helped=helped)
        held = {}
        if memory.inbox.takes_agent_writes:
            verdict = "helped" if helped else "wrong"
            text = f"{hit.id} {'helped' if helped else 'proved wrong'}: {one_line(title_of(hit.data))}"
            held = _held(memory, text, action="feedback", id=hit.id, verdict=verdict, reason=reason, run=session)
        elif helped:
            _support(memory, hit, reason, session)
        else:
            episode = _contradict(memory, hit, reason)
        record = memory.find(hit.id).data
        return Weighed(id=hit.id, confidence=record["confidence"], disputed=record["disputed"], episode=episode, **held)


def _hold_update(memory: Memory, hit: Hit, changes: Mapping[str, Any], superseded_by: str | None) -> Written:
    if superseded_by:
        if memory.find(superseded_by).id == hit.id:
            raise InvalidQueryError(f"Both ids name {hit.id}; give two different records.")
        changes = {"status": "superseded", "supersededBy": superseded_by}
    text = f"Change {hit.id}: {one_line(title_of(hit.data))}"
    held = _held(memory, text, action="update", id=hit.id, changes=changes)
    return Written(id=hit.id, path=hit.path, changed=False, **held)


def _held(memory: Memory, text: str, **proposal: Any) -> dict[str, Any]:
    """Put a write into the inbox, and return the fields of a result that say so."""
    id = memory.inbox.propose(text, proposal).id
    notice = (
        f"This team reviews agents' writes, so this one waits in the inbox as {id} and the memory is unchanged. "
        "Do not repeat it; tell the user, who decides with `orgmem inbox review`."
    )
    return {"inbox": id, "notices": [notice]}


def _check_verdict(hit: Hit, reason: str, *, helped: bool) -> None:
    if not helped and not reason.strip():
        raise InvalidQueryError("reason: is required. Say what you saw that shows the record to be wrong.")
    # Support lifts a dispute and raises confidence, and those are what hold an automatic procedure back.
    if helped and _has_commands(hit) and hit.data["trigger"]["type"] == "automatic":
        raise InvalidQueryError(f"{hit.id} runs commands by itself, so only its runs or a person can vouch for it.")


def _support(memory: Memory, hit: Hit, reason: str, session: str) -> None:
    if all(entry.get("run") != session for entry in [*hit.data["evidence"], *hit.data["pendingEvidence"]]):
        note = {"note": one_line(reason, 1000)} if reason.strip() else {}
        memory.add_signal(hit.id, "supported", run=session, source={"by": AGENT}, **note)


def _contradict(memory: Memory, hit: Hit, reason: str) -> str:
    fields = {"related": [hit.id], "private": hit.data.get("private"), "source": {"by": AGENT}}
    episode = memory.add_words("episode", reason, fields)
    memory.add_signal(hit.id, "contradicted", episode=episode, source={"by": AGENT})
    return episode


def _fields(kind: str, given: Mapping[str, Any]) -> dict[str, Any]:
    known = _FIELDS[kind] | _ANY_KIND
    foreign = [name for name in given if name not in known]
    if foreign:
        raise InvalidQueryError(f"{', '.join(foreign)}: not for the kind {kind}, which has {', '.join(_FIELDS[kind])}.")
    return {known[name]: value or None for name, value in given.items()}


def _value_at(record: Mapping[str, Any], field: str) -> Any:
    parent, _, key = field.rpartition(".")
    return (record.get(parent, {}) if parent else record).get(key)


def _has_commands(hit: Hit) -> bool:
    return hit.kind == "procedure" and Plan.of(hit.data).has_commands


def _marked(source: Mapping[str, Any] | str | None) -> Source:
    """Return the changes with a mark of who made them.

    The first author stays. A model replaces the old source whole, where a mapping could add no new key to it.
    """
    known = {"by": source} if isinstance(source, str) else dict(source or {})
    return Source.model_validate(known if known.get("by") == AGENT else known | {"updatedBy": AGENT})


def _written(memory: Memory, id: str, *, changed: bool) -> Written:
    hit = memory.find(id)
    twins = memory.duplicates_of(id)[:_DUPLICATES_SHOWN] if hit.data["status"] == "active" else []
    advice = (
        [f"This nearly repeats {twins[0].id}. Unless it adds something, `update` it with supersededBy."]
        if twins
        else []
    )
    return Written(
        id=id, path=memory.path_of(id), changed=changed, duplicates=list(map(Summary.of, twins)), notices=advice
    )
