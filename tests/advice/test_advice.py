"""Advice for a task, paths or a change, and the guards that check added lines."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from markdown_it import MarkdownIt

from orgmem.advice.brief import brief
from orgmem.advice.guards import guard_problem
from orgmem.git.diffs import added_lines
from orgmem.git.working_change import working_diff


def know(memory, id, concept, **fields):
    return memory.add({"type": "semantic", "id": id, "concept": concept, **fields})


def happened(memory, id, description, **fields):
    return memory.add({"type": "episode", "episodeType": "failure", "id": id, "event": description, **fields})


def put(project, path, text):
    (project.root / path).parent.mkdir(parents=True, exist_ok=True)
    (project.root / path).write_bytes(text.encode())


def ids(advice):
    return [tip.id for tip in advice.tips]


def adding(path, *lines):
    return f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)


def test_a_task_finds_trusted_active_lessons_and_a_path_finds_doubtful_ones_too(memory):
    know(memory, "kn-good", "Build database indexes concurrently", confidence=0.7)
    know(memory, "kn-weak", "Database indexes need no review", confidence=0.69, paths=["db/**"])
    know(memory, "kn-old", "Build database indexes at night", status="archived", paths=["db/**"])
    know(memory, "kn-other", "Rotate signing keys")
    happened(memory, "ep-lock", "A database index locked users", confidence=0.6, learning={"rootCause": "Plain build"})
    happened(memory, "ep-weak", "A database index was slow", confidence=0.59)
    happened(memory, "ep-fine", "A database index helped", episodeType="success")
    advice = memory.advise("database index")
    assert set(ids(advice)) == {"kn-good", "ep-lock"}
    assert "Cause: Plain build" in brief(advice)
    assert [(tip.id, tip.why) for tip in memory.advise(paths=["db/1.sql"]).tips] == [
        ("kn-weak", "concerns db/1.sql (db/**)")
    ]
    assert ids(memory.advise("bake sourdough bread")) == []


def test_a_long_task_finds_what_it_names_in_either_language(memory):
    know(memory, "kn-jwt", "Allow for clock skew", tags=["jwt"])
    know(memory, "kn-zh", "部署前验证配置")
    assert ids(memory.advise("rewrite the mobile login screen and move its session handling over to JWT")) == ["kn-jwt"]
    assert "配置" in memory.advise("明天要把新的支付服务上线，部署前需要验证配置文件").tips[0].why


def test_specific_paths_come_first_and_doubts_are_marked(memory, clock):
    know(memory, "kn-wide", "Wide", paths=["src/**"])
    know(memory, "kn-near", "Near", paths=["src/auth/token.py"])
    know(memory, "kn-tag", "Tagged", tags=["auth"])
    know(memory, "kn-pin", "Pinned", pinned=True)
    assert ids(memory.advise(paths=["src/auth/token.py"])) == ["kn-near", "kn-wide", "kn-pin", "kn-tag"]
    memory.add_evidence("kn-near", happened(memory, "ep-1", "It broke"), supports=False)
    clock.advance(days=400)
    assert "Near (disputed, stale)" in brief(memory.advise(paths=["src/auth"]))


def test_guards_flag_only_added_lines_wherever_git_holds_them(project, memory):
    put(project, "src/old.py", "eval(old)\nkeep\n")
    project.commit()
    know(memory, "kn-eval", "Never call eval(", guard={"pattern": r"\beval\("}, paths=["src/", ".claude/"])
    project.git("config", "diff.external", "no-such-program")
    project.git("config", "diff.noprefix", "true")
    put(project, "src/old.py", "eval(old)\nkeep\n++ eval(unstaged)\n")
    put(project, "src/暂存 区.py", "\feval(staged)\r\n")
    project.git("add", "src/暂存 区.py")
    put(project, "src/新 file.py", "ok\neval(untracked)")
    put(project, "docs/guide.md", "eval(elsewhere)\n")
    found = project.json("advise", "--strict", code=1)
    places = {(violation["path"], violation["line"]) for violation in found["violations"]}
    assert places == {("src/old.py", 3), ("src/暂存 区.py", 1), ("src/新 file.py", 2)}
    assert [tip["id"] for tip in found["advice"]] == ["kn-eval"]
    start = project.git("rev-parse", "HEAD")
    project.commit()
    assert project.json("advise", "--diff", "--strict")["violations"] == []
    assert len(project.json("advise", "--base", start)["violations"]) == 3
    assert "src/a.py:1" in project.run("advise", "--diff-file", "-", input=adding("src/a.py", "eval(x)")).stdout


def test_a_change_is_read_before_the_first_commit_and_through_renames(folder):
    folder.git("init", "-q")
    put(folder, "b/one.txt", "one\n")
    put(folder, "gone.txt", "gone\n")
    folder.git("add", "b")
    assert added_lines(working_diff(folder.root)) == {"b/one.txt": [(1, "one")], "gone.txt": [(1, "gone")]}
    folder.commit()
    folder.git("mv", "b/one.txt", "two.txt")
    folder.git("rm", "-q", "gone.txt")
    assert added_lines(working_diff(folder.root)) == {"b/one.txt": [], "two.txt": [], "gone.txt": []}


def test_bad_input_is_explained(project):
    assert "no commit" in project.run("advise", "--base=--output=x", code=2).stderr
    assert "not a unified diff" in project.run("advise", "--diff-file", "-", input="hello", code=2).stderr


def test_a_slow_or_invalid_guard_is_named_and_stops_no_other_in_any_thread(memory, notices):
    for id, pattern in {"kn-1": "(a|aa)+$", "kn-2": "(open", "kn-3": "!"}.items():
        know(memory, id, "Guarded", guard=pattern)
    with ThreadPoolExecutor() as pool:
        advice = pool.submit(memory.advise, diff=adding("a.txt", "a" * 200 + "!")).result()
    assert [violation.id for violation in advice.violations] == ["kn-3"]
    assert "timed out at a.txt:1" in advice.skipped_guards["kn-1"]
    assert any("kn-2" in notice and "not a valid" in notice for notice in notices)


@pytest.mark.parametrize(
    "pattern",
    [
        "",
        "[",
        "a{99999999}",
        r"(?fi)[\w-]{40000}",
        "((a{999}){999}){999}",
        "(" * 40 + "a" + ")+" * 40,
        "(" * 900 + ")" * 900,
    ],
)
def test_patterns_that_cannot_be_compiled_in_bounds_are_refused(pattern):
    assert guard_problem(pattern)


def test_ordinary_patterns_are_accepted():
    for pattern in (r"(\d{1,3}\.){3}\d+", r"(?i)create index (?!concurrently)", r"\p{Han}+", "[a-f]{8}(-[a-f]{4}){3}"):
        assert guard_problem(pattern) is None


@pytest.mark.parametrize("markdown", [False, True])
def test_a_brief_keeps_to_its_budget_and_counts_the_rest(memory, markdown):
    for number in range(12):
        know(memory, f"kn-{number:02}", f"Rule {number}", definition="Because. " * 20, paths=["src/"])
    advice = memory.advise(paths=["src/a.py"])
    for budget in range(60, 3000, 97):
        text = brief(advice, markdown=markdown, budget=budget)
        assert len(text) < budget
        assert text.count("kn-") + int(re.search(r"(\d+) more left out", text)[1]) == 12


def test_stored_text_stays_text_in_markdown(memory):
    text = "<img src=x> ![a](b) [c](d) `` @team **e** https://example.com &#64;f\n# g"
    know(memory, "kn-1", text, definition=f"1. {text}", guard="img")
    page = brief(memory.advise(diff=adding("`a`.py", "``<img>`")), markdown=True)
    tokens = [child for token in MarkdownIt().parse(page) for child in token.children or ()]
    assert {token.type for token in tokens} == {"text", "code_inline", "strong_open", "strong_close"}
    prose = "".join(token.content for token in tokens if token.type == "text")
    assert "<img src=x> ![a](b)" in prose
    assert "@" not in prose
    assert "://" not in prose


@pytest.mark.process
def test_without_a_task_nothing_heavy_is_loaded(project, memory):
    know(memory, "kn-1", "Guarded", guard="eval", paths=["src/"])
    put(project, "docs/a.md", "eval\n")
    memory.ids()
    report = project.run("advise", "--diff", "--path", "src/a.py", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "kn-1" in report.stdout
    assert not re.findall(r"\| +(numpy|whoosh|pydantic|regex|rich)\b", report.stderr)
