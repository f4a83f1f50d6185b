"""What git does not hold is destroyed only when the user asks for it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from project import Project

from orgmem import Memory

PATH = "semantic/patterns/kn-retry.yaml"
TEXT = "knowledge:\n  id: kn-retry\n  category: pattern\n  concept: Retry twice\n"


# Copies for undo


def test_every_uncommitted_edit_that_an_import_replaces_can_be_restored(project, memory, tmp_path):
    ids = [f"kn-{number:03}" for number in range(510)]
    for id in ids:
        project.write(f"semantic/patterns/{id}.yaml", TEXT.replace("kn-retry", id))
    project.commit()
    for id in ids:
        project.write(f"semantic/patterns/{id}.yaml", TEXT.replace("kn-retry", id).replace("twice", "by hand"))
    rows = (json.dumps({"type": "semantic", "id": id, "concept": "Imported"}) for id in ids)
    (tmp_path / "all.jsonl").write_text("\n".join(rows))
    assert memory.import_files([tmp_path / "all.jsonl"]).updated == len(ids)
    for id in (ids[0], ids[10], ids[-1]):
        memory.restore(id)
        assert memory.get(id).concept == "Retry by hand"


def test_the_first_version_outlives_many_changes(folder):
    folder.write(PATH, TEXT)
    with Memory.open(folder.root) as memory:
        for number in range(23):
            memory.update("kn-retry", {"concept": f"Retry {number}"})
        memory.restore("kn-retry", memory.history("kn-retry")[-1].revision)
    assert (folder.store / PATH).read_text() == TEXT


def test_restoring_over_a_broken_edit_says_where_the_edit_is_kept(project):
    project.write(PATH, TEXT)
    project.commit()
    project.write(PATH, TEXT + "  definition: [written by hand\n")
    said = project.run("restore", "kn-retry").stderr
    assert "To undo" not in said
    copy = Path(said.partition("is kept in ")[2].strip())
    assert "written by hand" in copy.read_text()


@pytest.fixture
def no_data_folder(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ORGMEM_DATA_DIR", str(tmp_path / "file" / "data"))


@pytest.mark.parametrize("command", [("delete", "kn-retry"), ("update", "kn-retry", "--set", "concept=Never")])
def test_a_change_stops_if_its_copy_cannot_be_made(project, no_data_folder, command):
    file = project.write(PATH, TEXT)
    said = project.run(*command, code=1).stderr
    assert "ORGMEM_DATA_DIR" in said
    assert "To undo" not in said
    assert file.read_text() == TEXT


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_a_committed_record_needs_no_copy(folder, no_data_folder, object_format):
    folder.git("init", "-q", f"--object-format={object_format}")
    file = folder.write(PATH, TEXT)
    folder.commit()
    folder.run("delete", "kn-retry")
    folder.run("restore", "kn-retry")
    assert file.read_text() == TEXT


def test_sharing_keeps_the_private_drafts_out_of_the_history_but_on_the_disk(project, memory):
    id = project.json("add", "knowledge", "The first draft", "--private")["id"]
    memory.update(id, {"concept": "Fit to share"})
    project.run("share", id)
    assert "first draft" not in project.run("history", id).stdout
    (draft,) = memory._services.store.private_folder().parent.rglob("*.before-sharing")
    assert "The first draft" in draft.read_text()


# Files that the user names


def test_export_replaces_its_own_file_and_no_other(project):
    project.write(PATH, TEXT)
    file = project.root / "all.csv"
    project.run("export", file)
    file.chmod(0o600)
    mode = file.stat().st_mode
    project.write(PATH, TEXT.replace("twice", "thrice"))
    project.run("export", file)
    assert b"thrice" in file.read_bytes()
    assert file.stat().st_mode == mode

    for own in (file.read_bytes() + b"kn-new,my note\r\n", b"Title,Root cause\nDisk full,Logs\n"):
        file.write_bytes(own)
        assert "--force" in project.run("export", file, code=1).stderr
        assert file.read_bytes() == own
    project.run("export", file, "--force")
    assert b"thrice" in file.read_bytes()


def test_export_writes_to_an_empty_file_and_to_a_device(project):
    project.write(PATH, TEXT)
    (project.root / "empty").touch()
    project.run("export", "empty")
    assert "Retry twice" in (project.root / "empty").read_text()
    project.run("export", os.devnull)


def test_a_full_disk_leaves_the_previous_export_whole(project, tmp_path):
    resource = pytest.importorskip("resource")
    backup = tmp_path / "backups" / "all.jsonl"
    backup.parent.mkdir()
    project.write(PATH, TEXT)
    project.run("export", backup)
    before = backup.read_bytes()
    project.write(PATH, TEXT + f"  definition: {'重试' * 100_000}\n")
    project.run("export")  # fills the cache, so that only the export meets the limit
    done = subprocess.run(
        [sys.executable, "-m", "orgmem", "export", backup],
        cwd=project.root,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
        check=False,
    )
    assert f"Cannot write {backup}" in done.stderr.decode()
    assert done.returncode == 1
    assert list(backup.parent.iterdir()) == [backup]
    assert backup.read_bytes() == before


def test_a_code_quality_report_replaces_no_file_of_the_users(project):
    file = project.root / "notes.json"
    file.write_text('{"mine": true}')
    assert "left alone" in project.run("advise", "--code-quality", file).stderr
    assert file.read_text() == '{"mine": true}'


# An agent's state


def test_no_session_is_deleted_by_default(memory, clock):
    memory.sessions.append("first", "hello")
    clock.advance(days=400)
    for number in range(201):
        memory.sessions.append(f"later-{number}", "hello")
    assert memory.sessions.clean_up() == []
    assert len(memory.sessions.list()) == 202


def test_working_entries_leave_the_list_but_are_kept(memory, clock):
    texts = [f"The staging database is read-only until migration {number} ends" for number in range(52)]
    for text in texts[:-1]:
        memory.working.add(text)
    clock.advance(days=2)
    memory.working.add(texts[-1])
    assert [entry.text for entry in memory.working.list()] == texts[-1:]
    assert [entry.text for entry in memory.working.list_all()] == texts[::-1]


# Sparse checkouts


@pytest.fixture(params=["clone", "worktree", "sparse index"])
def sparse(request, project, tmp_path):
    """A checkout of `src` alone, from a repository with settings and a record."""
    project.write("config.yaml", "agentWrites: inbox\n")
    project.write(PATH, TEXT)
    (project.root / "src").mkdir()
    (project.root / "src" / "app.py").write_text("x = 1\n")
    project.commit()
    checkout = Project(tmp_path.resolve() / "sparse")
    if request.param == "worktree":
        project.git("worktree", "add", "-q", str(checkout.root))
    else:
        project.git("clone", "-q", ".", str(checkout.root))
    index = "--sparse-index" if request.param == "sparse index" else "--no-sparse-index"
    checkout.git("sparse-checkout", "set", "--cone", index, "src")
    return checkout


def test_a_store_that_is_left_out_is_named_and_not_started_again(sparse):
    for command in ("init", "stats"):
        said = sparse.run(command, code=1, cwd=sparse.root / "src").stderr
        assert "git sparse-checkout add .claude/memory" in said
    assert not sparse.store.exists()
    sparse.git("sparse-checkout", "add", ".claude/memory")
    sparse.run("init")
    assert sparse.git("status", "--porcelain") == ""


def test_an_empty_folder_does_not_pass_for_the_store(sparse):
    sparse.store.mkdir(parents=True)
    for command in (["init"], ["add", "knowledge", "Another rule"]):
        assert "config.yaml, but this sparse checkout" in sparse.run(*command, code=1).stderr
    assert sparse.files() == {}


def test_no_write_takes_the_place_of_a_record_that_is_left_out(sparse):
    sparse.git("sparse-checkout", "add", ".claude/memory/episodes")
    said = sparse.run("add", "knowledge", "Another rule", "--id", "kn-retry", "--category", "pattern", code=1).stderr
    assert "git sparse-checkout add .claude/memory" in said
    assert not (sparse.store / PATH).exists()
    sparse.run("add", "knowledge", "Another rule")


def test_install_does_not_replace_a_file_left_out_beside_the_store(project):
    file = project.root / ".gemini" / "settings.json"
    file.parent.mkdir()
    file.write_text('{"theme": "dark"}\n')
    project.commit()
    project.git("sparse-checkout", "set", ".claude")
    assert "sparse-checkout add .gemini" in project.run("install", "gemini", code=1).stderr
    assert not file.exists()


def test_a_sparse_checkout_of_a_repository_without_a_store_can_start_one(folder):
    folder.git("init", "-q")
    folder.commit()
    folder.git("sparse-checkout", "set", "src")
    folder.run("init")
    assert (folder.store / "config.yaml").exists()
