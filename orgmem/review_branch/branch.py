"""What the review branch holds, and its next commit. Paths are from the top of the work tree."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property

from orgmem.git.objects import Blob
from orgmem.git.remote import Advertised, Remote, Tips
from orgmem.reporting import count

# The subject of a branch's first commit. It tells a branch that was never merged from one that was, so it must stay.
_START = "Start a review with"


def fetch_review(remote: Remote, advertised: Advertised, folder: str) -> ReviewBranch:
    """Fetch the review branch. One that was deleted lives on if it holds files that came after its merge."""
    tips = remote.fetch(advertised)
    branch = ReviewBranch(remote, tips, folder, exists=bool(advertised.review))
    if advertised.review or branch.went_on_after_merge():
        return branch
    return ReviewBranch(remote, Tips(default=tips.default), folder, exists=False)


class ReviewBranch:
    """The branch as fetched. A file has been reviewed once the default branch has had it, even if it is gone now."""

    def __init__(self, remote: Remote, tips: Tips, folder: str, *, exists: bool = True) -> None:
        self._remote, self.tips, self._folder = remote, tips, folder
        self.exists = exists

    @cached_property
    def files(self) -> dict[str, Blob]:
        return self._remote.files_in(self.tips.review, self._folder)

    def unreviewed(self, paths: Iterable[str]) -> list[str]:
        """Return those of the branch's files that neither the default branch nor the checked-out one has had."""
        paths = list(paths)
        if not paths:
            return []
        had = self.ever_in(self.tips.default, self._remote.resolve("HEAD"), since=self._base)
        had.update(self._remote.files_in(self._base, self._folder))
        return [path for path in paths if path not in had]

    def ever_in(self, *commits: str, since: str = "") -> set[str]:
        """Return the store's paths that the history of these commits touches."""
        log = self._remote.log(
            *commits, since=since, paths=[self._folder], merges=False, full_history=True, changes=True
        )
        return {change.path for commit in log for change in commit.changes}

    def went_on_after_merge(self) -> bool:
        """Return whether the branch was merged, and has commits that its last merge did not cover.

        Otherwise a reviewer has decided on all of it: by merging it, or by deleting it unmerged.
        """
        review, default = self.tips
        if not review or self._base == review:
            return False
        if not self._base:
            return True  # the history is too short to tell, so nothing is dropped
        taken = self._taken_by_default.intersection(self._changes(review))
        if taken:
            # A squash or a rebase rejects what it leaves out, unless that was pushed while it was on its way.
            return self._remote.committed_at(review) > self._merged_at(taken)
        for commit in self._remote.log(review, since=default, first_parent=True):
            if commit.subject.startswith(_START):
                return False
            if len(commit.parents) > 1:
                return True  # it took in the default branch, as the first push after a squash or a rebase does
        return True  # its first commit is in the default branch

    def commit(self, files: Mapping[str, bytes], summary: str) -> str:
        """Make a commit that adds these files to the branch, and return its id."""
        added = count(len(files), "memory file")
        subject = f"Add {added} for review" if self.exists else f"{_START} {added}"
        message = f"{subject}\n\n{summary}\n"
        return self._remote.commit(*self._starting_point(), files, message)

    @cached_property
    def _base(self) -> str:
        return self._remote.merge_base(*self.tips) if all(self.tips) else ""

    @cached_property
    def _taken_by_default(self) -> set[str]:
        """The files that the default branch has gained since the base, even if it has lost them again."""
        touched = self.ever_in(self.tips.default, since=self._base)
        return touched - self._remote.files_in(self._base, self._folder).keys()

    def _merged_at(self, paths: set[str]) -> int:
        """Return when the default branch gained the last of these files, in Unix time. Later edits do not count."""
        log = self._remote.log(
            self.tips.default, since=self._base, paths=[self._folder], merges=False, full_history=True, changes=True
        )
        missing = set(paths)
        for commit in reversed(log):
            missing.difference_update(change.path for change in commit.changes)
            if not missing:
                return self._remote.committed_at(commit.id)
        return 0

    def _starting_point(self) -> tuple[list[str], dict[str, Blob]]:
        """Return the next commit's parents, and the changes to carry over onto the last one's tree."""
        review, default = self.tips
        if not review or self._base == review:
            return [default], {}
        if self._base in ("", default):
            return [review], {}
        changes = self._changes(review)
        if self._taken_by_default.isdisjoint(changes):
            return [review], {}
        # After a squash or a `pull`, git cannot tell that these files were merged. Unless the branch takes in the
        # default one, its next merge would conflict with the reviewer's edits and bring back what they deleted.
        settled = self._taken_by_default.union(self._changes(default))
        return [review, default], {path: blob for path, blob in changes.items() if path not in settled}

    def _changes(self, commit: str) -> dict[str, Blob]:
        """Return what differs from the base.

        A deleted file has the mode 0, which is also how an index is told of one.
        """
        changes = self._remote.changes(self._base, commit)
        return {change.path: Blob(change.mode, change.blob or "0" * len(commit)) for change in changes}
