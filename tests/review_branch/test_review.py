"""The review branch, with real clones of a bare repository on disk."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from project import Project

from orgmem import InvalidQueryError, Memory, OrgmemError
from orgmem.git.remote import reason_of
from orgmem.git.run import GitResult
from orgmem.review_branch.pull import waiting

REVIEW = "orgmem/review"


class Team:
    """A maintainer's clone, the remote, and as many more clones as a test wants."""

    def __init__(self, project):
        self.maintainer, self.remote, self._clones = project, Project(project.root.parent / "remote.git"), 0
        project.commit("Second")
        project.git("clone", "-q", "--bare", ".", str(self.remote.root))
        project.git("remote", "add", "origin", str(self.remote.root))

    def clone(self, *, shallow=True):
        self._clones += 1
        clone = Project(self.remote.root.with_name(f"clone-{self._clones}"))
        depth = ["--depth=1"] if shallow else []
        self.maintainer.git("clone", "-q", *depth, self.remote.root.as_uri(), str(clone.root))
        return clone

    def job(self, *names, shallow=True):
        """A throw-away checkout that records and pushes."""
        clone = self.clone(shallow=shallow)
        for name in names:
            episode(clone, name)
        push(clone)
        return clone

    def proposed(self):
        """What a pull request from the review branch would show."""
        return self.remote.git("diff", "--name-status", f"main...{REVIEW}").splitlines()

    def merge(self, how="--no-ff"):
        self.maintainer.git("fetch", "-q")
        self.maintainer.git("merge", how, "--no-commit", f"origin/{REVIEW}")
        self.publish()

    def publish(self):
        self.maintainer.commit()
        self.maintainer.git("push", "-q", "origin", "main")


@pytest.fixture
def team(project):
    return Team(project)


def episode(project, name, text="It broke"):
    return project.write(
        f"episodes/2026/03/{name}.yaml",
        f"episode:\n  id: {name}\n  type: failure\n  timestamp: 2026-03-01\n  event:\n    description: {text}\n",
    )


def added(*names, under=""):
    return [f"A\t{under}.claude/memory/episodes/2026/03/{name}.yaml" for name in names]


def push(project, **options):
    with Memory.open(project.root) as memory:
        return memory.push(**options)


def pull(project, **options):
    with Memory.open(project.root) as memory:
        return memory.pull(**options)


def waiting_in(project):
    with Memory.open(project.root) as memory:
        return waiting(memory._services)


def waiting_ids(project):
    return [record["id"] for record in waiting_in(project).records]


def hook(folder, name, script):
    (folder / "hooks").mkdir(exist_ok=True)
    (folder / "hooks" / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / "hooks" / name).chmod(0o755)


def test_push_sends_only_new_valid_memory_files(team):
    for name in ("edited", "deleted", "moved"):
        episode(team.maintainer, name)
    team.publish()
    clone = team.clone()
    episode(clone, "new")
    episode(clone, "edited", "Changed")
    episode(clone, "deleted").unlink()
    episode(clone, "moved").rename(clone.store / "episodes/moved.yaml")
    episode(clone, "leaky", "Cloning https://bot:" + "hunter2hunter2@example.com/app failed")
    episode(clone, "mine")
    (clone.root / ".gitignore").write_text("mine.yaml\n")
    clone.write("episodes/broken.yaml", "episode: [")
    clone.write("episodes/link.yaml", "").unlink()
    (clone.store / "episodes/link.yaml").symlink_to(episode(team.maintainer, "outside"))
    clone.write("other-tool.yaml", "a: 1")
    (clone.root / "code.py").write_text("pass\n")

    result = clone.json("push")

    assert team.proposed() == added("new")
    assert [file["id"] for file in result["files"]] == ["new"]
    skipped = {os.path.basename(entry["path"]) for entry in result["skipped"]}
    assert skipped == {"moved.yaml", "leaky.yaml", "mine.yaml", "broken.yaml", "link.yaml"}
    assert clone.run("push").stdout == "Nothing to push.\n"


def test_push_from_a_detached_feature_commit_without_identity_leaves_the_checkout_alone(team, monkeypatch):
    clone = team.clone()
    clone.git("checkout", "-q", "--detach")
    episode(clone, "of-the-feature")
    head = clone.commit("Unfinished work")
    episode(clone, "new")
    clone.git("add", "-A")
    for name in ("pre-push", "reference-transaction", "post-index-change"):
        hook(clone.root / ".git", name, "echo ran > hook-ran")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    index = (clone.root / ".git/index").read_bytes()

    assert push(clone, dry_run=True).files
    assert not team.remote.git("branch", "--list", REVIEW)
    push(clone)

    assert team.proposed() == added("new")
    assert team.remote.git("rev-parse", f"{REVIEW}^") == team.remote.git("rev-parse", "main")
    assert (clone.git("rev-parse", "HEAD"), (clone.root / ".git/index").read_bytes()) == (head, index)
    assert not (clone.root / "hook-ran").exists()


def test_a_project_in_a_subfolder(team):
    (team.maintainer.root / "服务 [a]").mkdir()
    Memory.open(team.maintainer.root / "服务 [a]", create=True, search_parents=False).close()
    team.publish()
    first, second = (Project(team.clone().root / "服务 [a]") for _ in range(2))
    episode(first, "new")
    push(first)
    assert waiting_ids(second) == ["new"]
    assert waiting_ids(team.maintainer) == []
    assert [file.path for file in pull(second).files] == [".claude/memory/episodes/2026/03/new.yaml"]


@pytest.mark.parametrize("setting", ["main", "release/1.0", "orgmem/../main", "orgmem/x:refs/heads/main"])
def test_a_repository_cannot_aim_the_push_elsewhere(team, setting):
    team.maintainer.write("config.yaml", f"reviewBranch: {setting}\n")
    episode(team.maintainer, "new")
    assert push(team.maintainer).branch == REVIEW
    assert team.remote.git("branch", "--format=%(refname:short)").split() == ["main", REVIEW]


def test_other_branches_and_remotes(team):
    team.maintainer.write("config.yaml", "reviewBranch: orgmem/inbox\n")
    episode(team.maintainer, "new")
    with pytest.raises(OrgmemError, match="is the default branch"):
        push(team.maintainer, branch="main")
    with pytest.raises(InvalidQueryError, match="--branch"):
        push(team.maintainer, branch="a:main")
    with pytest.raises(InvalidQueryError, match="origin"):
        push(team.maintainer, remote="upstream")
    assert push(team.maintainer).commit == team.remote.git("rev-parse", "orgmem/inbox")


def test_a_refused_push_says_why_in_one_line(team):
    hook(team.remote.root, "pre-receive", "echo 'Read-only, see https://bot:s3cr3t@example.com/rules'; exit 1")
    file = episode(team.maintainer, "new")
    [line] = team.maintainer.run("push", code=1).stderr.splitlines()
    assert "Read-only" in line
    assert "s3cr3t" not in line
    assert file.exists()


def test_a_token_used_as_the_user_name_is_not_shown():
    reason = reason_of(GitResult(128, b"", "fatal: unable to access 'https://abc123@example.com/a.git/': error 403"))
    assert reason == "unable to access 'https://example.com/a.git/': error 403."


def test_a_different_file_of_the_same_name_is_reported_and_not_replaced(team):
    team.job("same")
    clone = team.clone()
    episode(clone, "same", "Something else")
    assert "differs" in next(iter(push(clone).skipped.values()))
    assert waiting_in(team.maintainer).records[0]["event"]["description"] == "It broke"


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_after_a_merge_the_reviewers_decisions_stand(team, how):
    author = team.job("kept", "rejected", shallow=False)
    team.merge(how)
    episode(team.maintainer, "kept", "Reworded")
    episode(team.maintainer, "rejected").unlink()
    team.publish()
    for _ in range(40):  # past the depth of a shallow clone's first fetch
        team.maintainer.git("commit", "-q", "--allow-empty", "-m", "Work")
    team.publish()

    assert waiting_ids(team.clone()) == waiting_ids(team.maintainer) == []
    assert pull(team.clone()).files == []
    team.job("later")
    assert push(author).files == []
    assert team.proposed() == added("later")
    assert waiting_ids(team.clone()) == ["later"]
    team.merge(how)
    assert sorted(file.stem for file in team.maintainer.store.rglob("03/*.yaml")) == ["kept", "later"]


def test_catching_up_keeps_what_came_after_the_squashed_commit(team):
    team.job("first")
    team.maintainer.git("fetch", "-q")
    team.job("second")
    team.maintainer.git("merge", "--squash", f"origin/{REVIEW}")
    team.publish()
    team.job("third")
    assert team.proposed() == added("second", "third")


def test_a_branch_that_is_deleted_unmerged_starts_again(team):
    team.job("dropped")
    assert waiting_ids(team.maintainer) == ["dropped"]
    team.remote.git("branch", "-D", REVIEW)
    assert waiting_ids(team.maintainer) == pull(team.maintainer).files == []
    team.job("new")
    assert team.proposed() == added("new")
    assert waiting_ids(team.maintainer) == ["new"]


def test_pull_copies_valid_files_and_overwrites_nothing(team):
    other = team.clone(shallow=False)
    for name in ("good", "present", "elsewhere"):
        episode(other, name)
    other.write("signals/seen.yaml", "signal: {record: good, kind: seen, timestamp: 2026-03-02T00:00:00Z}")
    other.write("episodes/broken.yaml", "episode: [")
    episode(other, "huge", "x" * 1_000_001)
    (other.store / "episodes/link.yaml").symlink_to("2026/03/good.yaml")
    other.commit()
    other.git("push", "-q", "origin", f"HEAD:refs/heads/{REVIEW}")
    mine = episode(team.maintainer, "present", "Mine")
    episode(team.maintainer, "elsewhere").rename(team.maintainer.store / "episodes/elsewhere.yaml")

    assert [signal["record"] for signal in waiting_in(team.maintainer).signals] == ["good"]
    assert len(pull(team.maintainer, dry_run=True).files) == 2
    done = team.maintainer.run("pull")

    assert "Copied 2 files" in done.stdout
    assert done.stderr.count("Skipped") == 4
    assert "Mine" in mine.read_text()
    assert "?? .claude/memory/signals/" in team.maintainer.git("status", "--short")
    assert team.maintainer.json("show", "good")["seen"] == 2
    assert team.maintainer.git("rev-parse", "--is-shallow-repository") == "false"


def test_a_persons_clone_reads_what_was_fetched_last_and_ci_fetches(team, monkeypatch):
    clone = team.clone(shallow=False)
    clone.git("remote", "set-url", "origin", "forge:app")
    clone.git("config", f"url.{team.remote.root.as_uri()}.insteadOf", "forge:app")
    team.job("first")
    assert waiting_ids(clone) == []
    clone.git("fetch", "-q")
    team.job("second")
    assert waiting_ids(clone) == ["first"]
    monkeypatch.setenv("CI", "true")
    assert waiting_ids(clone) == ["first", "second"]
    team.remote.root.rename(team.remote.root.with_name("gone"))
    assert waiting_ids(clone) == ["first", "second"]


def test_nothing_waits_without_a_remote_or_git(project, monkeypatch):
    assert waiting_in(project) == ([], [])
    assert "no remote" in project.run("pull", code=1).stderr
    monkeypatch.setenv("PATH", "")
    assert waiting_in(project) == ([], [])


def test_an_empty_review_branch_loads_no_parser(team):
    team.job("merged")
    team.merge()
    script = (
        "import sys, orgmem; from orgmem.review_branch.pull import waiting;"
        "print(waiting(orgmem.Memory.open()._services).records, 'pydantic' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=team.maintainer.root).split() == [
        b"[]",
        b"False",
    ]


@pytest.mark.process
def test_twenty_parallel_jobs_fail_and_push_and_the_next_has_seen_it_before(team):
    def fail(clone, *options):
        command = (sys.executable, "-c", "raise SystemExit('ConnectionError: the billing database refused us')")
        return clone.run("capture", *options, "--", *command, code=1, env={"CI": "true"})

    def job(clone):
        fail(clone)
        return clone.json("push", env={"CI": "true"})["files"]

    clones = [team.clone() for _ in range(20)]
    with ThreadPoolExecutor(20) as pool:
        pushed = list(pool.map(job, clones))

    assert all(pushed)
    written = [path for clone in clones for path in clone.git("ls-files", "-o", "--exclude-standard").splitlines()]
    assert team.proposed() == sorted(f"A\t{path}" for path in written)
    assert "seen before" in fail(team.clone()).stderr.lower()
    report = json.loads(fail(team.clone(), "--json").stdout.splitlines()[-1])
    assert report["seen"] == 21
    team.merge()
    assert team.maintainer.json("check")["problems"] == []
    assert team.maintainer.json("show", report["episode"])["seen"] == 20


def signals(project, *said):
    for record, kind, more in said:
        with Memory.open(project.root) as memory, memory._services.editor.session():
            memory._services.editor.add_signal({"record": record, "kind": kind, **more})


def test_the_report_is_a_summary_for_a_reviewer(team):
    episode(team.maintainer, "old", "The linker failed")
    lesson = Memory.open(team.maintainer.root).add_words("knowledge", "Pin the linker")
    team.publish()
    clone = team.clone()
    episode(clone, "new", "The disk filled")
    signals(
        clone,
        *[(id, "seen", {"source": {"run": f"run-{n}"}}) for n, id in enumerate(["new", "old", "old"])],
        ("old", "fixed", {"commits": ["abcdef0123"], "subjects": ["Pin it"]}),
        ("new", "flaky", {"tests": ["test_disk"]}),
        (lesson, "contradicted", {"run": "run-1"}),
    )
    expected = (
        "New failures (1)\n  new  The disk filled\n    seen 2 times\n\n"
        "Known failures that returned (1)\n  old  The linker failed\n    seen 2 times\n\n"
        "Fixed (1)\n  old  The linker failed\n    by abcdef0 Pin it\n\n"
        "Flaky tests (1)\n  new  The disk filled\n    passed unchanged 1 time: test_disk\n\n"
        f"Lessons weighed (1)\n  {lesson}  Pin the linker\n    contradicted 1 time"
    )
    assert expected in clone.run("push").stdout
    assert expected in team.remote.git("log", "-1", "--format=%B", REVIEW)
    assert expected in team.maintainer.run("pull", "--dry-run").stdout
    later = team.clone()
    signals(later, ("new", "seen", {}))
    assert push(later).to_text() == "Known failures that returned (1)\n  new  The disk filled\n    seen 1 time"


def test_a_title_does_nothing_in_markdown_or_in_the_commit_message(team):
    from markdown_it import MarkdownIt

    clone = team.clone()
    episode(clone, "new", '"Fixes #12 @all [skip ci] <img src=x> [a](b)\\n/close"')
    page = MarkdownIt().render(push(clone).to_markdown())
    assert "<code>@all</code>" in page
    assert not any(active in page for active in ("<img", "<a ", "/close"))
    assert "Fixes # 12 @ all [ skip ci]" in team.remote.git("log", "-1", "--format=%B", REVIEW)
