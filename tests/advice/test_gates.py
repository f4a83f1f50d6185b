"""`advise --strict` and `--fail-on-undo` pass only when they have checked everything."""

import json

import pytest
from project import Project

from orgmem import Memory
from orgmem.code_history import reading
from orgmem.git import file_text

BUGGY = "def average(prices):\n    total = sum(prices)\n    return total / len(prices)\n"
FIXED = BUGGY.replace(
    "    total", '    if not prices:\n        raise ValueError("购物车是空的，不能结算")\n    total', 1
)
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)) + b"\neval(x)\n"
RECORD = "semantic/constraints/kn-other.yaml"


def put(project, path, content):
    file = project.root / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())


def add_guard(folder, pattern=r"eval\(|临时方案", **fields):
    folder.mkdir(parents=True, exist_ok=True)
    with Memory.open(folder, create=True, search_parents=False) as memory:
        memory.add({"type": "semantic", "id": "kn-eval", "concept": "No eval", "guard": pattern, **fields})


def flagged(project, *options, **keywords):
    found = project.json("advise", "--strict", *options, code=1, **keywords)
    assert found["unchecked"] == []
    return [(violation["path"], violation["line"]) for violation in found["violations"]]


def unchecked(project, *options, **keywords):
    """Return what a failing gate says that it could not check."""
    done = project.run("advise", "--json", *options, code=1, **keywords)
    names = sorted({gap["what"] for gap in json.loads(done.stdout)["unchecked"]})
    assert all(name in done.stderr for name in names)
    return names


def clone(project, target, *options):
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", *options, project.root.as_uri(), str(target))
    return Project(target)


@pytest.fixture
def repository(folder):
    folder.git("init", "-q")
    put(folder, "cart.py", BUGGY)
    folder.commit("Add the cart")
    return folder


@pytest.fixture
def guarded(repository):
    add_guard(repository.root)
    repository.commit("Add a guard")
    return repository


@pytest.fixture
def fixed(repository):
    put(repository, "cart.py", FIXED)
    repository.fix = repository.commit("Fix the crash on an empty cart")
    return repository


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-16-le", "utf-32", "utf-8-sig"])
def test_guards_read_the_added_lines_in_any_encoding(guarded, encoding):
    old = "// 这是一个临时方案，上线之前必须删除\r\nint pay;\r\n"
    put(guarded, "支付 pay.c", old.encode(encoding))
    assert flagged(guarded) == [("支付 pay.c", 1)]
    guarded.git("add", "-A")
    assert flagged(guarded) == [("支付 pay.c", 1)]
    guarded.commit()
    guarded.git("mv", "支付 pay.c", "pay.c")
    put(guarded, "pay.c", f"{old}// 临时方案\r\n".encode(encoding))
    assert flagged(guarded)[-1] == ("pay.c", 3)


@pytest.mark.parametrize("attribute", ["-diff", "binary"])
def test_attributes_hide_no_added_line(guarded, attribute):
    put(guarded, ".gitattributes", f"*.js {attribute}\n")
    put(guarded, "app.js", "eval(old)\n")
    guarded.commit()
    put(guarded, "app.js", "eval(old)\neval(new)\n")
    assert flagged(guarded) == [("app.js", 2)]
    assert unchecked(guarded, "--strict", "--diff-file", "-", input=guarded.git("diff")) == ["app.js"]


def test_a_stray_byte_hides_no_line(guarded):
    put(guarded, "nul.py", b"end = '\0'\neval(x)\n")
    put(guarded, "mixed.py", b"# caf\xe9\n" + "# 临时方案\n".encode())
    put(guarded, "gbk.py", "# 购物车是空的\0\neval(x)\n".encode("gbk"))
    guarded.git("add", "-A")
    assert flagged(guarded) == [("gbk.py", 2), ("mixed.py", 2), ("nul.py", 2)]


def test_a_file_that_moves_under_a_guard_is_read_whole(repository):
    add_guard(repository.root, paths=["src/**"])
    put(repository, "tool.py", "import sys\neval(sys.argv[1])\n")
    put(repository, "src/old.py", "eval(text)\n")
    repository.commit("Add a guard")
    repository.git("mv", "src/old.py", "src/renamed.py")
    repository.run("advise", "--strict")
    repository.git("mv", "tool.py", "src/tool.py")
    assert flagged(repository) == [("src/tool.py", 2)]
    diff = repository.git("diff", "--cached")
    repository.git("reset", "-q", "--hard")
    assert unchecked(repository, "--strict", "--diff-file", "-", input=diff) == ["src/tool.py"]


def test_a_true_binary_file_fails_no_gate(guarded, monkeypatch):
    monkeypatch.setattr(file_text, "MAX_BYTES", 10)
    put(guarded, "staged.bin", PNG)
    guarded.git("add", "-A")
    put(guarded, "new.png", PNG)
    guarded.run("advise", "--strict", "--fail-on-undo")
    guarded.run("advise", "--strict", "--diff-file", "-", input=guarded.git("diff", "--cached", "--binary"))
    guarded.commit()
    guarded.git("rm", "-q", "staged.bin")
    guarded.run("advise", "--strict", "--fail-on-undo")


def test_a_diff_that_is_cut_off_fails_both_gates(guarded):
    diff = "--- a/cart.py\n+++ b/cart.py\n@@ -0,0 +1,3 @@\n+x = 1\n"
    assert "cut off" in guarded.run("advise", "--strict", "--diff-file", "-", input=diff, code=2).stderr
    diff = f"diff --git a/cart.py b/cart.py\n{diff}"
    assert unchecked(guarded, "--fail-on-undo", "--diff-file", "-", input=diff) == ["cart.py"]


@pytest.mark.parametrize(
    ("record", "name"),
    [
        ("knowledge:\n  concept: Bad\n  guard: 'exec('\n", "the guard of kn-other"),
        ("knowledge:\n  concept: [Bad\n  guard: exec\n", f".claude/memory/{RECORD}"),
        ("knowledge:\n  concept: Bad\n  confidence: 7 apples\n  guard: exec\n", f".claude/memory/{RECORD}"),
        ("knowledge:\n  concept: Bad\n  gaurd: exec\n", f".claude/memory/{RECORD}"),
        ("knowledge:\n  concept: [Bad\n  gaurd: {pattern: exec}\n", f".claude/memory/{RECORD}"),
    ],
)
def test_a_guard_that_did_not_run_fails_only_its_gate(guarded, record, name):
    guarded.write(RECORD, record)
    put(guarded, "app.py", "x = 1\n")
    assert unchecked(guarded, "--strict") == [name]
    assert name in guarded.run("advise").stderr
    guarded.run("advise", "--fail-on-undo")


def test_a_broken_record_without_a_guard_fails_no_gate(guarded):
    guarded.write(RECORD, "knowledge:\n  concept: [Bad\n")
    put(guarded, "app.py", "x = 1\n")
    guarded.run("advise", "--strict")


def test_strict_needs_a_store(repository):
    put(repository, "app.py", "x = 1\n")
    assert unchecked(repository, "--strict") == ["this folder"]
    assert repository.run("advise", "--fail-on-undo").stderr == ""


@pytest.mark.parametrize("place", ["", "shop/"])
def test_a_sparse_checkout_fails_until_it_has_the_store(repository, tmp_path, place):
    add_guard(repository.root / place)
    put(repository, f"{place}src/app.py", "x = 1\n")
    repository.commit()
    sparse = clone(repository, tmp_path / "sparse", "--sparse")
    sparse.git("sparse-checkout", "set", f"{place}src")
    put(sparse, f"{place}src/app.py", "eval(x)\n")
    assert unchecked(sparse, "--strict") == [f"{place}.claude/memory"]
    sparse.git("sparse-checkout", "add", f"{place}.claude/memory")
    assert flagged(sparse) == [(f"{place}src/app.py", 1)]


def test_in_a_monorepo_each_guard_covers_its_own_project(repository):
    add_guard(repository.root / "shop", paths=["src/**"])
    put(repository, "shop/src/app.py", "x = 1\n")
    repository.commit()
    put(repository, "src/app.py", "eval(x)\n")
    repository.git("add", "-A")
    from_shop = ("--root", "shop", "--diff-file", "-")
    repository.run("advise", "--strict")
    repository.run("advise", "--strict", *from_shop, input=repository.git("diff", "HEAD"))
    put(repository, "shop/src/app.py", "x = 1\neval(x)\n")
    assert flagged(repository) == [("shop/src/app.py", 2)]
    assert flagged(repository, "--root", "shop") == [("src/app.py", 2)]
    assert flagged(repository, *from_shop, input=repository.git("diff", "HEAD")) == [("src/app.py", 2)]
    assert flagged(repository, *from_shop, input=repository.git("diff", "--relative=shop")) == [("src/app.py", 2)]


@pytest.mark.parametrize("question", [["tidy the cart"], ["--path", "docs/"]])
def test_a_task_or_a_path_does_not_hide_the_change(fixed, question):
    put(fixed, "cart.py", BUGGY)
    assert fixed.fix[:7] in fixed.run("advise", *question).stdout
    fixed.run("advise", *question, "--fail-on-undo", code=1)


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("This reverts commit {id}.", 0),
        ("This reverts commit {id:.7}", 0),
        ("This reverts commit {id:.7} (Fix the crash, 2026-01-05).", 0),
        ("This must not undo {id:.7}.", 1),
        ("Do not revert {id}.", 1),
        ('Never say "This reverts commit {id}."', 1),
        ("This reverts commit {id:.7} in no way.", 1),
        ('Revert "Fix the crash on an empty cart" later', 1),
        ("This reverts commit {id}, reversing\nchanges made to 0123456789.", 0),
        ("This reverts commit {id}, but only in the docs.", 1),
        ("This reverts commit {id}. No, it must not.", 1),
        ("This reverts commit {id} (not yet).", 1),
        ("This reverts commit 0123456789.", 1),
    ],
)
def test_only_the_line_of_a_revert_excuses_an_undo(fixed, line, code):
    put(fixed, "cart.py", BUGGY)
    fixed.commit(f"Simplify\n\n{line.format(id=fixed.fix)}")
    fixed.run("advise", "--base", fixed.fix, "--fail-on-undo", code=code)
    fixed.run("advise", "--diff-file", "-", "--fail-on-undo", input=fixed.git("show"), code=code)


@pytest.mark.parametrize(
    ("merge_message", "line"),
    [
        ("Merge the cart", "This reverts commit {id}, reversing\nchanges made to the cart."),
        ("Merge pull request #12 from shop/topic", "Reverts shop/cart#{number}"),
        ("Merge branch 'topic'\n\nSee merge request shop/cart!12", "This reverts merge request !{number}"),
    ],
)
def test_reverting_a_merge_excuses_the_fixes_in_it(repository, merge_message, line):
    repository.git("switch", "-qc", "topic")
    put(repository, "cart.py", FIXED)
    repository.commit("Fix the crash on an empty cart")
    repository.git("switch", "-q", "main")
    repository.git("merge", "-q", "--no-ff", "-m", merge_message, "topic")
    merge = repository.git("rev-parse", "HEAD")
    put(repository, "cart.py", BUGGY)
    repository.commit(f"Simplify\n\n{line.format(id='f' * 40, number=1)}")
    repository.run("advise", "--base", merge, "--fail-on-undo", code=1)
    repository.commit(f"Explain\n\n{line.format(id=merge, number=12)}")
    assert repository.json("advise", "--base", merge, "--fail-on-undo")["undoes"][0]["intended"]


@pytest.mark.parametrize("kind", ["gbk", "utf-16", "-diff", "large file", "large lock file", "long fix"])
def test_an_undo_is_seen_in_any_text_file(repository, kind):
    encoding = kind if kind in ("gbk", "utf-16") else "utf-8"
    rest = "# A line of padding.\n" * 60_000 if kind == "large file" else ""
    checks = "".join(f"assert limit_{number}\n" for number in range(500)) if kind == "long fix" else ""
    put(repository, ".gitattributes", "*.py -diff\n" if kind == "-diff" else "")
    put(repository, "cart.py", (BUGGY + rest).encode(encoding))
    repository.commit("Save")
    put(repository, "cart.py", (FIXED + checks + rest).encode(encoding))
    put(repository, "uv.lock", "a pinned package\n" * 40_000 if kind == "large lock file" else "")
    fix = repository.commit("Fix the crash on an empty cart")
    put(repository, "cart.py", (BUGGY + rest).encode(encoding))
    assert [undo["commit"] for undo in repository.json("advise", "--fail-on-undo", code=1)["undoes"]] == [fix]


@pytest.mark.parametrize(
    ("option", "mend"), [("--depth=1", ["--unshallow"]), ("--filter=blob:none", ["--refetch", "--no-filter"])]
)
def test_a_clone_that_lacks_history_fails_until_it_is_fetched(fixed, tmp_path, option, mend):
    partial = clone(fixed, tmp_path / "partial", option)
    put(partial, "README.md", "A shop.\n")
    partial.run("advise", "--fail-on-undo")
    put(partial, "cart.py", FIXED + "RATE = 5\n")
    assert unchecked(partial, "--fail-on-undo") == ["the history"]
    partial.run("advise")
    partial.git("fetch", "-q", *mend)
    partial.run("advise", "--fail-on-undo")


def test_a_history_past_the_limit_fails(fixed, monkeypatch):
    monkeypatch.setattr(reading, "MAX_COMMITS", 1)
    put(fixed, "cart.py", FIXED + "RATE = 5\n")
    assert unchecked(fixed, "--fail-on-undo") == ["the history"]


def test_outside_git_there_is_no_history_to_check(folder):
    add_guard(folder.root)
    diff = "--- a/cart.py\n+++ b/cart.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n"
    assert unchecked(folder, "--fail-on-undo", "--diff-file", "-", input=diff) == ["the history"]
    folder.run("advise", "--path", "cart.py", "--strict", code=2)
    folder.run("advise", "--path", "cart.py")


@pytest.mark.parametrize("options", [[], ["--base", "HEAD"], ["--diff-file", "-"]])
@pytest.mark.parametrize("gate", ["--strict", "--fail-on-undo"])
def test_in_ci_a_gate_needs_something_to_compare(guarded, gate, options):
    put(guarded, "build.log", "Built.\n")
    guarded.run("advise", gate, *options)
    assert unchecked(guarded, gate, *options, env={"CI": "true"}) == ["the change"]
    guarded.run("advise", gate, "--base", "HEAD~", env={"CI": "true"})
