"""What a run's failures leave in the memory: one episode for each cause, and signals ever after."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence

from orgmem.catalog.database import digest_of
from orgmem.events.occurrence import names_of
from orgmem.events.past_fixes import PastFixes
from orgmem.events.plan import EventPlan, NewEpisode
from orgmem.events.types import AddedBy, FailureReport, FlakyTest, Pointer
from orgmem.failures.known import FailureHistory, KnownFailure
from orgmem.failures.lessons import guessed_links, is_worth_showing, lessons_of, present_forms, runbooks_of, similar_to
from orgmem.failures.matching import MAX_NEW_CAUSES
from orgmem.failures.recognition import Recognised, recognise, recognise_retried
from orgmem.failures.symptoms import is_bland
from orgmem.records.kinds import Flat
from orgmem.records.lesson import cause_of, outdated_note
from orgmem.records.symptoms import KEY, words_of
from orgmem.records.text import title_of
from orgmem.records.view import last_fix_of

_MAX_TESTS = 50
# These say what goes wrong, so a failure that returns bears them out. The others promised to prevent it.
_WARNINGS = ("anti-pattern", "constraint")


class Recorder:
    """Adds a run's failures to a plan and its report. `named` are the records that the event names."""

    def __init__(
        self,
        plan: EventPlan,
        history: FailureHistory,
        named: Sequence[Flat],
        past: PastFixes,
        present: Callable[[Flat, Sequence[Flat] | None], Flat],
    ) -> None:
        self._plan = plan
        self._history = history
        self._named = named
        self._past = past
        self._present = present
        self._occurrence = plan.occurrence
        self._report = plan.report

    def record_failures(self) -> None:
        """Recognise each cause of a red run, and plan its episode or its sighting."""
        plan, occurrence, report = self._plan, self._occurrence, self._report
        report.undoes = self._past.undoes
        undone = {undo.commit for undo in report.undoes}
        plan.causes = recognise(self._history, occurrence.run, occurrence.source, undone)
        report.failures = [self._failure(cause) for cause in plan.causes]

        first_known = plan.causes[0].known
        report.episode = report.failures[0].episode
        report.seen = report.failures[0].seen
        report.fingerprint = (first_known and first_known.record.get("fingerprint")) or occurrence.run.fingerprint
        report.excerpt = occurrence.excerpt
        report.failed_tests = occurrence.test_names
        pointers = {pointer.id: pointer for failure in report.failures for pointer in failure.pointers}
        report.pointers += pointers.values()

        # A new episode is the better witness; a known one may already be the record's evidence.
        witness = None
        if plan.episodes and not first_known:
            plan.episodes[0].shown_in.append(report)
            witness = None if plan.private else plan.episodes[0]
        plan.weigh(self._named, supports=False, episode=witness)

    def record_retried(self) -> None:
        """Plan a flake for each test that passed on a retry. That is never a red run."""
        plan, occurrence = self._plan, self._occurrence
        for cause in recognise_retried(self._history, occurrence.run, occurrence.source):
            tests = names_of(cause.tests)
            known_id = cause.known.id if cause.known else None
            flaky_tests = [FlakyTest(test, known_id, cause.flakes + 1) for test in tests]
            self._report.flaky_tests += flaky_tests
            if not plan.settings.auto_record:
                continue
            if known_id:
                plan.add_signal(known_id, "flaky", tests=tests, closes=[])
            elif len(plan.episodes) < MAX_NEW_CAUSES:
                episode = self._add_episode(cause, [], occurrence.details_of(cause.failures))
                episode.shown_in += flaky_tests
                plan.add_signal(episode, "flaky", tests=tests, closes=[occurrence.id])

    def _failure(self, cause: Recognised) -> FailureReport:
        """Return the report of one cause, having planned what it leaves behind."""
        occurrence = self._occurrence
        report = FailureReport(
            tests=names_of(cause.tests),
            verdict=cause.verdict,
            why=cause.why or "nothing like it was seen",
            title=occurrence.title_of(cause.failures),
            flaky=cause.flakes > 0,
            flaky_times=cause.flakes,
            on_default_branch=self._is_on_default_branch(cause.known),
        )
        fix = self._past.adding(cause.tests)
        if fix:
            report.added_by = AddedBy(fix.commit, fix.subject, fix.reason)

        if cause.known:
            self._repeat(cause, cause.known, report)
            similar = present_forms(self._history.catalog, guessed_links(cause.known))
        else:
            similar = self._similar(cause, report.title)
            if cause.past:
                past = self._present(cause.past.record, cause.past.signals)
                report.like = cause.past.id
                report.like_fixed_by = last_fix_of(past)
                report.pointers.append(Pointer(cause.past.id, title_of(past), "like", cause_of(past)))
        shown = {pointer.id for pointer in report.pointers}
        for record in similar:
            if record["id"] not in shown and is_worth_showing(record):
                report.pointers.append(pointer_to(self._present(record, None), "similar"))

        if self._plan.trigger and cause.twin:
            report.episode = cause.twin
            self._plan.add_signal(cause.twin, "seen")
        elif self._plan.trigger and not cause.known:
            is_only_cause = len(self._plan.causes) == 1
            body = occurrence.excerpt if is_only_cause else occurrence.details_of(cause.failures)
            episode = self._add_episode(cause, [pointer.id for pointer in report.pointers], body)
            episode.shown_in.append(report)
        return report

    def _similar(self, cause: Recognised, title: str) -> list[Flat]:
        """Return the records that resemble the error. A test's name and `assert 1 == 0` would resemble too much."""
        first = cause.failures[0]
        if first.test and is_bland(cause.symptoms.each[0]):
            return []
        return similar_to(self._history.catalog, first.error[:500] if first.test else title)

    def _is_on_default_branch(self, known: KnownFailure | None) -> bool | None:
        """Tell whether it fails on the default branch. A run on uncommitted changes says nothing of that."""
        default_branch = self._past.default.name
        if not default_branch:
            return None
        sources = [self._occurrence.source]
        if known:
            sources += [dict(sighting.source) for sighting in known.still_red(default_branch)]
        return any(source.get("branch") == default_branch and not source.get("changes") for source in sources)

    def _repeat(self, cause: Recognised, known: KnownFailure, report: FailureReport) -> None:
        """Report what is known of a failure that returns, and plan its sighting."""
        plan = self._plan
        record = self._present(known.record, known.signals)
        lessons = lessons_of(self._history, known)
        report.episode = known.id
        report.seen = record["seen"] + 1
        report.first_seen = record.get("timestamp")
        report.root_cause = record["learning"].get("rootCause", "")
        report.prevention = record["learning"].get("prevention", "")
        report.fixed_by = last_fix_of(record)
        report.after_lesson = bool(lessons or report.root_cause or report.prevention)
        report.outdated = outdated_note(record)
        if "causeFromFix" in record:
            report.root_cause = record["causeFromFix"]["text"]
            report.cause_from = record["causeFromFix"]["commit"]
        with_runbooks = {lesson["id"]: lesson for lesson in [*lessons, *runbooks_of(self._history.catalog, lessons)]}
        for lesson in with_runbooks.values():
            role = "runbook" if lesson["type"] == "procedural" else "lesson"
            report.pointers.append(pointer_to(self._present(lesson, None), role))
        if not plan.trigger:
            return

        tests = report.tests[:_MAX_TESTS]
        fields: Flat = {
            "afterLesson": report.after_lesson or None,
            "tests": None if tests == record["failedTests"] else tests,
            KEY: cause.news.stored() if cause.news else None,
        }
        plan.add_signal(known.id, "seen", **fields)
        # Only a return counts against a lesson: not a build that stayed red, nor one that was never fixed.
        if known.of_kind("fixed") and not known.still_red(self._occurrence.event.branch):
            self._weigh_after_return(lessons)

    def _weigh_after_return(self, lessons: Sequence[Flat]) -> None:
        """Plan evidence for the lessons that warned of a returned failure, and against the other knowledge about it."""
        plan = self._plan
        knowledge = [lesson for lesson in lessons if lesson["type"] == "semantic"]
        warnings = [lesson for lesson in knowledge if lesson["category"] in _WARNINGS]
        remedies = [lesson for lesson in knowledge if lesson["category"] not in _WARNINGS]
        plan.weigh(warnings, supports=True, private=plan.private)
        plan.weigh(remedies, supports=False, private=plan.private)

    def _add_episode(self, cause: Recognised, guessed: Sequence[str], body: str) -> NewEpisode:
        occurrence = self._occurrence
        stored = cause.symptoms.stored()
        failure = {
            "fingerprint": occurrence.run.fingerprint if occurrence.outcome == "failure" else _key_of(cause),
            "failedTests": names_of(cause.tests[:_MAX_TESTS]),
            KEY: {"version": stored["version"], "key": _key_of(cause)} | stored,
            "body": body,
        }
        return self._plan.add_episode(occurrence.title_of(cause.failures), self._named, guessed, failure)


def pointer_to(record: Flat, role: str) -> Pointer:
    """Return a record as a report lists it: its title, and its lesson if that says more."""
    title = title_of(record)
    detail = ""
    if record["type"] == "episode":
        detail = record["learning"].get("prevention") or record["learning"].get("rootCause") or ""
    elif record["type"] == "semantic":
        detail = record["definition"]
    mark = " [disputed]" if record.get("disputed") is True else ""
    if record.get("outdated"):
        mark += f" [outdated: {outdated_note(record).removesuffix('.')}]"
    return Pointer(record["id"], title + mark, role, "" if detail == title else detail)


def _key_of(cause: Recognised) -> str:
    """Return the key by which episodes read as one.

    Two jobs that record the same failure get the same key. A failure that is only like an episode gets another key
    than that episode has.
    """
    errors = sorted(
        (words_of(symptom.test), symptom.error_type, symptom.message, symptom.origin) for symptom in cause.symptoms.each
    )
    like = cause.past.id if cause.past else None
    return digest_of(json.dumps([errors, like]).encode()).hex()[:16]
