"""An agent has turned a failure green. If a teammate could meet it too, it is recorded and its cause is asked for.

Nothing here reaches git: the episode is private until its cause is written, and the inbox is the user's own.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from orgmem.agents.events import Edit
from orgmem.agents.hooks.conversation import Conversation, NotedEdit
from orgmem.code_history.recognition import kind_of
from orgmem.config.events import InstinctSettings, load_settings
from orgmem.events.occurrence import Occurrence
from orgmem.events.plan import EventPlan
from orgmem.events.planning import Planner
from orgmem.events.types import ProjectEvent
from orgmem.git.repository import GitError, Repository
from orgmem.services import Services
from orgmem.store.layout import STORE
from orgmem.store.state import BRIEF_WAIT_SECONDS
from orgmem.text.lines import one_line
from orgmem.text.secrets.redaction import redact

HOOK = "orgmem hook"
_SEVERAL_EDITS = 2  # that the failure outlived, besides the one that ended it
_MAX_PATHS, _MAX_LINES, _MAX_ORIGIN = 20, 3, 3_000


def details_of(services: Services, plan: EventPlan) -> dict[str, Any]:
    """Return what must be remembered of a red run until it is green."""
    occurrence, failure = plan.occurrence, plan.report.failures[0]
    source = occurrence.source
    hints = [pointer.detail for pointer in failure.pointers if pointer.role == "like"]
    hints += [undo.reason for undo in plan.report.undoes]
    return {
        "command": occurrence.event.command,
        "headline": occurrence.headline,
        "excerpt": occurrence.excerpt,
        "fingerprint": occurrence.run.fingerprint,
        "state": f"{source.get('changes', '')} {source.get('untracked', '')}",
        "isCommitted": _is_in_committed_code(services, occurrence),
        "known": failure.episode,
        "episode": plan.fields_of(plan.episodes[0]) if plan.episodes else None,
        "likelyCause": next(filter(None, hints), ""),
    }


def changed_lines(edits: Sequence[Edit]) -> tuple[str, str]:
    """Return a few of the lines that edits took out, and of those that they put in, without secrets."""
    old = redact("\n".join(edit.old for edit in edits)[:100_000]).split("\n")
    new = redact("\n".join(edit.new for edit in edits)[:100_000]).split("\n")

    def only_in(own: list[str], other: list[str]) -> str:
        kept = {"", *map(str.strip, other)}
        return " ".join([one_line(line, 120) for line in own if line.strip() not in kept][:_MAX_LINES])

    return only_in(old, new), only_in(new, old)


def follow_up(
    services: Services, conversation: Conversation, session: str, failed: dict[str, Any], edits: Sequence[NotedEdit]
) -> str:
    """Keep a failure that was worth it, and return the line that asks for its cause. For any other, return nothing."""
    from orgmem.inbox.inbox import Inbox, digest_of_text, was_rejected

    was_mended_before = conversation.note_mended(failed["fingerprint"])
    edits_outlived = max(len(set(failed["states"])) - 1, sum(edit.time < failed["lastSeen"] for edit in edits))
    if not (failed["isCommitted"] or failed["known"] or was_mended_before or edits_outlived >= _SEVERAL_EDITS):
        return ""
    with services.state.reading(BRIEF_WAIT_SECONDS) as db:
        if was_rejected(db, failed["fingerprint"]):
            return ""
    episode = _record(services, failed)
    paths = list(dict.fromkeys(edit.path for edit in edits))[-_MAX_PATHS:]
    origin = {"by": HOOK, "session": session, "edited": "\n".join(paths), "episode": episode, "log": "indented"}
    origin |= {key: failed[key] for key in ("command", "fingerprint")}
    # The inbox redacts too, but would not know half a secret.
    origin = {key: redact(value)[:_MAX_ORIGIN] for key, value in origin.items()}
    note = redact(_note(failed, edits))
    with services.state.writing(BRIEF_WAIT_SECONDS):
        Inbox(services).add(note, origin=origin | {"textDigest": digest_of_text(note)})
    if not episode:
        return ""
    return (
        "Team memory (orgmem): that failure is gone. If a teammate could make the same mistake, record why it "
        f'happened, in one sentence: orgmem learn --id {episode} "the cause"'
    )


def _is_in_committed_code(services: Services, occurrence: Occurrence) -> bool:
    """Tell whether no change to the code was uncommitted, and no new file is named in the failure."""
    repository = Repository(services.store.project)
    try:
        changed = repository.changed_paths("HEAD", without=STORE) if occurrence.source.get("changes") else []
        untracked = repository.untracked() if occurrence.source.get("untracked") else []
    except GitError:
        return False
    said = f"{occurrence.event.command}\n{occurrence.excerpt}"
    named = [path for path in untracked if PurePosixPath(path).stem in said and "__pycache__" not in path]
    return bool(occurrence.source.get("commit")) and all(kind_of(path) == "other" for path in [*changed, *named])


def _record(services: Services, failed: dict[str, Any]) -> str:
    """Write the failure's private episode unless it has one, note its fix, and return its id."""
    settings = load_settings(services.store.project)
    if not (settings.enabled and settings.auto_record and (failed["known"] or failed["episode"])):
        return ""
    id = failed["known"]
    if not id:
        editor = services.with_private().editor
        with editor.session(automatic=True):
            id = editor.add(editor.parse(failed["episode"] | {"private": True}).record)
    services = services.with_private()
    green = Occurrence(
        ProjectEvent("success", command=failed["command"], automatic=True), services.store.project, services.reporter
    )
    planner = Planner(services, green, InstinctSettings(update_confidence=False), private=True, in_hook=True)
    plan = services.cache.read(lambda catalog: planner.plan(planner.history_in(catalog)), quiet=True)
    plan.signals = [signal for signal in plan.signals if signal.private]
    plan.episodes = []
    plan.apply(services)
    return str(id)


def _note(failed: dict[str, Any], edits: Sequence[NotedEdit]) -> str:
    """Return the inbox item's text. The log is indented, so that what a person adds can be told from it."""
    lines = [failed["headline"], ""]
    last = next((edit for edit in reversed(edits) if edit.old or edit.new), None)
    cause = failed["likelyCause"]
    if last and not cause:
        cause = f"{last.path} had `{last.old}`." if last.old else f"{last.path} lacked `{last.new}`."
    if cause:
        lines.append(f"Likely cause: {one_line(cause, 400)}")
    if last:
        lines.append(f"Fix: {last.path} now has `{last.new}`." if last.new else f"Fix: `{last.old}` was taken out.")
    log = [f"    {line}" for line in failed["excerpt"].split("\n")]
    return "\n".join([*lines, "", *log]).replace("\n\n\n", "\n\n", 1)
