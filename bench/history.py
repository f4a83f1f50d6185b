"""How well undone fixes and added tests are named, and how often an ordinary commit is warned about.

python bench/history.py LABELS.json CLONE

The labels give a `start` commit, a `source` glob, and `fixes`, each with its `commit` and perhaps its `tests`.
The clone is checked out at several commits, so give it one of its own.
"""

import argparse
import json
import re
import subprocess
from pathlib import Path
from typing import Any

from orgmem import Memory

_LATER_COMMITS = 150


class Clone:
    def __init__(self, folder: Path, source: str) -> None:
        self.folder, self.source = folder, source
        self.memory = Memory.open(folder, optional=True, search_parents=False)

    def git(self, *arguments: str, input: str | None = None) -> str | None:
        command = ["git", "-C", str(self.folder), *arguments]
        done = subprocess.run(
            command, input=input and input.encode(errors="surrogateescape"), capture_output=True, check=False
        )
        return done.stdout.decode(errors="surrogateescape") if done.returncode == 0 else None

    def ids(self, *arguments: str) -> list[str]:
        return (self.git("rev-list", *arguments) or "").split()

    def own(self, commit: str) -> set[str]:
        """The commit, and those that it merged."""
        return set(self.ids(f"{commit}^..{commit}"))


def caught(clone: Clone, fixes: list[dict[str, Any]], verbose: bool) -> tuple[int, int]:
    right = total = 0
    for commit in (fix["commit"] for fix in fixes):
        reverse = clone.git("diff", commit, f"{commit}^", "--", clone.source)
        if reverse and clone.git("apply", "-C1", input=reverse) is not None:
            named = {undo.commit for undo in clone.memory.advise(diff=clone.memory.diff()).undoes}
            clone.git("reset", "--hard")
            clone.git("clean", "-fd")
            total, right = total + 1, right + bool(named & clone.own(commit))
            if verbose and not named & clone.own(commit):
                print(f"missed {commit}, named {sorted(named)}")
    return right, total


def named(clone: Clone, fixes: list[dict[str, Any]], verbose: bool) -> tuple[int, int]:
    right = total = 0
    for fix in fixes:
        patch = clone.git("diff", "-U0", f"{fix['commit']}^", fix["commit"]) or ""
        tests = [test for test in fix.get("tests", []) if _is_added(test.rpartition("::")[2], patch)]
        found = [clone.memory.fixes.added_by(test.replace("::", ".")) for test in tests]
        is_right = any(one and one.commit in clone.own(fix["commit"]) for one in found)
        total, right = total + bool(tests), right + is_right
        if verbose and tests and not is_right:
            print(f"not named {fix['commit']} for {tests}")
    return right, total


def _is_added(name: str, patch: str) -> bool:
    added, removed = (re.search(rf"(?m)^{sign}.*\b{re.escape(name)} *\(", patch) for sign in (r"\+", "-"))
    return bool(added and not removed)


def noise(clone: Clone, start: str, tip: str, verbose: bool) -> tuple[int, int, int]:
    """Count the later commits that draw a warning, those that bring up earlier fixes, and all of them."""
    later = clone.ids("--first-parent", "--reverse", f"{start}..{tip}", "--", clone.source)[:_LATER_COMMITS]
    warned = reminded = 0
    for commit in later:
        clone.git("checkout", "--force", "--detach", f"{commit}^")
        diff = clone.git("diff", f"{commit}^", commit, "--", clone.source)
        clone.git("apply", input=diff)
        advice = clone.memory.advise(diff=diff)
        clone.git("clean", "-fd")
        warned += bool(advice.undoes)
        reminded += bool(advice.earlier_fixes)
        for undo in advice.undoes:
            print(f"warned on {commit[:9]}: {undo.path}:{undo.line} {undo.action}")
        for fix in advice.earlier_fixes if verbose else ():
            print(f"earlier fix on {commit[:9]}: {fix.path}:{fix.line} {fix.commit[:9]} {fix.subject}")
    return warned, reminded, len(later)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--verbose", action="store_true", help="name each miss")
    arguments = parser.parse_args()
    labels = json.loads(arguments.labels.read_text(encoding="utf-8"))
    clone = Clone(arguments.clone.resolve(), labels["source"])
    clone.git("checkout", "--force", "--detach", labels["start"])
    print("caught {} of {}".format(*caught(clone, labels["fixes"], arguments.verbose)))
    print("named {} of {}".format(*named(clone, labels["fixes"], arguments.verbose)))
    warned, reminded, total = noise(clone, labels["start"], "origin/HEAD", arguments.verbose)
    print(f"noise on {warned} of {total}, and earlier fixes on {reminded}")


if __name__ == "__main__":
    main()
