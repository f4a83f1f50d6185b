"""What each event is answered with. Most get silence, and each imports only what it needs."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING

from orgmem.agents.events import (
    AgentChanged,
    AgentEvent,
    CommandEnded,
    Edit,
    FileTouched,
    Patched,
    Prompted,
    SessionStarted,
)
from orgmem.agents.hooks.conversation import Conversation, digest_of
from orgmem.agents.hooks.message import Reminder, about_commit, compose, keys_of
from orgmem.catalog.catalog import Catalog
from orgmem.code_history.patience import AT_SESSION_START
from orgmem.services import Services
from orgmem.store.layout import home_of

if TYPE_CHECKING:
    from orgmem.code_history.fixes import Fixes
    from orgmem.code_history.results import Fix, Undo
    from orgmem.events.plan import EventPlan
    from orgmem.personal.worth import Worth

_MAX_FOR_PROMPT = 3
_MAX_UNDOES, _MAX_CHARACTERS = 2, 10_000
_MAX_PATCHED = 10
_MAX_PRESENTED = 60  # more than any budget has room for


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
        self._services = services
        self._event = event
        self._conversation = conversation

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
            case AgentChanged():
                with self._conversation.locked():
                    self._conversation.forget_told()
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
        return self._success(without_filters(command)) if outcome == "passed" else ""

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

        said = self._say("pinned records and constraints", self._read(digest))
        # A long history is read a part at a time, the newest first, since no other event has the time.
        self._services.history(AT_SESSION_START).catch_up()
        return said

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
        return [self._about_commit(f"{words} {revert.commit[:7]}", revert) for revert in fresh]

    def _about_commit(self, words: str, commit: Fix | Undo, lesson: Sequence[str] = ()) -> str:
        self._worth.note_given((), commits=1)
        return about_commit(words, commit.subject, commit.reason, lesson)

    @cached_property
    def _worth(self) -> Worth:
        from orgmem.personal.worth import Worth

        return Worth(self._services)

    @property
    def _history(self) -> Fixes:
        return self._services.history_in_passing()

    def _file(self, touched: FileTouched) -> str:
        from orgmem.agents.hooks.files import about_file, path_in_project
        from orgmem.code_history.former_places import known_former_places

        project = self._services.store.project
        path = path_in_project(project, self._event.folders[0], touched.file)
        if not path:
            return ""
        if touched.edits is not None and self._conversation.has_failures():
            from orgmem.agents.hooks.mending import changed_lines

            self._conversation.note_edit(path, *changed_lines(touched.edits))

        def reminders(catalog: Catalog) -> list[Reminder]:
            former = known_former_places(self._services.cache.root, project, path) if catalog.count else []
            if former is None:
                former = self._history.former_places([path])
            return about_file(catalog, project, path, touched.edits or (), former)

        found = self._read(reminders)
        commits = self._about_edits(path, touched.edits) if touched.edits else []
        return self._joined([*commits, self._say("records about this file", found)])

    def _about_edits(self, path: str, edits: Sequence[Edit]) -> list[str]:
        """Tell of the fixes that an edit undoes, and of the earlier fixes of its lines."""
        from orgmem.agents.hooks.files import as_diff

        undoes, earlier_fixes = self._history.of_change({path: as_diff(self._services.store.project, path, edits)})
        texts = self._about_undoes(undoes, "this edit")
        for fix in earlier_fixes:
            if self._is_news(f"commit {fix.commit}"):
                kind = "revert" if fix.revert else "fix"
                words = f"an earlier {kind} here, at line {fix.line}, is {fix.commit[:7]}"
                texts.append(self._about_commit(words, fix))
        return texts

    def _about_undoes(self, undoes: Sequence[Undo], actor: str) -> list[str]:
        fresh = [undo for undo in undoes[:_MAX_UNDOES] if self._is_news(f"undone {undo.commit}")]
        if fresh:
            self._worth.note_warnings(fresh, ())
        return [self._about_commit(f"{actor} {undo.action}", undo, undo.lesson) for undo in fresh]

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
        from orgmem.agents.hooks.files import teaches
        from orgmem.agents.hooks.mending import details_of
        from orgmem.config.events import InstinctSettings
        from orgmem.events.occurrence import Occurrence
        from orgmem.events.planning import Planner

        services = self._services = self._services.with_private()
        occurrence = Occurrence(read_failure(command, output), services.store.project, services.reporter)

        def find(catalog: Catalog) -> tuple[EventPlan, list[Reminder], Fix | None]:
            planner = Planner(services, occurrence, InstinctSettings(), private=True, in_hook=True)
            history = planner.history_in(catalog)
            plan = planner.plan(history)
            fix = planner.past_fixes.adding([failure.test for failure in occurrence.run.failures if failure.test])
            return plan, _located(catalog, about_failure(history, plan)), fix

        plan, found, fix = services.cache.read(find, quiet=True)
        undoes = plan.report.undoes
        commits = self._about_undoes(undoes, "the present change")
        if fix and all(undo.commit != fix.commit for undo in undoes) and self._is_news(f"added {fix.commit}"):
            commits.append(self._about_commit(f"a failing test came with {fix.commit[:7]}", fix))
        answers = sum(bool(failure.root_cause) for failure in plan.report.failures)
        # What the memory has just explained must not come back to it as a new lesson.
        is_explained = answers or any(teaches(reminder.record) for reminder in found)
        if occurrence.headline and not is_explained and services.store.folder.is_dir():
            self._conversation.note_failure(self._key_of(command), details_of(services, plan))
        said = self._say("records about this failure", found)
        if said and answers:
            self._worth.note_shown((), answers=answers)
        return self._joined([*commits, said])

    def _success(self, command: str) -> str:
        taken = self._conversation.take_failure(self._key_of(command))
        if not taken:
            return ""
        failed, edits = taken
        if not self._is_news(f"mended {failed['fingerprint']}"):
            return ""
        from orgmem.agents.hooks.mending import follow_up

        return follow_up(self._services, self._conversation, self._event.session, failed, edits)

    def _key_of(self, command: str) -> str:
        words = [word for word in command.split() if word != "2>&1"]
        return digest_of(" ".join([str(self._services.store.project), *words]))

    def _read(self, find: Callable[[Catalog], Iterable[Reminder]]) -> list[Reminder]:
        return self._services.cache.read(lambda catalog: _located(catalog, find(catalog)), quiet=True)

    def _say(self, heading: str, reminders: list[Reminder]) -> str:
        """Return the message about those of the reminders that are news, and remember that they were told."""
        reminders = self._fresh(reminders)
        if not reminders:
            return ""
        # Only now, since settings need a YAML parser, and the history may have to be asked.
        for number, reminder in enumerate(reminders[:_MAX_PRESENTED]):
            reminders[number] = reminder._replace(record=self._services.present(reminder.record, reminder.signals))
        with self._conversation.locked():
            fresh = self._fresh(reminders)
            message = compose(heading, fresh, self._conversation.told(), self._services.config.read().hook_budget)
            self._conversation.tell(message.keys)
        said = [reminder for reminder in fresh if reminder.record["id"] in message.keys]
        self._worth.note_given([reminder.record["id"] for reminder in said])
        self._worth.note_warnings((), (violation for reminder in said for violation in reminder.violations))
        return message.text

    def _fresh(self, reminders: list[Reminder]) -> list[Reminder]:
        told = self._conversation.told() if reminders else set()
        return [reminder for reminder in reminders if not told.issuperset(keys_of(reminder))]


def _is_foreign(command: str) -> bool:
    """Tell whether a command is not orgmem's own, whose output quotes records and has already told of a failure."""
    return bool(command) and not command.startswith("orgmem ")


def _located(catalog: Catalog, reminders: Iterable[Reminder]) -> list[Reminder]:
    """Return each record once, where it first comes, with the path of its file."""
    first: dict[str, Reminder] = {}
    for reminder in reminders:
        first.setdefault(reminder.record["id"], reminder)
    located = []
    for id, reminder in first.items():
        entry = catalog.entry(id)
        # One that only the default branch has would lie at its usual place.
        located.append(reminder._replace(file=entry.path if entry else home_of(reminder.record)))
    return located
