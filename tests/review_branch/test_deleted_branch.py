"""What outlives the review branch, and what a reviewer has rejected for good."""

# ruff: noqa: F811  (fixtures are imported, and then named as arguments)

import pytest
from review_branch.test_review import REVIEW, added, episode, hook, pull, push, team, waiting_ids  # noqa: F401

from orgmem import Memory

each_merge = pytest.mark.parametrize("how", ["--no-ff", "--ff-only", "--squash", "rebase"])


def merge(team, how):
    maintainer = team.maintainer
    maintainer.git("fetch", "-q")
    if how == "--ff-only":
        maintainer.git("merge", how, f"origin/{REVIEW}")
        maintainer.git("push", "-q", "origin", "main")
    elif how == "rebase":
        maintainer.commit("Other work")
        maintainer.git("checkout", "-q", "--detach", f"origin/{REVIEW}")
        maintainer.git("rebase", "-q", "main")
        maintainer.git("checkout", "-q", "-B", "main")
        maintainer.git("push", "-q", "origin", "main")
    else:
        team.merge(how)


def reject(team, name):
    reviewer = team.clone(shallow=False)
    reviewer.git("checkout", "-q", REVIEW)
    episode(reviewer, name).unlink()
    reviewer.commit("Reject a record")
    reviewer.git("push", "-q")


def delete_branch(team):
    team.remote.git("branch", "-D", REVIEW)
    team.remote.git("gc", "-q", "--prune=now")


@each_merge
def test_what_came_after_the_merge_outlives_the_branch(team, how):
    team.job("merged", "rejected")
    reject(team, "rejected")
    merge(team, how)
    team.job("late")
    team.job("later")
    delete_branch(team)

    assert waiting_ids(team.clone()) == ["late", "later"]
    assert [file.id for file in pull(team.clone(shallow=False)).files] == ["late", "later"]
    team.job("next")
    assert team.proposed() == added("late", "later", "next")
    team.merge("--squash")
    delete_branch(team)
    assert waiting_ids(team.clone()) == []
    assert sorted(file.stem for file in team.maintainer.store.rglob("03/*.yaml")) == ["late", "later", "merged", "next"]


@each_merge
def test_a_record_rejected_after_the_last_push_stays_rejected(team, how):
    team.job("merged")
    team.job("rejected")
    reject(team, "rejected")
    merge(team, how)
    delete_branch(team)

    assert pull(team.clone()).files == []
    team.job("next")
    assert team.proposed() == added("next")


@each_merge
def test_deleting_the_new_branch_unmerged_rejects_what_it_carried_over(team, how):
    team.job("merged")
    merge(team, how)
    team.job("late")
    delete_branch(team)
    team.job("next")
    delete_branch(team)

    assert waiting_ids(team.clone()) == []
    team.job("last")
    assert team.proposed() == added("last")


def test_a_push_that_a_merge_commit_missed_outlives_the_branch(team):
    team.job("merged")
    team.maintainer.git("fetch", "-q")
    team.job("missed")
    team.maintainer.git("merge", "--no-ff", "--no-commit", f"origin/{REVIEW}")
    team.publish()
    delete_branch(team)
    assert waiting_ids(team.clone()) == ["missed"]


def test_a_push_made_while_a_squash_was_on_its_way_outlives_the_branch(team, monkeypatch):
    maintainer = team.maintainer
    team.job("merged")
    maintainer.git("fetch", "-q")
    maintainer.git("merge", "--squash", f"origin/{REVIEW}")
    maintainer.commit("Take the records")
    squashed_at = int(maintainer.git("log", "-1", "--format=%ct"))
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{squashed_at + 60} +0000")
    team.job("missed")
    maintainer.git("push", "-q", "origin", "main")
    delete_branch(team)

    assert waiting_ids(team.clone()) == ["missed"]
    team.job("next")
    assert team.proposed() == added("missed", "next")


def test_a_host_that_takes_only_branches_still_gets_the_branch(team):
    hook(team.remote.root, "pre-receive", "! grep -v ' refs/heads/'")
    episode(team.maintainer, "new")
    assert "but not its copy" in team.maintainer.run("push").stderr
    assert team.proposed() == added("new")


def test_push_says_when_all_that_it_finds_is_private(team):
    assert team.maintainer.run("push").stderr == ""
    with Memory.open(team.maintainer.root) as memory:
        memory.add({"type": "knowledge", "id": "kn-mine", "concept": "My own zeppelin", "private": True})
    assert "only 1 private file" in team.maintainer.run("push").stderr
    assert not team.remote.git("branch", "--list", REVIEW)
    episode(team.maintainer, "new")
    assert team.maintainer.run("push").stderr == ""
    assert team.proposed() == added("new")
