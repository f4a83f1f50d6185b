"""What each event is answered with. Most get silence, and each imports only what it needs."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING

from orgmem.agents.events import AgentEvent, CommandEnded, Edit, FileTouched, Patched, Prompted, SessionStarted
from orgmem.agents.hooks.conversation import Conversation, digest_of
from orgmem.agents.hooks.files import about_file, as_diff, path_in_project, teaches
from orgmem.agents.hooks.message import Reminder, about_commit, compose, keys_of
from orgmem.catalog.catalog import Catalog
from orgmem.services import Services
from orgmem.store.layout import home_of

if TYPE_CHECKING:
    from orgmem.code_history.fixes import Fixes
    from orgmem.code_history.results import Undo

_MAX_FOR_PROMPT = 3
_MAX_EDITS = 20
_MAX_UNDOES, _MAX_CHARACTERS = 2, 10_000
_MAX_PATCHED = 10


def answer(services: Services, event: AgentEvent) -> str:
    """Return the text to give the agent, or nothing."""
    with closing(_conversation_of(services, event)) as conversation:
        try:
            return _Answerer(services, event, conversation).answer()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
            conversation.discard_all()  # at worst, something is said twice
            return _Answerer(services, event, conversation).answer()


def _conversation_of(services: Services, event: AgentEvent) -> Conversation:
    """Return the conversation that an event belongs to. Where nothing can be remembered, the digest still comes.

    Other events would repeat themselves, so they fail.
    """
    conversation = Conversation(services.cache.root, event.session, event.subagent)
    if isinstance(event.action, SessionStarted) and not conversation.can_be_kept():
        return Conversation(services.cache.root, "", "")
    return conversation


class _Answerer:
    def __init__(self, services: Services, event: AgentEvent, conversation: Conversation) -> None:
        self._services, self._event, self._conversation = services, event, conversation

    def answer(self) -> str:
        text = self._about_action()
        if self._event.delivery == "with held":
            return self._joined([*self._conversation.take_held(_MAX_CHARACTERS - len(text)), text])
        if self._event.delivery == "hold" and text:
            self._conversation.hold(text)
            return ""
        return text

    def _about_action(self) -> str:
        action = self._event.action
        match action:
            case SessionStarted(source):
                return self._session_start(source)
            case Prompted(text) if text.strip():
                return self._prompt(text)
            case FileTouched():
                return self._file(action)
            case Patched(files):
                return self._joined([self._file(touched) for touched in files[:_MAX_PATCHED]])
            case CommandEnded(command, failed, output) if _is_foreign(command.strip()):
                return self._command(command.strip(), output, failed=failed)
        return ""

    def _command(self, command: str, output: str, *, failed: bool | None) -> str:
        from orgmem.agents.hooks.commands import outcome_of, without_filters

        outcome = "failed" if failed else outcome_of(command, output, has_code=failed is not None)
        if outcome == "failed":
            return self._failure(without_filters(command), output)
        if outcome == "passed":
            self._success(without_filters(command))
        return ""

    def _session_start(self, source: str) -> str:
        conversation = self._conversation
        with conversation.locked():
            if source == "compact":
                conversation.forget_told()
            elif source == "clear":
                conversation.forget_session()
            conversation.prune()
        # A resumed session has had its digest, and must not get the next page of it.
        resumed = source == "resume" and bool(conversation.told())

        def digest(catalog: Catalog) -> list[Reminder]:
            pinned = sorted(catalog.records.flagged("pinned"), key=lambda record: -record["confidence"])
            # Those with paths come last, since they are also given when one of their files is touched.
            return list(map(Reminder, [*pinned, *([] if resumed else catalog.records.constraints())]))

        return self._say("pinned records and constraints", self._read(digest))

    def _prompt(self, prompt: str) -> str:
        from orgmem.advice.by_prompt import records_for

        found = self._read(lambda catalog: map(Reminder, records_for(self._services, catalog, prompt, _MAX_FOR_PROMPT)))
        return self._joined([*self._about_reverts(prompt), self._say("records that may apply to this prompt", found)])

    def _about_reverts(self, prompt: str) -> list[str]:
        """Tell of the reverts of what a prompt asks for."""
        if len(prompt.split()) < 2 and prompt.isascii():
            return []
        reverts = self._history.reverts_repeated_by(prompt)
        fresh = [revert for revert in reverts if self._is_news(f"commit {revert.commit}")]
        words = "something like this was tried before, and reverted by"
        return [about_commit(f"{words} {revert.commit[:7]}", revert.subject, revert.reason) for revert in fresh]

    @cached_property
    def _history(self) -> Fixes:
        from orgmem.code_history.reading import IN_A_HOOK

        return self._services.history(IN_A_HOOK)

    def _file(self, touched: FileTouched) -> str:
        project = self._services.store.project
        path = path_in_project(project, self._event.folders[0], touched.file)
        if not path:
            return ""
        if touched.edits is not None:
            self._conversation.note_edit(path)
        found = self._read(lambda catalog: about_file(catalog, project, path, touched.edits or ()))
        commits = self._about_edits(path, touched.edits) if touched.edits else []
        return self._joined([*commits, self._say("records about this file", found)])

    def _about_edits(self, path: str, edits: Sequence[Edit]) -> list[str]:
        """Tell of the fixes that an edit undoes, and of the earlier fixes of its lines."""
        undoes, earlier_fixes = self._history.of_change({path: as_diff(self._services.store.project, path, edits)})
        texts = self._about_undoes(undoes, "this edit")
        for fix in earlier_fixes:
            if self._is_news(f"commit {fix.commit}"):
                kind = "revert" if fix.revert else "fix"
                words = f"an earlier {kind} here, at line {fix.line}, is {fix.commit[:7]}"
                texts.append(about_commit(words, fix.subject, fix.reason))
        return texts

    def _about_undoes(self, undoes: Sequence[Undo], actor: str) -> list[str]:
        fresh = [undo for undo in undoes[:_MAX_UNDOES] if self._is_news(f"undone {undo.commit}")]
        return [about_commit(f"{actor} {item.action}", item.subject, item.reason, item.lesson) for item in fresh]

    def _is_news(self, key: str) -> bool:
        with self._conversation.locked():
            if key in self._conversation.told():
                return False
            self._conversation.tell([key])
        return True

    def _joined(self, texts: Sequence[str]) -> str:
        """Join the parts of an answer.

        What is undone comes first, and may take the message past its budget, but never past the agent's limit.
        """
        return "\n".join(filter(None, texts))[:_MAX_CHARACTERS]

    def _failure(self, command: str, output: str) -> str:
        """Plan the red run as `capture` would, and tell what the plan found. It is not applied."""
        from orgmem.agents.hooks.failures import about_failure, read_failure
        from orgmem.config.events import InstinctSettings
        from orgmem.events.occurrence import Occurrence
        from orgmem.events.planning import Planner

        services = self._services
        occurrence = Occurrence(read_failure(command, output), services.store.project, services.reporter)
        planner = Planner(services, occurrence, InstinctSettings(auto_record=False), private=True, in_hook=True)

        def reminders(catalog: Catalog) -> list[Reminder]:
            history = planner.history_in(catalog)
            return about_failure(history, planner.plan(history))

        found = self._read(reminders)
        undoes = planner.past_fixes.undoes
        commits = self._about_undoes(undoes, "the present change")
        fix = planner.past_fixes.adding([failure.test for failure in occurrence.run.failures if failure.test])
        if fix and all(undo.commit != fix.commit for undo in undoes) and self._is_news(f"added {fix.commit}"):
            commits.append(about_commit(f"a failing test came with {fix.commit[:7]}", fix.subject, fix.reason))
        # What the memory has just explained must not come back to it as a new lesson.
        if occurrence.headline and not any(teaches(reminder.record) for reminder in found):
            details = {
                "command": occurrence.event.command,
                "headline": occurrence.headline,
                "excerpt": occurrence.excerpt,
                "fingerprint": occurrence.run.fingerprint,
            }
            self._conversation.note_failure(self._key_of(command), details)
        return self._joined([*commits, self._say("records about this failure", found)])

    def _success(self, command: str) -> None:
        taken = self._conversation.take_failure(self._key_of(command))
        if not taken:
            return
        failed, edited = taken
        if not self._is_news(f"offered {failed['fingerprint']}"):
            return
        from orgmem.agents.hooks.candidates import offer_candidate

        origin = {"by": "orgmem hook", "session": self._event.session, "edited": "\n".join(edited[-_MAX_EDITS:])}
        origin |= {key: failed[key] for key in ("command", "fingerprint")}
        offer_candidate(self._services, f"{failed['headline']}\n\n{failed['excerpt']}", origin)

    def _key_of(self, command: str) -> str:
        words = [word for word in command.split() if word != "2>&1"]
        return digest_of(" ".join([str(self._services.store.project), *words]))

    def _read(self, find: Callable[[Catalog], Iterable[Reminder]]) -> list[Reminder]:
        """Return each record once, where it first comes, with the path of its file."""

        def located(catalog: Catalog) -> list[Reminder]:
            first: dict[str, Reminder] = {}
            for reminder in find(catalog):
                first.setdefault(reminder.record["id"], reminder)
            # One that only the default branch has would lie at its usual place.
            paths = {id: entry.path for id in first if (entry := catalog.entry(id))}
            return [one._replace(file=paths.get(id) or home_of(one.record)) for id, one in first.items()]

        return self._services.cache.read(located, quiet=True)

    def _say(self, heading: str, reminders: list[Reminder]) -> str:
        if not reminders:
            return ""
        with self._conversation.locked():
            told = self._conversation.told()
            fresh = [reminder for reminder in reminders if not told.issuperset(keys_of(reminder))]
            if not fresh:
                return ""
            # Only now, since settings need a YAML parser.
            fresh = [reminder._replace(record=self._services.present(reminder.record)) for reminder in fresh]
            message = compose(heading, fresh, told, self._services.config.read().hook_budget)
            self._conversation.tell(message.keys)
        return message.text


def _is_foreign(command: str) -> bool:
    """Tell whether a command is not orgmem's own. orgmem's own output quotes records, and `capture` has already told of
    the failure.
    """
    return bool(command) and not command.startswith("orgmem ")
