"""Making episodes of chosen commits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from orgmem.code_history.index import Commit
from orgmem.code_history.results import subject_and_reason
from orgmem.code_history.summaries import commit_of, names_only, sections_of
from orgmem.editing.import_report import ImportReport, Skipped
from orgmem.errors import InvalidQueryError
from orgmem.git.bulk import CommitReader
from orgmem.git.diffs import from_project
from orgmem.git.repository import GitError, Repository
from orgmem.git.work_tree import work_tree_of
from orgmem.records.dates import format_time
from orgmem.records.kinds import Flat

if TYPE_CHECKING:
    from orgmem.services import Services

MAX_COMMITS = 1_000
_MAX_PATHS, _MAX_TESTS = 20, 50


def import_commits(services: Services, revisions: Sequence[str], dry_run: bool) -> ImportReport:
    """Make an episode of each chosen commit.

    An episode's id comes from its commit, so that a second import, on whichever branch, adds nothing.
    """
    report, editor = ImportReport(), services.editor
    commits = list(_read(services, _chosen(Repository(services.store.project), revisions), report))
    with editor.session():
        for commit in commits:
            id = f"fix-{commit.id[:12]}"
            if editor.catalog.has(id):
                report.unchanged += 1
            else:
                report.added += 1
                if not dry_run:
                    editor.add(editor.parse(_episode(services, id, commit)).record)
            if not dry_run and not any(signal["kind"] == "fixed" for signal in editor.catalog.signals([id])):
                fix = {"commits": [commit.id], "subjects": [subject_and_reason(commit.message)[0]]}
                editor.add_signal({"record": id, "kind": "fixed", "timestamp": format_time(commit.date), **fix})
    return report


def _chosen(repository: Repository, revisions: Sequence[str]) -> dict[str, bool]:
    """Tell whether each commit was named by itself, and not as part of a range."""
    if not repository.in_git:
        raise InvalidQueryError(f"{repository.folder} is not in a git repository, so it has no commits to import.")
    chosen: dict[str, bool] = {}
    for revision in revisions:
        start, is_range, end = revision.partition("..")
        ends = [repository.resolve(name or "HEAD") for name in ((start, end) if is_range else (revision,))]
        if not all(ends) or not revision:
            raise InvalidQueryError(f"git knows no commit {revision!r}. Give a commit, or a range such as v1.0..main.")
        try:
            within = repository.log(ends[1], since=ends[0], merges=False, limit=MAX_COMMITS + 1) if is_range else []
        except GitError as error:
            raise InvalidQueryError(f"{revision}: {error}") from error
        chosen = {commit.id: False for commit in reversed(within)} | chosen | ({} if is_range else {ends[0]: True})
    if len(chosen) > MAX_COMMITS:
        raise InvalidQueryError(f"That is over {MAX_COMMITS:,} commits. `query --git` and `advise` need no import.")
    return chosen


def _read(services: Services, chosen: dict[str, bool], report: ImportReport) -> Iterator[Commit]:
    """Yield the commits that were named, and the fixes in the ranges."""
    git = CommitReader(work_tree_of(services.store.project) or services.store.project)
    messages = git.messages(list(chosen))
    with_parents = [message for message in messages if message.parents]
    sections = {id: names_only(files) for id, files in git.touched(with_parents).items()}
    sections |= {id: sections_of(patch) for id, patch in git.patches(with_parents)}
    for message in messages:
        is_named = chosen[message.id]
        if message.id in sections and message.text.strip():
            commit = commit_of(message, sections[message.id])
            if is_named or commit.is_fix:
                yield commit
        elif is_named:
            reason = "has no message" if message.id in sections else "has no parent in this clone to compare it with"
            report.skipped.append(Skipped(message.id[:7], reason))


def _episode(services: Services, id: str, commit: Commit) -> Flat:
    subject, reason = subject_and_reason(commit.message)
    first, _, rest = reason.partition("\n\n")
    paths = [from_project(path, services.store.project) for path in commit.paths]
    return {
        "type": "episode",
        "id": id,
        "episodeType": "failure",
        "timestamp": format_time(commit.date),
        "event": {"description": subject},
        "learning": {"rootCause": " ".join(first.split())},
        "tags": ["revert"] if commit.is_revert else [],
        "paths": paths[:_MAX_PATHS],
        "failedTests": [name for names in commit.tests.values() for name in names][:_MAX_TESTS],
        "source": {"by": "git", "commit": commit.id},
        "body": rest,
    }
