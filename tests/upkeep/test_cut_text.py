"""Text that YAML cuts at a # is warned of and quoted, and real comments are left alone."""

import pytest

PATH = "episodes/2026/03/ep-h.yaml"
TYPED = """episode:
  timestamp: 2026-03-01 #roughly
  event:
    description: 回滚 🙂 of PR #412 "broke" login
    outcome: Back up # a comment
    trigger: A deploy   #aligned comment
  learning:
    rootCause: #77 was merged early
    solution: Reverted
      in PR #413
  context:
    requirements:
      - Support C#
      - See #general
  tags:
    - jwt #auth
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_check_warns_and_the_fix_quotes(project, memory, ending, mark):
    project.write(PATH, "")
    (file := project.root / ".claude/memory" / PATH).write_bytes((mark + TYPED.replace("\n", ending)).encode())
    assert [(one.line, one.severity) for one in memory.check()] == [(n, "warning") for n in (4, 8, 9, 14)]
    assert "quotes" in project.run("check", "--fix").stdout
    record = memory.get("ep-h")
    assert (record.event.description, record.event.outcome) == ('回滚 🙂 of PR #412 "broke" login', "Back up")
    assert (record.learning.root_cause, record.learning.solution) == ("#77 was merged early", "Reverted in PR #413")
    assert (record.context.requirements, record.tags) == (["Support C#", "See #general"], ["jwt"])
    assert all(comment in file.read_text("utf-8") for comment in ("#roughly", "# a comment", "#aligned", "#auth"))
    assert memory.check() == []


def test_an_import_keeps_the_text(project):
    (project.root / "old.yaml").write_text("episode:\n  event: Rollback of PR #412 broke login\n")
    project.run("import", "old.yaml")
    assert project.json("list")["memories"][0]["event"]["description"] == "Rollback of PR #412 broke login"


@pytest.mark.parametrize(
    ("encoding", "title"),
    [("cp949", "데이터베이스 장애"), ("cp1250", "Błąd połączenia z bazą"), ("cp932", "障害の記録")],
)
def test_a_spreadsheet_in_another_code_page_is_never_garbled_in_silence(project, memory, encoding, title):
    (project.root / "a.csv").write_bytes(f"Title,Date\n{title},2026-03-25\n".encode(encoding))
    assert "--encoding" in project.run("import", "a.csv", "--dry-run", code=None).stderr
    project.run("import", "a.csv", "--encoding", encoding)
    assert [memory.get(id).event.description for id in memory.ids()] == [title]
