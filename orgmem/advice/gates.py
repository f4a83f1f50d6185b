"""What a gate needs before its passing means anything: a change to look at, and guards to run."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from orgmem.advice.guarding import has_store
from orgmem.advice.unchecked import Check, Unchecked
from orgmem.git.working_change import compares_nothing


def missing_inputs(
    project: Path, checks: Sequence[Check], given_diff: str | None, base: str | None, *, in_ci: bool
) -> list[Unchecked]:
    """Return what these gates lack. Without a `given_diff`, they look at the work tree's change since `base`."""
    missing = []
    if "guards" in checks and not has_store(project):
        reason = "it has no store, and so no guards; name the project with --root, or run `orgmem init`"
        missing.append(Unchecked("guards", "this folder", reason))
    if checks and in_ci:
        is_empty = compares_nothing(project, base) if given_diff is None else not given_diff.strip()
        if is_empty:
            reason = "this CI job was given nothing to compare; name the branch that it goes into, or the commit "
            reason += "before the push, with --base"
            missing += [Unchecked(check, "the change", reason) for check in checks]
    return missing
