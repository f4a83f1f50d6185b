"""The commits that explain a place in the code."""

from __future__ import annotations

from pathlib import Path

from orgmem.code_history.fixes import Fixes
from orgmem.code_history.index import HistoryIndex
from orgmem.code_history.origins import Traced, Tracer
from orgmem.code_history.results import Why
from orgmem.code_history.why import Place, earlier_fixes, main_origins, place_of, weightiest_fixes
from orgmem.errors import InvalidQueryError
from orgmem.git.bulk import CommitReader
from orgmem.git.repository import GitError, Repository


def explain(fixes: Fixes, project: Path, text: str) -> tuple[Place, Why]:
    """Return the place that a text names, and its commits. Raises NotFoundError or InvalidQueryError."""
    place = place_of(project, text)
    if not fixes.top:
        raise InvalidQueryError(f"{project} is not in a git repository, so its code has no history.")
    path = fixes.prefix + place.path
    why = Why([])
    traced = _trace(fixes, path, place, why) if place.numbers else []

    def find(index: HistoryIndex) -> None:
        origins = main_origins(traced)
        why.commits = list(filter(None, (fixes.read(index, id) for id in origins)))
        why.origins = len(why.commits)
        own_fixes = fixes.file_fixes(index).of([path])[path]
        if place.numbers:
            others = earlier_fixes(traced, own_fixes, origins)
        else:
            others = weightiest_fixes(place, own_fixes, fixes.named())
        why.commits += [fixes.described(index, commit) for commit in others]

    fixes.ask(find)
    _, shallow_ends = CommitReader(fixes.top).head()
    if any(line.origin.commit in shallow_ends for line in traced):
        why.notes.append("The story is cut short, since this clone is shallow. Run `git fetch --unshallow`.")
    elif fixes.missing:
        why.notes.append(f"Some commits may be missing: {fixes.missing}.")
    return place, why


def _trace(fixes: Fixes, path: str, place: Place, why: Why) -> list[Traced]:
    """Follow the lines back, and note those that have no commit yet."""
    assert fixes.top
    tracer = Tracer(fixes.top)
    try:
        traced = tracer.trace(path, place.numbers)
    except GitError as error:
        is_committed = Repository(fixes.top).file_at("HEAD", path) is not None
        why.notes.append(
            f"Git cannot follow these lines: {error}" if is_committed else f"{place.path} is not committed yet."
        )
        return []
    if tracer.uncommitted:
        which = "This line has" if len(place.numbers) == 1 else "Some of these lines have"
        rest = " The answer is for the committed form." if traced else ""
        why.notes.append(f"{which} uncommitted changes.{rest}")
    return traced
