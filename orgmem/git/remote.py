"""A clone and its remote, by git's plumbing alone: the work tree, index, HEAD and hooks are never involved."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from orgmem.errors import InvalidQueryError, OrgmemError
from orgmem.git.objects import Blob
from orgmem.git.repository import Repository
from orgmem.git.run import GitResult, git
from orgmem.git.work_tree import work_tree_of

_SETTINGS = (
    *(f"core.hooksPath={os.devnull}", "core.fsmonitor=false", "core.splitIndex=false", "core.sparseCheckout=false"),
    *("gc.auto=0", "maintenance.auto=false"),
)
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS": "false",
    "SSH_ASKPASS_REQUIRE": "force",
}
_IDENTITY = {"NAME": "orgmem", "EMAIL": "orgmem@noreply.invalid"}
_USUAL_DEFAULTS = ("main", "master")
_DEPTHS = (32, 128, 512, 2048)
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@|\?[^\s'\"]*=[^\s'\"]*")


class RemoteError(OrgmemError):
    """The remote is missing, out of reach, or refused."""


class Tips(NamedTuple):
    """The commits of the review branch and of the default branch. One that does not exist is empty."""

    review: str = ""
    default: str = ""


class Advertised(NamedTuple):
    """What the remote has now. Whatever does not exist is empty.

    `kept` is the last commit that orgmem pushed to the review branch, under a ref that outlives the branch.
    """

    review: str
    kept: str
    default: str
    default_name: str


class Remote(Repository):
    """Paths are from the top of the work tree, and RemoteError takes the place of GitError."""

    def __init__(
        self, project: Path, name: str | None, branch: str, *, seconds: float, prompts: bool, in_ci: bool
    ) -> None:
        """Choose the remote.

        All talk with the remote ends within `seconds`. Raises RemoteError if there is no such remote.
        """
        top = work_tree_of(project)
        if not top:
            raise RemoteError(f"{project} is not in a git repository, so it has no review branch.")
        super().__init__(top)
        self.branch, self.deadline = branch, time.monotonic() + seconds
        self._env = {"LC_ALL": "C"}
        if not prompts:
            # A CI server may hand over its credentials through GIT_ASKPASS; on a desktop that opens a window.
            self._env |= _NO_PROMPTS if in_ci else _NO_PROMPTS | {"GIT_ASKPASS": ""}
        self.name, self._url = self._choose(name)
        self._review_ref = f"refs/remotes/{self.name}/{branch}"
        # Our own ref, since moving `origin/main` would defeat a later `git push --force-with-lease`.
        self._default_ref = f"refs/orgmem/{self.name}/default"
        self.kept_ref = f"refs/orgmem/kept/{branch}"
        self._fetched_kept_ref = f"refs/orgmem/{self.name}/last-push"
        self._depths = list(_DEPTHS)

    @property
    def branch_is_valid(self) -> bool:
        return self._git("check-ref-format", f"refs/heads/{self.branch}").ok

    @property
    def local(self) -> bool:
        return self._url.startswith("file://") or not re.match(r"[^/\\]{2,}:", self._url)

    @cached_property
    def _shallow_file(self) -> Path:
        if (self.folder / ".git").is_dir():
            return self.folder / ".git" / "shallow"
        return self.git_path("shallow")

    @property
    def shallow(self) -> bool:
        return self._shallow_file.is_file()

    def advertised(self) -> Advertised:
        """Ask the remote where its review branch and its default branch are."""
        names = (f"refs/heads/{name}" for name in (self.branch, *_USUAL_DEFAULTS))
        listed = self._git("ls-remote", "--symref", "--", self.name, "HEAD", self.kept_ref, *names)
        if not listed.ok:
            raise RemoteError(f"Cannot reach {self.name}: {reason_of(listed)}")
        commits = {ref: id for id, ref in re.findall(r"^(\w+)\t(.+)$", listed.text, re.MULTILINE)}
        head = re.search(r"^ref: refs/heads/(.+)\tHEAD\n\w+\tHEAD$", listed.text, re.MULTILINE)
        if head:
            default_name, default = head[1], commits["HEAD"]
        else:
            default_name = next((name for name in _USUAL_DEFAULTS if f"refs/heads/{name}" in commits), "")
            default = commits.get(f"refs/heads/{default_name}", "")
        if default_name == self.branch:
            raise RemoteError(f"{self.branch} is the default branch of {self.name}. Name another as the review branch.")
        return Advertised(
            review=commits.get(f"refs/heads/{self.branch}", ""),
            kept=commits.get(self.kept_ref, ""),
            default=default,
            default_name=default_name,
        )

    def fetch(self, advertised: Advertised) -> Tips:
        """Fetch the review branch and the default one; in a shallow clone, back to about where they meet.

        If the review branch has been deleted, the commit that was kept of it takes its place.
        """
        refspecs = []
        review_ref = ""
        if advertised.review:
            review_ref = self._review_ref
            refspecs.append(f"+refs/heads/{self.branch}:{review_ref}")
        elif advertised.kept:
            review_ref = self._fetched_kept_ref
            refspecs.append(f"+{self.kept_ref}:{review_ref}")
        if advertised.default:
            refspecs.append(f"+refs/heads/{advertised.default_name}:{self._default_ref}")
        if not refspecs:
            return Tips()

        while True:
            self._fetch(refspecs, self._depths[0] if review_ref else 0)
            tips = Tips(
                review=self.resolve(review_ref) if review_ref else "",
                default=self.resolve(self._default_ref) if advertised.default else "",
            )
            if not (tips.review and tips.default):
                return tips
            can_fetch_deeper = self.shallow and len(self._depths) > 1
            if not can_fetch_deeper or self.merge_base(tips.review, tips.default):
                return tips
            del self._depths[0]  # the branches do not meet yet, so this and later fetches go deeper

    def fetched(self) -> Tips:
        """Return the two branches as they were fetched last, by orgmem or by the user."""
        review = self.resolve(self._review_ref)
        if not review:
            return Tips()
        refs = (self._default_ref, *(f"refs/remotes/{self.name}/{name}" for name in ("HEAD", *_USUAL_DEFAULTS)))
        newest = self._git("for-each-ref", "--count=1", "--sort=-committerdate", "--format=%(objectname)", *refs)
        return Tips(review, newest.text)

    def committed_at(self, commit: str) -> int:
        """Return when a commit was made, in Unix time. A rebase renews this, unlike the author's date."""
        return int(self._must("rev-list", "--max-count=1", "--timestamp", commit, "--").split()[0])

    def remember(self, commit: str) -> None:
        """Note where the review branch is now, or that it is gone."""
        self._git("update-ref", *((self._review_ref, commit) if commit else ("-d", self._review_ref)))

    def commit(self, parents: list[str], carried: Mapping[str, Blob], files: Mapping[str, bytes], message: str) -> str:
        """Commit the last parent's tree with these blobs and files, built in an index of its own.

        Mode 0 deletes a path.
        """
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(prefix="orgmem-") as scratch:
            entries = {**carried, **self._write_blobs(files, Path(scratch))}
            index = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
            rows = b"".join(os.fsencode(f"{blob.mode} {blob.id}\t{path}\0") for path, blob in entries.items())
            self._must("read-tree", "--", parents[-1], env=index)
            self._must("update-index", "-z", "--index-info", input=rows, env=index)
            tree = self._must("write-tree", "--missing-ok", env=index)
        arguments = ("commit-tree", tree, *(word for parent in parents for word in ("-p", parent)))
        stand_in = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in _IDENTITY.items()}
        own = self._git("-c", "user.useConfigOnly=true", *arguments, input=message.encode())
        return own.text or self._must(*arguments, input=message.encode(), env=stand_in)

    def send(self, commit: str, *, replacing_kept: str | None) -> str:
        """Push a commit to the review branch, and return why the remote refused, if it did.

        The branch is never forced, so whatever another job pushed first stays. The kept ref moves with it, provided
        that it is still at `replacing_kept`. With None, the branch alone is pushed.
        """
        options = ["--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"]
        refspecs = [f"{commit}:refs/heads/{self.branch}"]
        if replacing_kept is not None:
            options += ["--atomic", f"--force-with-lease={self.kept_ref}:{replacing_kept}"]
            refspecs.append(f"{commit}:{self.kept_ref}")
        result = self._git("push", *options, "--", self.name, *refspecs)
        return "" if result.ok else reason_of(result)

    def _run(self, arguments: list[str], input: bytes, env: Mapping[str, str]) -> GitResult:
        talks = arguments[0] in ("ls-remote", "fetch", "push")
        timeout = max(self.deadline - time.monotonic(), 0.1) if talks else 60
        settings = (word for setting in _SETTINGS for word in ("-c", setting))
        return git(self.folder, *settings, *arguments, input=input, env={**self._env, **env}, timeout=timeout)

    def _checked(self, result: GitResult, command: str) -> GitResult:
        if not result.ok:
            raise RemoteError(f"git {command} failed: {reason_of(result)}")
        return result

    def _must(self, *arguments: str, input: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return self._checked(self._git(*arguments, input=input, env=env), arguments[0]).text

    def _write_blobs(self, files: Mapping[str, bytes], scratch: Path) -> dict[str, Blob]:
        """Write the files into git, from copies, so that what is committed is what was checked."""
        copies = [scratch / str(number) for number in range(len(files))]
        for copy, data in zip(copies, files.values(), strict=True):
            copy.write_bytes(data)
        listed = b"".join(os.fsencode(copy) + b"\n" for copy in copies)
        ids = self._must("hash-object", "-w", "--no-filters", "--stdin-paths", input=listed).split()
        return {path: Blob("100644", id) for path, id in zip(files, ids, strict=True)}

    @cached_property
    def _own_depth(self) -> int:
        return int(self._git("rev-list", "--count", "HEAD").text or 1)

    def _fetch(self, refspecs: list[str], more: int) -> None:
        options = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--refmap="]
        if self.shallow:
            options.append(f"--depth={self._own_depth + more}")  # less would cut the history that the clone has
        lock = self._shallow_file.with_name("shallow.lock")
        locked_before = lock.exists()
        result = self._git("fetch", *options, "--", self.name, *refspecs)
        if _timed_out(result) and not locked_before:
            lock.unlink(missing_ok=True)  # a killed git leaves it, and every later fetch would fail
        if not result.ok:
            raise RemoteError(f"Cannot fetch from {self.name}: {reason_of(result)}")

    def _choose(self, name: str | None) -> tuple[str, str]:
        urls = self.config.remotes()
        if not urls:
            opened = self._git("rev-parse", "--git-dir")
            if not opened.ok:
                raise RemoteError(reason_of(opened))
            raise RemoteError("This repository has no remote. Add one with `git remote add origin URL`.")
        name = name or (next(iter(urls)) if len(urls) == 1 else "origin")
        if name not in urls:
            raise InvalidQueryError(f"--remote takes the name of one of this repository's remotes: {', '.join(urls)}.")
        return name, urls[name]


def reason_of(result: GitResult) -> str:
    """Return Git's complaint in one line, without the credentials that a URL may hold."""
    from orgmem.text.secrets.redaction import redact

    if _timed_out(result):
        return "it did not answer in time."
    lines = (re.sub(r"^(remote: *|fatal: |error: |! )+", "", line.strip()) for line in result.error.splitlines())
    telling = [line for line in lines if line and not line.startswith(("hint:", "To ", "failed to push some refs"))]
    text = _CREDENTIALS.sub("", "; ".join(" ".join(line.split()).rstrip(".") for line in telling[:3]))
    return (redact(text)[:400] or f"git exited with {result.code}") + "."


def _timed_out(result: GitResult) -> bool:
    return result.code == 127 and "timed out" in result.error
