"""What the history says of a red run: which fix its change undoes, and which fix added a test."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from orgmem.code_history.results import Fix, Undo
from orgmem.events.checkout import Checkout
from orgmem.failures.default_branch import DefaultBranch
from orgmem.services import Services

_MAX_TESTS = 5


class PastFixes:
    def __init__(self, services: Services, checkout: Checkout, default: DefaultBranch) -> None:
        self.default = default
        self._checkout = checkout
        self._fixes = services.history_in_passing()
        self._added_by: dict[str, Fix | None] = {}

    def read_history(self) -> None:
        """Read the commits that are new. Any question does that too, but perhaps while others wait."""
        self._fixes.catch_up()

    @cached_property
    def undoes(self) -> list[Undo]:
        """The fixes that the run's change undoes. A fix and its undoing cancel out in one diff, so several are read."""
        by_commit: dict[str, Undo] = {}
        for diff in self._checkout.recent_diffs(self.default.tips):
            by_commit |= {undo.commit: undo for undo in self._fixes.undone_by(diff)}
        return list(by_commit.values())

    def adding(self, tests: Sequence[str]) -> Fix | None:
        """Return the fix that added one of these tests, and preferably one that the change undoes."""
        names = list(dict.fromkeys(test.partition("[")[0] for test in tests))[:_MAX_TESTS]
        fixes = []
        for name in names:
            if name not in self._added_by:
                self._added_by[name] = self._fixes.added_by(name)
            fix = self._added_by[name]
            # A commit whose own new test fails has fixed nothing yet.
            if fix and (fix.commit != self._checkout.head.commit or self._checkout.changes):
                fixes.append(fix)
        undone = {undo.commit for undo in self.undoes}
        return max(fixes, key=lambda fix: fix.commit in undone, default=None)
