"""A record's history, and going back in it."""

import pytest

from orgmem import InvalidRecordError, OrgmemError, RecordNotFoundError

PATH = "semantic/patterns/kn-retry.yaml"
TEXT = "# agreed in March\nknowledge:\n  id: kn-retry\n  category: pattern\n  concept: Retry twice\n  tags: [net]\n"


@pytest.fixture
def first(project):
    project.write(PATH, TEXT)
    return project.commit("Add the rule")


def actions(memory, id="kn-retry"):
    return [revision.action for revision in memory.history(id)]


def test_history_names_who_changed_what_with_the_uncommitted_change_on_top(project, memory, first):
    memory.update("kn-retry", {"concept": "重试三次", "category": "constraint"})
    project.git("add", "-A")
    project.git("commit", "-qm", "Retry more", "--author", "李雷 <li@example.com>")
    memory.update("kn-retry", {"tags": ["net", "http"]})
    top, moved, created = project.json("history", "kn-re")["revisions"]
    assert (top["commit"], top["changes"]) == (None, [{"field": "tags", "old": ["net"], "new": ["net", "http"]}])
    assert (moved["author"], moved["message"], moved["movedFrom"]) == ("李雷", "Retry more", f".claude/memory/{PATH}")
    assert (created["commit"], created["action"]) == (first, "created")
    assert "concept: Retry twice -> 重试三次" in project.run("history", "kn-retry").stdout


def test_history_follows_a_new_id_but_not_a_record_that_only_looks_alike(project, memory, first):
    (project.store / PATH).unlink()
    project.write("semantic/patterns/kn-again.yaml", TEXT.replace("kn-retry", "kn-again") + "  pinned: true\n")
    project.write("semantic/patterns/kn-other.yaml", TEXT.replace("kn-retry", "kn-other").replace("twice", "never"))
    project.commit()
    assert actions(memory, "kn-again") == ["changed", "created"]
    assert actions(memory, "kn-other") == ["created"]
    memory.restore("kn-again", first)
    assert not memory.get("kn-again").pinned


def test_each_branch_is_credited_with_its_own_changes(project, memory, first):
    project.git("checkout", "-qb", "side")
    memory.update("kn-retry", {"pinned": True})
    project.commit("Pin")
    project.git("checkout", "-q", "main")
    project.write(PATH, TEXT.replace("  category", "  definition: Why\n  category"))
    project.commit("Explain")
    project.git("merge", "-qm", "Merge", "side")
    fields = {one.message: [change.field for change in one.changes] for one in memory.history("kn-retry")[:3]}
    assert fields == {"Merge": [], "Pin": ["pinned"], "Explain": ["definition"]}


def test_an_invalid_version_is_listed_but_never_restored(project, memory, first):
    project.write(PATH, "knowledge: [")
    broken = project.commit()
    assert memory.history("kn-retry")[0].problem
    memory.restore("kn-retry")
    with pytest.raises(InvalidRecordError, match="not valid"):
        memory.restore("kn-retry", broken)
    assert (project.store / PATH).read_text() == TEXT


@pytest.mark.parametrize("path", [PATH, "semantic/规则.yml"])
def test_a_committed_deletion_is_undone_in_place(project, memory, path):
    project.write(path, TEXT)
    project.commit()
    memory.delete("kn-retry")
    project.commit()
    assert actions(memory) == ["deleted", "created"]
    assert memory.restore("kn-re").undeleted
    assert (project.store / path).read_text() == TEXT
    assert actions(memory)[0] == "restored"


def test_outside_git_a_deleted_record_comes_back(folder):
    folder.write(PATH, TEXT)
    assert "orgmem restore kn-retry" in folder.run("delete", "kn-retry").stderr
    folder.run("restore", "kn-retry")
    assert (folder.store / PATH).read_text() == TEXT


def test_a_restore_can_be_undone_and_any_copy_chosen(project, memory, first):
    for concept in ("Second", "Third"):
        memory.update("kn-retry", {"concept": concept})
    second = memory.history("kn-retry")[1].revision
    for revision, concept in [(None, "Second"), (None, "Third"), ("HEAD", "Retry twice"), (second, "Second")]:
        memory.restore("kn-retry", revision)
        assert memory.get("kn-retry").concept == concept
    memory.restore("kn-retry", "HEAD")
    memory.delete("kn-retry")
    memory.restore("kn-retry")
    assert project.git("status", "--porcelain") == ""


def test_secrets_of_the_past_are_neither_shown_nor_restored(project, memory):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    project.write(PATH, TEXT + f"  definition: use {token}\n")
    project.commit()
    memory.update("kn-retry", {"definition": "use the vault"})
    assert token not in str(memory.history("kn-retry")) + str(memory.restore("kn-retry"))
    assert token not in (project.store / PATH).read_text()


def test_what_cannot_be_restored_says_why(memory, first):
    for revision, reason in [(None, "no earlier"), ("HEAD~1", "did not exist"), ("--all", "not a commit")]:
        with pytest.raises(OrgmemError, match=reason):
            memory.restore("kn-retry", revision)
    for name in ("kn-none", "*", "../x", ""):
        with pytest.raises(RecordNotFoundError):
            memory.history(name)
