"""Whether a run shows that a failure is gone: its tests ran, in the same place, and passed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from orgmem.failures.known import Sighting, Source, is_same_code
from orgmem.failures.run import Run
from orgmem.failures.selection import Selection, selection_of
from orgmem.failures.symptoms import same_test
from orgmem.records.runs import OpenTest
from orgmem.records.symptoms import words_of

_SKIP = re.compile(
    r"mark\.(?:skip|xfail)|\b(?:pytest|unittest|it|test|describe|this|t)\.(?:[sS]kip|todo|xfail)|\bx(?:it|test|describe)\("
    r"|@(?:skip|Disabled|Ignore)|#\[ignore|\bskip: "
)
_FILE = re.compile(r"\.[cm]?[jt]sx?$")


class PassingRun:
    """A run, as evidence that earlier failures are gone. It need not be `green` as a whole.

    `diff_since` gives the lines that were added and removed since a commit.

    `as_shared` gives a command as a shared sighting spells it, which is the form in which commands are compared.
    """

    def __init__(
        self,
        run: Run,
        here: Source,
        *,
        green: bool,
        diff_since: Callable[[str], tuple[list[str], list[str]]],
        as_shared: Callable[[str], str],
    ) -> None:
        self._run, self._here, self._green, self._diff_since = run, here, green, diff_since
        self._as_shared = as_shared
        self._selections: dict[str, Selection] = {}
        self._selection = self._selection_of(str(here.get("command", "")))

    def _selection_of(self, command: str) -> Selection:
        if command not in self._selections:
            self._selections[command] = selection_of(self._as_shared(command))
        return self._selections[command]

    def may_answer(self, red: OpenTest) -> bool:
        """Rule out most open tests before their failures are loaded. It is never false where `answered` ends one."""
        results, test = self._run.results, red.test
        if red.job != self._here.get("job", ""):
            return False
        if not results:
            return self._green
        if not test or _FILE.search(test) or self._passed.has(test) or self._has_passed_suite(test):
            return True
        if results.lists_all:
            return False
        selection = self._selection_of(red.command)
        is_unnamed = not (selection.program and self._selection.program)
        return is_unnamed or selection == self._selection or self._selection.includes(test)

    def answered(self, sightings: Sequence[Sighting]) -> list[Sighting]:
        """Return those of one failure's sightings that this run ends: all of this job and leg, or none."""
        own = [sighting for sighting in sightings if self._is_same_leg(sighting.source)]
        if not own or not self._has_passed(own[-1]):
            return []
        # A test of an earlier sighting may have been renamed since, which a run of all tests makes up for.
        whole = self._green and self._selection.is_whole
        return own if whole or all(map(self._has_passed, own[:-1])) else []

    def _is_same_leg(self, red: Source) -> bool:
        """Tell whether a red run was of the same job, leg and platform.

        On a developer's machine, another version of the language may be the fix.
        """
        here = self._here
        differs = {key for key in ("leg", "platform") if red.get(key) and here.get(key) and red[key] != here[key]}
        if here["by"] == "orgmem" and not is_same_code(red, here):
            differs.discard("platform")
        return red.get("job", "") == here.get("job", "") and not differs

    def _has_passed(self, red: Sighting) -> bool:
        """Tell whether this run shows that the tests of a sighting pass now."""
        results, selection = self._run.results, self._selection_of(str(red.source.get("command", "")))
        is_unnamed = not (selection.program and self._selection.program)
        same_program = is_unnamed or selection.program == self._selection.program
        same_choice = is_unnamed or selection == self._selection

        # The build stopped before its tests, a file of them did not load, or the tool's output names none.
        if all(not test or _FILE.search(test) for test in red.tests):
            went_through = self._green or bool(results and results.finished and results.failures)
            return went_through and same_program and (same_choice or self._selection.is_whole)
        if not results:
            return self._green and same_program and (same_choice or all(map(self._selection.includes, red.tests)))
        if any(self._failed.has(test) or self._skipped.has(test) for test in red.tests):
            return False

        unlisted = [test for test in red.tests if not (self._passed.has(test) or self._has_passed_suite(test))]
        if not unlisted:
            return same_program or not _is_other_environment(selection.program, self._selection.program)
        # The output does not name these as passed, so the command must have chosen them, and nothing left them out.
        ran_none = results.skips and not results.ran
        if results.lists_all or ran_none or not (self._green or results.finished):
            return False
        same_runner = same_program or (bool(results.runner) and red.source.get("runner") == results.runner)
        chosen = (same_program and same_choice) or (same_runner and all(map(self._selection.includes, unlisted)))
        return chosen and not self._may_have_skipped(red, unlisted, same_choice=same_choice)

    def _has_passed_suite(self, name: str) -> bool:
        """Tell whether a whole suite has passed.

        A module that did not load, or a suite whose set-up failed, goes by its own name.
        """
        results = self._run.results
        return bool(results and results.lists_all) and words_of(name) in self._passed_suites

    @cached_property
    def _passed_suites(self) -> set[tuple[str, ...]]:
        """Every start of the words of a test that passed."""
        passed = map(words_of, self._run.results.passed if self._run.results else ())
        return {words[:length] for words in passed for length in range(len(words) + 1)}

    def _may_have_skipped(self, red: Sighting, tests: Sequence[str], *, same_choice: bool) -> bool:
        """Tell whether the counts, or the change since the red run, leave room for a test being skipped or deleted."""
        results = self._run.results
        assert results
        if same_choice and "ran" in red.source and results.skips > red.source.get("skips", 0):
            return True
        added, removed = self._diff_since(str(red.source.get("commit", "")))
        if any(map(_SKIP.search, added)) and (results.skips or not results.ran):
            return True
        for test in tests:
            words = words_of(test.partition("[")[0])
            if words and " " not in test:
                name = re.compile(rf"\b{re.escape(words[-1])}\b")
                if any(map(name.search, removed)) and not any(map(name.search, added)):
                    return True
        return False

    @cached_property
    def _failed(self) -> _Tests:
        return _Tests(failure.test for failure in (self._run.results.failures if self._run.results else ()))

    @cached_property
    def _passed(self) -> _Tests:
        return _Tests(self._run.results.passed if self._run.results else ())

    @cached_property
    def _skipped(self) -> _Tests:
        return _Tests(self._run.results.skipped if self._run.results else ())


class _Tests:
    def __init__(self, tests: Iterable[str]) -> None:
        self._by_name: dict[tuple[str, ...], list[str]] = {}
        for test in tests:
            self._by_name.setdefault(words_of(test)[-1:], []).append(test)

    def has(self, test: str) -> bool:
        return any(same_test(test, other) for other in self._by_name.get(words_of(test)[-1:], ()))


def _is_other_environment(one: Sequence[str], other: Sequence[str]) -> bool:
    """Tell whether two commands run one tool in different environments, as with `tox -e py311` and `tox -e py312`."""
    return one[:1] == other[:1]
