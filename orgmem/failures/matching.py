"""Giving each cause in a run its verdict. It does no I/O, so that every front end and database can share it.

A wrong merge shows a false cause and hides a new one, so `known` needs a rule that `why` can put in a sentence.
Throughout, an index is the place of a failure among the symptoms of the present run.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from orgmem.failures.comparing import is_kin, resemblance, same_cause_elsewhere
from orgmem.failures.grouping import grouped
from orgmem.failures.symptoms import is_assertion, is_bland, same_error, same_test
from orgmem.records.symptoms import Symptom, Symptoms, suite_of, words_of

MAX_NEW_CAUSES = 5
# A suite grows, so a run with this share of another's tests is taken to have run the same ones.
_SAME_SIZE = 0.8
_COMPARED_FOR_LIKENESS = 5

Recognition = Literal["known", "likely", "new"]


class Candidate(NamedTuple):
    """A past episode. It is `ongoing` while it is being fixed, when some of its tests may pass before the others.

    `in_doubt` says whether it has been dealt with since, and is asked where only a bland message speaks for it.
    """

    id: str
    symptoms: Symptoms
    ongoing: bool = False
    in_doubt: Callable[[], bool] = bool
    undone: bool = False  # the present change undoes its fix
    group: str = ""  # the episode that it was merged into
    is_explained: bool = False


class Cause(NamedTuple):
    """`members` are the indexes of its failures. `id` is the episode that it is, or is like."""

    members: list[int]
    verdict: Recognition
    id: str = ""
    why: str = ""
    unseen: Sequence[int] = ()  # the members that a known episode does not have yet
    twin: str = ""  # where no error was read, an unexplained episode that has no more to go by than this run


class _Overlap(NamedTuple):
    """What a run has in common with one candidate."""

    candidate: Candidate
    reasons: dict[int, str]  # by index, why that failure is one of the candidate's
    same_tests: int
    returned: float  # the share of the candidate's failures that are back

    @property
    def is_whole(self) -> bool:
        return self.returned == 1


def judge(run: Symptoms, candidates: Iterable[Candidate]) -> list[Cause]:
    """Divide a run's failures into causes: known ones, then likely ones, then new ones.

    Of candidates that fit equally well, the first wins.
    """
    overlaps = sorted((_overlap(run, candidate) for candidate in candidates), key=_best_fit_first)
    explained = {index for overlap in overlaps if overlap.is_whole for index in overlap.reasons}

    # Each known episode takes the failures that match it.
    unclaimed = set(range(len(run.each)))
    claims = []
    for overlap in overlaps:
        members = sorted(unclaimed & overlap.reasons.keys())
        if members and (overlap.candidate.undone or _is_known(run, overlap, explained, overlaps)):
            claims.append((overlap, members))
            unclaimed.difference_update(members)

    # It also takes those that belong with them, and that its own run could not have listed.
    groups = grouped(run.each) if unclaimed and claims else []
    known = []
    for overlap, members in claims:
        if unclaimed and _is_the_overflow(overlap):
            unseen = sorted(unclaimed)
        else:
            unseen = sorted(unclaimed.intersection(_not_run_before(run, overlap.candidate.symptoms, members, groups)))
        unclaimed.difference_update(unseen)
        known.append(Cause([*members, *unseen], "known", overlap.candidate.id, overlap.reasons[members[0]], unseen))

    others = [_likely(run, group, overlaps) or Cause(group, "new") for group in _few_groups(run, sorted(unclaimed))]
    others = [cause._replace(twin=_unread_twin(run, cause.members, overlaps)) for cause in others]
    return known + sorted(others, key=lambda cause: cause.verdict == "new")


def _unread_twin(run: Symptoms, members: list[int], overlaps: Sequence[_Overlap]) -> str:
    """Return the episode under which failures without an error are counted, so that each run does not add another."""
    if not all(run.each[index].is_unread for index in members):
        return ""
    for overlap in overlaps:
        if overlap.is_whole and overlap.reasons.keys() >= set(members) and not overlap.candidate.is_explained:
            return overlap.candidate.id
    return ""


def _best_fit_first(overlap: _Overlap) -> tuple[bool, int, int, float]:
    return not overlap.candidate.undone, -len(overlap.reasons), -overlap.same_tests, -overlap.returned


def _overlap(run: Symptoms, candidate: Candidate) -> _Overlap:
    """Find the failures of the run that are among the candidate's."""
    past = candidate.symptoms.each
    by_last_word: dict[tuple[str, ...], list[int]] = {}
    for number, old in enumerate(past):
        by_last_word.setdefault(words_of(old.test)[-1:], []).append(number)
    distinct_errors = {old._replace(test="", task=""): number for number, old in enumerate(past)}.values()

    reasons = {}
    returned: set[int] = set()
    same_tests = 0
    for index, new in enumerate(run.each):
        same_last_word = by_last_word.get(words_of(new.test)[-1:], [])
        of_same_test = [number for number in same_last_word if same_test(new.test, past[number].test)]
        identical = [number for number in of_same_test if same_error(new, past[number])]
        if identical:
            reasons[index] = "the same test fails with the same error" if new.test else "the error is the same"
            returned.update(identical)
            same_tests += 1
        elif of_same_test:
            # The same test with another error is another failure, unless the change brings the old bug back.
            if candidate.undone:
                reasons[index] = "the change undoes its fix, and the same test fails"
        elif candidate.undone and any(same_error(new, past[number]) for number in distinct_errors):
            reasons[index] = "the change undoes its fix, and the error is the same"
        else:
            for number in distinct_errors:
                reason = same_cause_elsewhere(new, past[number])
                if reason:
                    reasons[index] = reason
                    returned.update([number, *_before_renaming(new, past)])
                    break
    return _Overlap(candidate, reasons, same_tests, len(returned) / len(past))


def _before_renaming(new: Symptom, past: Sequence[Symptom]) -> list[int]:
    """Return the places of the past failures that are this case of a test which has since been renamed.

    The cases of a test share its line, so only their parameters tell which of them is back.
    """
    parameters = new.test.partition("[")[2]
    if not (parameters and new.site and any(old.site == new.site for old in past)):
        return []
    return [number for number, old in enumerate(past) if old.test.endswith(f"[{parameters}") and same_error(new, old)]


def _is_known(run: Symptoms, overlap: _Overlap, explained: set[int], rivals: Sequence[_Overlap]) -> bool:
    """Tell whether an overlap is the candidate's return, and not another bug that fails some of the same tests.

    The smaller set of failures must match as a whole, and the larger must not have passed in the other's run.
    `explained` are the indexes that some candidate accounts for in full.
    """
    candidate, past = overlap.candidate, overlap.candidate.symptoms
    matched = [run.each[index] for index in overlap.reasons]
    others = [new for index, new in enumerate(run.each) if index not in overlap.reasons and index not in explained]
    may_lack_some = past.cut and len(matched) > 1
    if all(symptom.is_unread for symptom in matched):
        return False  # any other error could fail the same tests
    if others and not overlap.is_whole and not may_lack_some:
        return False
    if _is_part_of_two(overlap, rivals) and not candidate.ongoing:
        return False
    if any(symptom.origin for symptom in matched):
        return True

    some_pass_now = not overlap.is_whole and _ran_all_of(run, past)
    more_fail_now = _ran_all_of(past, run) and not past.cut and any(is_kin(other, matched[0]) for other in others)
    # A run that stopped at its first failure had passed the tests before it.
    stopped_early = not past.ran and len(past.each) <= 2
    before_match = (run.each[index] for index in range(min(overlap.reasons)) if index not in explained)
    earlier_ones_fail_now = stopped_early and any(map(is_assertion, before_match))
    if (some_pass_now or more_fail_now or earlier_ones_fail_now) and not candidate.ongoing:
        return False

    is_weak = len(matched) < 3 and bool(matched[0].test) and all(map(is_bland, matched))
    return not (is_weak and candidate.in_doubt())


def _is_part_of_two(overlap: _Overlap, rivals: Sequence[_Overlap]) -> bool:
    """Tell whether two different failures each had these among others. They then do not say which is back."""
    if overlap.is_whole:
        return False
    wider = [rival for rival in rivals if not rival.is_whole and rival.reasons.keys() >= overlap.reasons.keys()]
    return len({rival.candidate.group or rival.candidate.id for rival in wider}) > 1


def _ran_all_of(run: Symptoms, other: Symptoms) -> bool:
    """Tell by their counts whether one run included the tests of another."""
    return other.ran > 0 and run.ran >= _SAME_SIZE * other.ran


def _not_run_before(run: Symptoms, past: Symptoms, members: list[int], groups: list[list[int]]) -> list[int]:
    """Return the failures that are grouped with these members, if the past run may have left their tests out."""
    if _ran_all_of(past, run) and not past.cut:
        return []
    suites = {suite_of(run.each[index].test) for index in members}
    grouped_with = (index for group in groups if not set(members).isdisjoint(group) for index in group)
    return [
        index for index in grouped_with if not is_assertion(run.each[index]) or suite_of(run.each[index].test) in suites
    ]


def _is_the_overflow(overlap: _Overlap) -> bool:
    """Tell whether the episode took the rest of a run's many causes, could not list them all, and is wholly back."""
    past = overlap.candidate.symptoms
    return past.cut and overlap.is_whole and len(grouped(past.each)) > MAX_NEW_CAUSES


def _few_groups(run: Symptoms, indexes: list[int]) -> list[list[int]]:
    """Group these failures by cause. The last of the groups that are allowed takes all the rest."""
    groups = [[indexes[number] for number in group] for group in grouped([run.each[index] for index in indexes])]
    kept = groups[: MAX_NEW_CAUSES - 1]
    rest = sorted(index for group in groups[MAX_NEW_CAUSES - 1 :] for index in group)
    return [*kept, rest] if rest else kept


def _likely(run: Symptoms, members: list[int], overlaps: Sequence[_Overlap]) -> Cause | None:
    """Return these failures as a cause that is like the candidate which they resemble most, if any."""
    best_weight, found = 0.0, None
    for overlap in overlaps:
        past = overlap.candidate.symptoms.each
        for index in members[:_COMPARED_FOR_LIKENESS]:
            new = run.each[index]
            of_same_test = [old for old in past[_COMPARED_FOR_LIKENESS:] if same_test(new.test, old.test)]
            for old in [*past[:_COMPARED_FOR_LIKENESS], *of_same_test]:
                weight, why = resemblance(new, old)
                if weight > best_weight:
                    best_weight, found = weight, Cause(members, "likely", overlap.candidate.id, why)
    return found
