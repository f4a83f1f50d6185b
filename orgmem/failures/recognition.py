"""A run's causes, each with its verdict and what is known of it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from orgmem.failures.known import FailureHistory, KnownFailure, Source, is_same_code
from orgmem.failures.matching import Candidate, Recognition, judge
from orgmem.failures.model import Failure
from orgmem.failures.run import Run
from orgmem.failures.symptoms import same_test, symptom_of
from orgmem.records.symptoms import Symptoms, clues_of

_MAX_RETRIED = 20


class Recognised(NamedTuple):
    """One cause in a run. `past` is the failure that it is, or is like. `news` are the symptoms that `past` lacked."""

    failures: list[Failure]
    symptoms: Symptoms
    verdict: Recognition
    past: KnownFailure | None = None
    why: str = ""
    news: Symptoms | None = None
    flakes: int = 0
    """How often one of its tests has passed on a retry, or with no change to the code."""
    twin: str = ""
    """As for `Cause`."""

    @property
    def known(self) -> KnownFailure | None:
        return self.past if self.verdict == "known" else None

    @property
    def tests(self) -> list[str]:
        return [failure.test for failure in self.failures if failure.test]


def recognise(history: FailureHistory, run: Run, here: Source, undone: Collection[str] = ()) -> list[Recognised]:
    """Return the causes of a red run, known ones first. `undone` are the fixes that the present change undoes."""
    stored = history.with_fingerprint(run.fingerprint)
    if stored and not all(symptom.is_unread for symptom in run.symptoms.each):
        past = history.failure_of(stored.id) or stored
        why = "the output has the same fingerprint"
        return [Recognised(run.failures, run.symptoms, "known", past, why, run.symptoms, len(past.of_kind("flaky")))]
    causes = _judged(history, run.failures, run.symptoms, here, undone)
    # The failures past the limit of those that are compared go with the largest cause.
    if stored and causes[0].verdict == "new":
        why = "the output has the same fingerprint, but does not show its error"
        causes[0] = causes[0]._replace(verdict="likely", past=history.failure_of(stored.id) or stored, why=why)
    largest = max(causes, key=lambda cause: len(cause.failures))
    largest.failures.extend(run.failures[len(run.symptoms.each) :])
    return causes


def recognise_retried(history: FailureHistory, run: Run, here: Source) -> list[Recognised]:
    """Return the causes of the failures that passed on a retry. A flaky test may fail in many ways, and stays one."""
    causes = []
    for failure in run.retried[:_MAX_RETRIED]:
        (cause,) = _judged(history, [failure], Symptoms([symptom_of(failure)]), here)
        if cause.past and _flakes(cause.tests, [cause.past]):
            cause = cause._replace(verdict="known")
        causes.append(cause)
    return causes


def _judged(
    history: FailureHistory, failures: Sequence[Failure], symptoms: Symptoms, here: Source, undone: Collection[str] = ()
) -> list[Recognised]:
    """Compare failures with the past ones that share a clue with them, and return their causes."""
    # Of two that fit equally well, the one with a lesson helps more.
    pasts = sorted(history.sharing(clues_of(symptoms.each)), key=lambda past: not past.is_explained)
    causes: dict[str | int, Recognised] = {}
    for cause in judge(symptoms, _candidates(history, pasts, here, undone)):
        past = history.failure_of(cause.id) if cause.id else None
        known = past if cause.verdict == "known" else None
        key = known.id if known else cause.members[0]
        own_failures = [failures[index] for index in cause.members]
        if key in causes:  # two episodes that matched have since been merged
            own_failures += causes[key].failures
        flakes = _flakes([failure.test for failure in own_failures], pasts)
        if known:
            flakes = max(flakes, len(known.of_kind("flaky")))
        news = _chosen(symptoms, cause.unseen) if cause.unseen else None
        own_symptoms = _chosen(symptoms, cause.members)
        causes[key] = Recognised(own_failures, own_symptoms, cause.verdict, past, cause.why, news, flakes, cause.twin)
    return list(causes.values())


def _candidates(
    history: FailureHistory, pasts: Sequence[KnownFailure], here: Source, undone: Collection[str]
) -> list[Candidate]:
    """Describe past failures as the matcher needs them."""
    branch = here.get("branch", "")
    last_red_time = max((sighting.time for past in pasts for sighting in past.still_red(branch)), default="")
    candidates = []
    for past in pasts:
        symptoms = past.symptoms
        if symptoms:
            candidate = Candidate(
                id=past.id,
                symptoms=symptoms,
                ongoing=_is_ongoing(past, here, last_red_time),
                in_doubt=partial(_is_in_doubt, history, past, here),
                undone=any(commit.startswith(fix) for fix in past.record["fixedBy"] for commit in undone),
                group=past.record.get("supersededBy", ""),
                is_explained=(history.failure_of(past.id) or past).is_explained,
            )
            candidates.append(candidate)
    return candidates


def _chosen(symptoms: Symptoms, indexes: Sequence[int]) -> Symptoms:
    return symptoms._replace(each=[symptoms.each[index] for index in indexes])


def _is_ongoing(past: KnownFailure, here: Source, last_red_time: str) -> bool:
    """Tell whether this is the failure being worked on: the last red one here, on code that has changed since."""
    red = past.still_red(here.get("branch", ""))
    return bool(red) and red[-1].time == last_red_time and not is_same_code(red[-1].source, here)


def _is_in_doubt(history: FailureHistory, recorded: KnownFailure, here: Source) -> bool:
    """Tell whether a failure has been dealt with, so that its bland message on other code may well be another bug."""
    past = history.failure_of(recorded.id) or recorded
    if past.record["flaky"] or any(is_same_code(sighting.source, here) for sighting in past.sightings()):
        return False
    was_fixed = bool(past.of_kind("fixed")) and not past.still_red(here.get("branch", ""))
    return past.is_explained or was_fixed


def _flakes(tests: Sequence[str], pasts: Sequence[KnownFailure]) -> int:
    """Count the times that any of these tests was flaky."""
    named = [test for test in tests[:50] if test]
    times = 0
    for past in pasts:
        for signal in past.of_kind("flaky"):
            flaky_tests = signal.get("tests") or past.record["failedTests"]
            times += any(same_test(test, flaky) for test in named for flaky in flaky_tests)
    return times
