"""The questions orgmem asks of a repository."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from pathlib import Path

from orgmem.errors import OrgmemError
from orgmem.git import objects
from orgmem.git.config import GitConfig
from orgmem.git.objects import Blob, Commit, FileChange, Head, HeadMove
from orgmem.git.run import GitResult, git
from orgmem.git.work_tree import work_tree_of
from orgmem.text.decoding import decode_lines

# The user's settings must neither change the format nor run a program.
_LOG = ("log", "--no-show-signature", "--encoding=UTF-8", "--no-color", "--no-textconv", "--no-renames")
_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--relative")
_PATCH = (
    *("--no-color", "--src-prefix=a/", "--dst-prefix=b/", "--unified=0", "--find-renames"),
    *("--submodule=short", "--ignore-submodules=dirty"),
)
_RAW = ("--raw", "-z", "--no-abbrev")
_RECENT_MOVES = 2_000
_NO_LOCKS = {"GIT_OPTIONAL_LOCKS": "0"}


class GitError(OrgmemError):
    """Git could not answer. The message is its own."""


class Repository:
    """Git as seen from a folder, to which paths are relative.

    Revisions and paths may be untrusted: neither is ever taken for an option, nor a path for a pattern.
    Outside git, or where git fails, an answer is empty unless the method says that it raises GitError.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self.in_git, self.config = folder, work_tree_of(folder) is not None, GitConfig(folder)

    def problem(self) -> str:
        """Return why git cannot open the repository, if it cannot."""
        result = self._git("rev-parse", "--git-dir")
        return "" if result.ok else result.error or f"git exited with {result.code}"

    def git_path(self, name: str) -> Path:
        """Return where git keeps `hooks`, `config` or the like, given its settings and any linked worktree."""
        return self.folder / (self._git("rev-parse", "--git-path", name).text or f".git/{name}")

    def git_folder(self, *, shared: bool = False) -> Path | None:
        """Return this work tree's own, or the one that all linked worktrees share."""
        found = self._git("rev-parse", "--git-common-dir" if shared else "--absolute-git-dir").text
        return self.folder / found if found else None

    def head(self) -> Head:
        commit, _, ref = self._git("rev-parse", "HEAD", "--symbolic-full-name", "HEAD").text.partition("\n")
        return Head(commit, ref if commit else self._git("symbolic-ref", "--quiet", "HEAD").text)

    def default_branch(self, remote: str = "origin") -> str:
        """Return the remote's, as this clone has noted it."""
        prefix = f"refs/remotes/{remote}/"
        return self._git("symbolic-ref", "--quiet", f"{prefix}HEAD").text.removeprefix(prefix)

    def default_tips(self, remote: str = "origin") -> tuple[str, list[str]]:
        """Return the default branch's name, and the distinct commits of its remote-tracking and its local branch.

        If this clone has not noted the remote's default branch, the first usual name that exists is taken.
        If there is no such branch, both are empty.
        """
        noted_name = self.default_branch(remote)
        names = [noted_name] if noted_name else ["main", "master", "trunk"]
        refs_by_name = {name: (f"refs/remotes/{remote}/{name}", f"refs/heads/{name}") for name in names}
        all_refs = [ref for refs in refs_by_name.values() for ref in refs]
        words = self._git("for-each-ref", "--format=%(refname) %(objectname)", *all_refs).text.split()
        commit_by_ref = dict(zip(words[::2], words[1::2], strict=True))
        for name, refs in refs_by_name.items():
            tips = [commit_by_ref[ref] for ref in refs if ref in commit_by_ref]
            if tips:
                return name, list(dict.fromkeys(tips))
        return "", []

    def resolve(self, revision: str) -> str:
        """Return the id of the commit that a revision names."""
        return self._git("rev-parse", "--verify", "--quiet", revisions=[f"{revision}^{{commit}}"]).text

    def is_ancestor(self, earlier: str, later: str) -> bool:
        """Tell whether one commit leads to another. A commit counts as its own ancestor."""
        return self._git("merge-base", "--is-ancestor", revisions=[earlier, later]).ok

    def merge_base(self, one: str, other: str) -> str:
        return self._git("merge-base", revisions=[one, other]).text

    def empty_tree(self) -> str:
        """Return what a first commit is compared with."""
        return self._git("hash-object", "-t", "tree", "--stdin").text

    def log(
        self,
        *tips: str,
        since: str = "",
        paths: Sequence[str] = (),
        globs: Sequence[str] = (),
        without: str = "",
        limit: int | None = None,
        walk: bool = True,
        merges: bool = True,
        first_parent: bool = False,
        full_history: bool = False,
        statuses: str = "",
        mentioning: str = "",
        blob: str = "",
        changes: bool = False,
    ) -> list[Commit]:
        """Return the commits that `tips` have and `since` lacks, newest first. Raises GitError.

        `paths`, `globs` and `without` choose files. `statuses` (of A, M and D) keeps the commits that add, modify
        or delete one; `mentioning` and `blob`, those that bring in or take out that text or content.
        `full_history` also follows branches whose changes a merge dropped, and `walk=False` reads the tips alone.
        With `changes`, each commit lists its files, from the top of the work tree, and comes before its parents.
        """
        revisions = [tip for tip in tips if tip]
        if not revisions:
            return []
        wanted = {
            f"--max-count={limit}": limit is not None,
            "--no-walk": not walk,
            "--no-merges": not merges,
            "--first-parent": first_parent,
            "--full-history": full_history,
            f"--diff-filter={statuses}": statuses,
            f"-S{mentioning}": mentioning,
            f"--find-object={blob}": blob,
        }
        options = [*_RAW, "-c", "--root", "--no-relative", "--topo-order"] if changes else ["--no-patch"]
        options += [f"--format={objects.COMMIT_FORMAT}", *(option for option, on in wanted.items() if on)]
        revisions += [f"^{since}"] if since else []
        result = self._git(*_LOG, *options, revisions=revisions, paths=_pathspecs(paths, globs, without))
        return objects.parse_commits(self._checked(result, "log").output)

    def head_moves(self, limit: int) -> list[HeadMove]:
        """Return HEAD's reflog, newest first."""
        options = ("--walk-reflogs", f"--max-count={limit}", "--date=raw", "--format=%H%x00%gd%x00%gs")
        lines = self._git(*_LOG, *options, revisions=["HEAD"], paths=[]).text.split("\n")
        return [HeadMove(*line.split("\0")) for line in lines if line.count("\0") == 2]

    def committed_after(self, commit: str) -> str:
        """Return the first commit that was made in this work tree after HEAD was last at this one, if any."""
        moves = self.head_moves(_RECENT_MOVES)
        since = list(takewhile(lambda move: move.commit != commit, moves))
        was_there = len(since) < len(moves)
        made = [move.commit for move in since if move.action.startswith("commit")]
        return made[-1] if made and was_there else ""

    def departures(self, limit: int) -> list[FileChange]:
        """Return files renamed or deleted in the index, then in the last `limit` commits, newest first."""
        options = (*_RAW, "-M", "--diff-filter=RD", "--relative")
        offline = {"GIT_NO_LAZY_FETCH": "1"}
        commits = self._git("rev-list", "--topo-order", "--no-merges", f"--max-count={limit}", "HEAD", "--").output
        staged = self._git("diff-index", "--cached", *options, "HEAD", "--", env=offline)
        past = self._git("diff-tree", "--stdin", "-r", "--no-commit-id", *options, input=commits, env=offline)
        return [change for result in (staged, past) if result.ok for change in objects.parse_changes(result.output)]

    def changes(self, old: str, new: str) -> list[FileChange]:
        """Return the files that differ between two commits, with paths from the top of the work tree.

        Raises GitError.
        """
        result = self._git("diff-tree", "-r", *_RAW, "--no-renames", revisions=[old, new], paths=[])
        return objects.parse_changes(self._checked(result, "diff-tree").output)

    def changed_paths(
        self, old: str, new: str = "", *, within: str = ".", without: str = "", deleted: bool = True
    ) -> list[str]:
        """Return the folder's files that differ between `old` and `new`, by default the work tree."""
        options = ["--name-only", "-z", "--no-renames"]
        if not deleted:
            options.append("--diff-filter=d")
        revisions = [old, new] if new else [old]
        return self._git(*_DIFF, *options, revisions=revisions, paths=_pathspecs([within], (), without)).names

    def patch(self, old: str, new: str = "", *, without: str = "") -> str:
        """Return `raw_patch`, decoded."""
        return decode_lines(self.raw_patch(old, new, without=without))

    def raw_patch(self, old: str, new: str = "", *, without: str = "") -> bytes:
        """Return the diff from `old` to `new`, by default the tracked files as they are, in one format without context.

        Raises GitError.
        """
        revisions = [old, new] if new else [old]
        result = self._git(*_DIFF, *_PATCH, revisions=revisions, paths=_pathspecs(without=without), env=_NO_LOCKS)
        return self._checked(result, "diff").output

    def uncommitted(self, *, without: str = "") -> str:
        """Return the diff against HEAD. Records keep digests of it, so its format must stay."""
        return self._git(*_DIFF, revisions=["HEAD"], paths=_pathspecs(["."], (), without)).text

    def files_in(self, commit: str, *paths: str) -> dict[str, Blob]:
        """Return a commit's files at or under these paths. Raises GitError."""
        if not commit:
            return {}
        found = {}
        result = self._git("ls-tree", "-r", "-l", "-z", revisions=[commit], paths=_pathspecs(paths))
        for row in self._checked(result, "ls-tree").names:
            facts, _, path = row.partition("\t")
            mode, _, id, size = facts.split()
            found[path] = Blob(mode, id, int(size) if size.isdigit() else 0)
        return found

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes]:
        """Return contents by id, less those that git lacks. Raises GitError."""
        wanted = "".join(f"{id}\n" for id in set(ids) if id.isalnum())
        if not wanted:
            return {}
        result = self._git("cat-file", "--batch", input=wanted.encode())
        return objects.parse_blobs(self._checked(result, "cat-file").output)

    def file_at(self, revision: str, path: str) -> bytes | None:
        result = self._git("cat-file", "blob", revisions=[f"{revision}:./{path}"])
        return result.output if result.ok else None

    def blob_id(self, path: str) -> str:
        """Return the id that a file of the work tree would have if it were committed."""
        return self._git("hash-object", "--", path).text

    def tracked(self, paths: Sequence[str] = ()) -> list[str]:
        return self._git("ls-files", "-z", paths=_pathspecs(paths)).names

    def checked_out(self, glob: str) -> dict[str, bool]:
        """Return each tracked file that matches, and False for it if a sparse checkout leaves it out."""
        found = {}
        for row in self._git("ls-files", "-z", "-t", paths=_pathspecs(globs=[glob])).names:
            tag, _, path = row.partition(" ")
            found[path] = tag != "S" or os.path.lexists(self.folder / path)
        return found

    def untracked(self) -> list[str]:
        """Return the untracked files, less what git ignores. Raises GitError."""
        return self._checked(self._git("ls-files", "-z", "--others", "--exclude-standard"), "ls-files").names

    def files(self) -> list[str]:
        """Return those tracked, even if `missing`, and those untracked that git does not ignore."""
        return self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard").names

    def missing(self) -> list[str]:
        """Return the tracked files that the work tree lacks."""
        return self._git("ls-files", "-z", "--deleted").names

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Return which of these paths git ignores and does not track."""
        listed = b"\0".join(map(os.fsencode, paths))
        return set(self._git("check-ignore", "-z", "--stdin", input=listed).names) if listed else set()

    def attribute(self, name: str, path: str) -> str:
        return "".join(self._git("check-attr", "-z", name, "--", path).names[2:])

    def mentions(self, text: str, glob: str) -> bool:
        """Tell whether a matching file, tracked or not, holds this text."""
        return self._git("grep", "-q", "--untracked", "-F", "-e", text, paths=_pathspecs(globs=[glob])).ok

    def _git(
        self,
        *arguments: str,
        revisions: Sequence[str] = (),
        paths: Sequence[str] | None = None,
        input: bytes = b"",
        env: Mapping[str, str] | None = None,
    ) -> GitResult:
        if not self.in_git:
            return GitResult(128, b"", f"{self.folder} is not in a git repository")
        dashed = [revision for revision in revisions if revision.startswith("-")]
        # Not `--end-of-options`: `git diff` looks for `--no-index` beyond it.
        if dashed:
            return GitResult(128, b"", f"{dashed[0]!r} is not a revision")
        return self._run([*arguments, *revisions, *(() if paths is None else ("--", *paths))], input, env or {})

    def _run(self, arguments: list[str], input: bytes, env: Mapping[str, str]) -> GitResult:
        return git(self.folder, *arguments, input=input, env=env)

    def _checked(self, result: GitResult, command: str) -> GitResult:
        if not result.ok:
            raise GitError(result.error or f"git {command} exited with {result.code}")
        return result


def _pathspecs(paths: Sequence[str] = (), globs: Sequence[str] = (), without: str = "") -> list[str]:
    chosen = [*(f":(literal){path}" for path in paths), *(f":(glob){glob}" for glob in globs)]
    return [*(chosen or [":/"]), f":(exclude,literal){without}"] if without else chosen
