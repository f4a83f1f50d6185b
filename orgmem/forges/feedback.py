"""What a pull or merge request is told: the run's verdicts, and the advice on its change."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from orgmem.advice.brief import DEFAULT_BUDGET, brief
from orgmem.forges.annotations import annotations_for, code_quality, workflow_commands
from orgmem.forges.ci import ci_fields, request_thread
from orgmem.forges.comments import CommentError, Outcome, keep_comment
from orgmem.forges.verdicts import FailureNote
from orgmem.git.work_tree import work_tree_of
from orgmem.text.markdown import markdown_code, markdown_text

if TYPE_CHECKING:
    from orgmem.advice.advise import Advice

# For the verdicts, and again for the advice. GitHub refuses a comment of over 65,536 characters.
_MAX_PART = 30_000
_NOTHING = "There is nothing to report any more."


class Feedback:
    """`project` is the folder that the advice's paths start from. Each project has a comment of its own."""

    def __init__(self, advice: Advice, project: Path, verdicts: Sequence[FailureNote] = ()) -> None:
        self._advice, self._verdicts = advice, verdicts
        self._folder = project.relative_to(work_tree_of(project) or project).as_posix()
        self._annotations = list(annotations_for(advice, self._folder))

    def workflow_commands(self) -> list[str]:
        """Return lines that a GitHub Actions step prints to annotate the change."""
        return workflow_commands(self._annotations)

    def code_quality(self) -> list[dict[str, Any]]:
        """Return the annotations as GitLab's Code Quality report."""
        return code_quality(self._annotations)

    def markdown(self, budget: int = DEFAULT_BUDGET) -> str:
        """Empty when there is nothing to say. A past failure in the same file is not enough."""
        advice, parts = self._advice, _failures(self._verdicts)
        if advice.undoes or advice.violations or any(tip.id not in advice.same_file_only for tip in advice.tips):
            parts.append(brief(advice, markdown=True, budget=min(budget, _MAX_PART)))
        return "\n\n".join([self._heading(), *parts]) if parts else ""

    def comment(self, token: str, budget: int = DEFAULT_BUDGET) -> Outcome:
        """Write or update the comment on the request that this CI job is for. Raises CommentError."""
        thread = request_thread()
        if not thread:
            raise CommentError("This is not a job for a pull or merge request on GitHub or GitLab.")
        text, marker = self.markdown(budget), f"<!-- orgmem {quote(self._folder).replace('-', '%2D')} -->"
        return keep_comment(thread, token, marker, text or f"{self._heading()}\n\n{_NOTHING}", create=bool(text))

    def _heading(self) -> str:
        folder = f" in {markdown_code(self._folder)}" if self._folder != "." else ""
        commit = ci_fields().get("commit", "")[:7]
        return f"## orgmem{folder} at {markdown_text(commit)}" if commit else f"## orgmem{folder}"


def _failures(verdicts: Sequence[FailureNote]) -> list[str]:
    """Return the failures as Markdown.

    Every line opens with marks of ours, so that none is a quick action or a workflow command.
    """
    blocks: list[str] = []
    room = _MAX_PART
    for job, heading, rows in verdicts:
        lines = [
            f"- **{markdown_text(label)}:** {markdown_text(text)}" for label, text in [("Job", job), *rows] if text
        ]
        block = "\n".join([f"### {markdown_text(heading)}\n", *lines])
        room = room - len(block) - 2
        if room < 0:
            return [*blocks, f"{len(verdicts) - len(blocks):,} more left out; see the jobs' logs."]
        blocks.append(block)
    return blocks
