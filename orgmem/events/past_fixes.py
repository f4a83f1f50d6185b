"""What the history says of a red run: which fix its change undoes, and which fix added a test."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from orgmem.events.checkout import Checkout
from orgmem.failures.default_branch import DefaultBranch
from orgmem.services import Services

if TYPE_CHECKING:
    from orgmem.code_history.fixes import Fixes
    from orgmem.code_history.results import Fix, Undo

_SECONDS = 10.0  # for reading a long history; the next red run goes on from there
_MAX_TESTS = 5


class PastFixes:
    def __init__(
        self, services: Services, checkout: Checkout, default: DefaultBranch, *, in_hook: bool = False
    ) -> None:
        self.default, self._services, self._checkout, self._in_hook = default, services, checkout, in_hook
        self.undoes: list[Undo] = []
        self._added_by: dict[str, Fix | None] = {}

    @cached_property
    def _fixes(self) -> Fixes:
        from orgmem.code_history.fixes import Fixes
        from orgmem.code_history.reading import IN_A_HOOK, Patience

        return Fixes(self._services, IN_A_HOOK if self._in_hook else Patience(seconds=_SECONDS))

    def read(self) -> None:
        """Each diff is looked at, since a fix and its undoing cancel out in one that holds both."""
        found = (one for diff in self._checkout.recent_diffs(self.default.tips) for one in self._fixes.undone_by(diff))
        self.undoes = list({undo.commit: undo for undo in found}.values())

    def adding(self, tests: Sequence[str]) -> Fix | None:
        """The fix that added one of these tests; one that the change undoes comes first."""
        names = list(dict.fromkeys(test.partition("[")[0] for test in tests))[:_MAX_TESTS]
        self._added_by |= {name: self._fixes.added_by(name) for name in names if name not in self._added_by}
        undone, head = {undo.commit for undo in self.undoes}, self._checkout.fields()["commit"]
        # A commit whose own new test fails has fixed nothing yet.
        fixes = (
            fix for name in names if (fix := self._added_by[name]) and (fix.commit != head or self._checkout.changes)
        )
        return max(fixes, key=lambda fix: fix.commit in undone, default=None)
