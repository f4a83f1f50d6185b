"""Whether a commit may take the place of the one that is published."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgmem.errors import OrgmemError
from orgmem.forges.markers import in_ci
from orgmem.git.remote import Remote
from orgmem.git.repository import Repository
from orgmem.org.errors import OrgError

if TYPE_CHECKING:
    from orgmem.org.publishing import Publication
    from orgmem.services import Services

_REMOTE_SECONDS = 20


def is_behind(services: Services, commit: str, last: Publication) -> bool:
    """Return whether the published commit builds on this one, and False if this one may replace it.

    Where neither is seen to build on the other, only the tip of the default branch may. Any other raises OrgError.
    """
    repository = Repository(services.store.folder)
    if not last.commit or repository.is_ancestor(last.commit, commit):
        return False
    if repository.is_ancestor(commit, last.commit):
        return True
    if _is_default_here(repository, commit, last) or _is_default_on_remote(services, commit, last):
        return False
    raise OrgError(
        f"Nothing was published: this checkout's history lacks {last.commit[:7]}, the commit that was published last, "
        "so newer records could be lost. Sync from the latest commit of the default branch, with its whole history. "
        "To start afresh, run `orgmem org remove` first."
    )


def _is_default_here(repository: Repository, commit: str, last: Publication) -> bool:
    """Return whether this clone shows that the default branch is at `commit`, and has gone another way than `last`.

    That is so after a published branch was squashed or abandoned, or after the history was rewritten.
    """
    if not repository.merge_base(last.commit, commit):
        return False
    _, tips = repository.default_tips()
    return commit in tips and all(repository.is_ancestor(tip, commit) for tip in tips)


def _is_default_on_remote(services: Services, commit: str, last: Publication) -> bool:
    """Ask the remote whether its default branch is at `commit`, for a clone that lacks the published one."""
    review_branch = services.config.read().review_branch
    try:
        remote = Remote(
            services.store.folder, None, review_branch, seconds=_REMOTE_SECONDS, prompts=False, in_ci=in_ci()
        )
        if remote.advertised().default != commit:
            return False
    except OrgmemError as error:
        services.reporter.notice(str(error))
        return False
    if remote.shallow or not last.synced_at:
        return True
    # The whole history is here, so the published commit is not on the default branch. It may yet be pushed there.
    return remote.committed_at(commit) >= int(last.synced_at.timestamp())
