"""A command failed: the same failure seen before, or else the records that quote its error."""

from __future__ import annotations

import errno
import os
import re
import shlex
from contextlib import suppress

from orgmem.agents.hooks.files import teaches
from orgmem.agents.hooks.message import Fact, Reminder
from orgmem.catalog.catalog import Catalog
from orgmem.events.plan import EventPlan
from orgmem.events.types import FailureReport, ProjectEvent
from orgmem.failures.known import FailureHistory, KnownFailure
from orgmem.failures.lessons import lessons_of, present_forms, runbooks_of
from orgmem.failures.logs.reader import LogReader
from orgmem.failures.model import Failure
from orgmem.failures.symptoms import same_test, symptom_of
from orgmem.records.kinds import Flat
from orgmem.records.symptoms import clues_of
from orgmem.records.text import is_unexplained

_MAX_OUTPUT = 250_000  # from each end
_MAX_COMMAND = 20_000
_MAX_LESSONS, _MAX_QUOTING, _MAX_COMMITS = 5, 3, 3
# An error that many records quote, or that any program may print, points at none of them.
_MAX_HOLDERS = 10
_STOCK = {os.strerror(number).lower() for number in errno.errorcode} | {"command not found"}
_MIN_PHRASE_BYTES, _MAX_PHRASES = 20, 12
_PART = re.compile(r"(?:(?!: | - |：).)+")
_CUT = re.compile(r"(?:\.{3}|…) ?\[?\d[\d,]* (?:characters|chars|lines|tokens|bytes) truncated\]? ?(?:\.{3}|…)")
_ERROR_CODE = re.compile(r"\b(?:ERR|ERROR|E)_[A-Z0-9_]{6,}\b")


def read_failure(command: str, output: str) -> ProjectEvent:
    """Return the event that `orgmem capture` would have made of the same command and output."""
    output = _without_cuts(output)
    reader = LogReader()
    reader.feed(output[:_MAX_OUTPUT].encode() + output[_MAX_OUTPUT:][-_MAX_OUTPUT:].encode())
    command = command[:_MAX_COMMAND]
    with suppress(ValueError):
        command = shlex.join(shlex.split(command))
    return ProjectEvent("failure", log=reader.finish(), command=command, automatic=True)


def _without_cuts(output: str) -> str:
    """Drop the half lines that an agent leaves where it cuts a long output. They would read as other errors."""
    pieces = _CUT.split(output)
    for index in range(len(pieces) - 1):
        pieces[index] = pieces[index].rstrip().rpartition("\n")[0] or pieces[index]
        pieces[index + 1] = pieces[index + 1].lstrip().partition("\n")[2] or pieces[index + 1]
    return "\n".join(pieces)


def about_failure(history: FailureHistory, plan: EventPlan) -> list[Reminder]:
    """Return what to tell an agent of a failed run: the same failures seen before, similar ones, and lessons.

    If none of those teaches anything, records that quote the error are added. Private records are left out, except
    for an unexplained record of this same failure: it holds only what the agent has just seen.
    """
    catalog = history.catalog
    same_failures, similar_failures, lessons = [], [], []
    for cause, report in zip(plan.causes, plan.report.failures, strict=True):
        if cause.known:
            lessons += lessons_of(history, cause.known)
            if cause.known.record["status"] == "active":
                facts = _history_of(cause.known, report)
                same_failures.append(Reminder(cause.known.record, facts, signals=cause.known.signals))
        elif cause.past and _has_lesson(cause.past):
            doubt = f"This may be another failure, though {cause.why}."
            similar_failures.append(Reminder(cause.past.record, ((doubt, ""),)))
        else:
            past = _by_test_alone(history, cause.failures)
            if past:
                doubt = "This may be another failure: the same test fails, but the output does not show its error."
                similar_failures.append(Reminder(past.record, ((doubt, ""),)))

    ids_with_fingerprint = catalog.labels.ids_with("fingerprint", plan.occurrence.run.fingerprint)
    lessons += [record for record in present_forms(catalog, ids_with_fingerprint) if record["type"] != "episode"]
    advice = [*lessons, *runbooks_of(catalog, lessons)][:_MAX_LESSONS]
    others = similar_failures + [Reminder(record) for record in advice]
    if not any(teaches(reminder.record) for reminder in [*same_failures, *others]):
        others += _quoting(catalog, plan.occurrence.headline)

    shown = [
        reminder for reminder in same_failures if is_unexplained(reminder.record) or not reminder.record.get("private")
    ]
    shown += [reminder for reminder in others if not reminder.record.get("private")]
    return shown


def _has_lesson(failure: KnownFailure) -> bool:
    return failure.is_explained and failure.record["status"] == "active"


def _by_test_alone(history: FailureHistory, failures: list[Failure]) -> KnownFailure | None:
    """Return an explained failure of the same test. Of an output that was cut, only the tests' names may be left."""
    bare = [failure for failure in failures[:_MAX_HOLDERS] if failure.test and not failure.message.strip(". ")]
    if not bare:
        return None
    for past in history.sharing(clues_of(map(symptom_of, bare))):
        if past.symptoms and _has_lesson(past):
            tests = [symptom.test for symptom in past.symptoms.each]
            if any(same_test(failure.test, test) for failure in bare for test in tests):
                return past
    return None


def _history_of(failure: KnownFailure, report: FailureReport) -> tuple[Fact, ...]:
    record = failure.record
    times = "once" if record["seen"] == 1 else f"{record['seen']:,} times"
    facts = [(f"The same failure was seen {times} before{'; it is flaky' if record['flaky'] else ''}.", "")]
    fixes = list(report.fixed_by.items())[:_MAX_COMMITS]
    return (*facts, *(("Last fixed by commit", f"{commit[:10]} {subject}".strip()) for commit, subject in fixes))


def _quoting(catalog: Catalog, headline: str) -> list[Reminder]:
    for phrase in _phrases(headline):
        holders = [record for record in _holders(catalog, phrase) if teaches(record)]
        if holders:
            return [Reminder(record, (("It quotes this error:", phrase),)) for record in holders[:_MAX_QUOTING]]
    return []


def _holders(catalog: Catalog, phrase: str) -> list[Flat]:
    ids = catalog.records.ids_quoting(phrase, _MAX_HOLDERS + 1)
    records = present_forms(catalog, ids) if len(ids) <= _MAX_HOLDERS else []
    return sorted(records, key=lambda record: (-record["confidence"], record["id"]))


def _phrases(headline: str) -> list[str]:
    """Return runs of the line's parts, longest first: a record leaves out the file or program that the line starts
    with.
    """
    spans = [part.span() for part in _PART.finditer(headline)]
    runs = {headline[start:end].strip(" -.。") for start, _ in spans for _, end in spans if start < end}
    telling = sorted(filter(_is_telling, runs), key=lambda run: (-len(run), run))
    return [*telling[:_MAX_PHRASES], *_ERROR_CODE.findall(headline)[:1]]


def _is_telling(phrase: str) -> bool:
    is_stock = re.sub(r"^(?:\w+: )?(?:\[Errno \d+\] )?", "", phrase).lower() in _STOCK
    is_sentence = len(phrase.split()) > 2 or not phrase.isascii()
    return len(phrase.encode()) >= _MIN_PHRASE_BYTES and is_sentence and not is_stock
