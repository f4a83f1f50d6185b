"""The lines that undo a fix or trip a guard, as GitHub's workflow commands and as GitLab's Code Quality report."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple

from orgmem.text.lines import one_line, visible

if TYPE_CHECKING:
    from orgmem.advice.advise import Advice

_SHOWN_BY_GITHUB = 10  # warnings, for each step


class Annotation(NamedTuple):
    """`path` is from the top of the repository, and `cause` is a commit or a record."""

    path: str
    line: int
    check: str
    cause: str
    message: str


def annotations_for(advice: Advice, folder: str = ".") -> Iterator[Annotation]:
    """Yield a mark for each undone fix and flagged line.

    `folder` is the project's, in the repository. An undoing that one of the commits announces is left alone.
    """

    def at(path: str, line: int, check: str, cause: str, *said: str) -> Annotation:
        message = visible(one_line(" ".join(said), 1_000))
        return Annotation(str(PurePosixPath(folder, path)), max(line, 1), check, cause, message)

    for undo in advice.undoes:
        if not undo.intended:
            said = f"This {undo.action}: “{undo.subject}”."
            yield at(undo.path, undo.line, "undone-fix", undo.commit, said, *(undo.lesson or [undo.reason]))
    lessons = {tip.id: [f"“{tip.title}”.", *tip.lesson] for tip in advice.tips}
    for id, path, line, _ in advice.violations:
        yield at(path, line, "guard", id, f"This line trips the guard of {id}.", *lessons.get(id, ()))


def workflow_commands(found: Sequence[Annotation]) -> list[str]:
    def data(text: str) -> str:
        return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A").replace("##[", "## [")

    def value(text: str) -> str:
        return data(text).replace(":", "%3A").replace(",", "%2C")

    return [
        f"::warning file={value(item.path)},line={item.line},title=orgmem {item.check}::{data(item.message)}"
        for item in found[:_SHOWN_BY_GITHUB]
    ]


def code_quality(found: Sequence[Annotation]) -> list[dict[str, Any]]:
    """Return the annotations as GitLab's report.

    GitLab shows one finding for each fingerprint. Ours leave the line out, so that a finding may move.
    """
    seen: Counter[tuple[str, str]] = Counter()
    report = []
    for one in found:
        key = (one.path, one.cause)
        seen[key] += 1
        report.append(
            {
                "description": one.message,
                "check_name": f"orgmem/{one.check}",
                "fingerprint": hashlib.sha256(ascii((key, seen[key])).encode()).hexdigest(),
                "severity": "major",
                "location": {"path": one.path, "lines": {"begin": one.line}},
            }
        )
    return report
