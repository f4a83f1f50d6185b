"""Which files an import reads, and how it follows those that move or go."""

import pytest

PAGE = "# Uploads\n\nUpload each release by FTP to the mirror, then compare the checksums with the build's own list.\n"
OTHER = "# Logging\n\nWrite one line of JSON for every request.\n"
RULES = "# Rules\n\n- Never push to the main branch without a review.\n- Always run the linter before you commit.\n"


def put(project, path, text=PAGE):
    (project.root / path).parent.mkdir(parents=True, exist_ok=True)
    (project.root / path).write_text(text, encoding="utf-8")


def sources(project):
    return {one["id"]: one["source"]["path"] for one in project.json("list")["memories"]}


def test_a_folder_gives_only_the_teams_files(project):
    put(project, ".gitignore", "vendor/\nforced.md\n")
    put(project, "docs/.gitignore", "*.csv\n")
    put(project, ".git/info/exclude", "mine.md\n")
    put(project, ".git/global", "scratch/\n")
    project.git("config", "core.excludesFile", str(project.root / ".git/global"))
    put(project, "docs/rows.csv", "Title\nDisk full\n")
    kept = ["docs/license-server.md", "docs/上传.md", "forced.md"]
    left = ["vendor/a/b.md", "mine.md", "scratch/a.md", "CLAUDE.local.md", "LICENSE-MIT.md", "nested/a.md"]
    for path in [*kept, *left, ".github/ISSUE_TEMPLATE/bug.md", ".github/pull_request_template.md"]:
        put(project, path)
    project.git("add", "-f", "forced.md")
    project.git("init", "-q", "nested")
    assert [one["path"] for one in project.json("import", ".")["skipped"]] == ["nested"]
    assert sorted(sources(project).values()) == kept
    done = project.run("import", "mine.md", "vendor", "nested")
    assert (done.stdout.split(",")[0], done.stderr.count("Git ignores")) == ("3 added", 2)


@pytest.mark.parametrize(("committed", "added"), [(False, "\nTell the team.\n"), (True, "")])
def test_a_moved_folder_keeps_its_records(project, memory, committed, added):
    put(project, "docs/ftp.md")
    put(project, "docs/CLAUDE.md", RULES)
    put(project, "docs/rows.csv", "Title\nDisk full\nDNS down\n")
    project.run("import", "docs")
    before = sources(project)
    for id in before:
        project.run("update", id, "--set", "tags+=ours")
    project.commit()
    (project.root / "docs").rename(project.root / "manual")
    put(project, "manual/ftp.md", PAGE + added)
    if committed:
        project.commit()
        assert sum("follow it with" in one.message for one in memory.check()) == len(before)
    for options in (["--dry-run"], [], []):
        report = project.json("import", ".", *options)
        assert (report["added"], report["gone"], report["skipped"]) == (0, [], [])
    assert sources(project) == {id: path.replace("docs", "manual") for id, path in before.items()}
    assert all("ours" in memory.get(id).tags for id in before)
    put(project, "docs/ftp.md", OTHER)
    assert [project.json("import", ".")["added"] for _ in range(2)] == [1, 0]


def test_a_deleted_page_is_reported_archived_and_brought_back(project, memory):
    put(project, "docs/ftp.md")
    project.run("import", "docs")
    [id] = sources(project)
    project.run("update", id, "--set", "tags+=ours")
    (project.root / "docs/ftp.md").unlink()
    put(project, "docs/logging.md", OTHER)
    assert project.json("import", "docs")["gone"] == [{"path": "docs/ftp.md", "ids": [id]}]
    assert "--prune docs/ftp.md" in project.run("check").stdout
    project.run("import", "docs", "--prune", "--dry-run")
    assert memory.get(id).status == "active"
    assert project.json("import", "--prune", "docs/ftp.md")["archived"] == 1
    assert (memory.get(id).status, memory.get(id).tags, memory.check()) == ("archived", ["ours"], [])
    put(project, "docs/ftp.md")
    project.run("import", "docs")
    assert (memory.get(id).status, memory.get(id).tags) == ("active", ["ours"])
