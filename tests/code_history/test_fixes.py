"""Past fixes, read from a real repository that has no store."""

import json
import subprocess

import pytest
from project import Project

from orgmem import Memory, ProjectEvent
from orgmem.code_history.patience import Patience
from orgmem.code_history.recognition import is_fix

BEFORE = """\
def average(prices):
    total = sum(prices)
    return total / len(prices)


def cents(price):
    return int(price * 100)
"""
CHECKED = BEFORE.replace("    total", "    if not prices:\n        raise EmptyCartError(prices)\n    total", 1)
FIXED = CHECKED.replace("int(price", "round(price")
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


@pytest.fixture
def shop(code):
    shop = code
    shop.save(BEFORE, "Start")
    shop.save("def test_empty_cart():\n    pass\n", path="tests/test_cart.py")
    shop.check = shop.save(
        CHECKED, f"Refuse an empty cart\n\nIt divided by zero. {TOKEN}\n\nSigned-off-by: Test <t@example.com>"
    )
    shop.rounding = shop.save(FIXED, "修复金额被截断的问题")
    return shop


def test_advise_leads_with_what_is_undone_and_adds_no_file(shop):
    shop.save(FIXED.replace("    if not prices:\n        raise EmptyCartError(prices)\n", ""))
    lines = shop.run("advise").stdout.splitlines()
    assert lines == [
        "Undone fixes",
        f"  cart.py:2 removes the check that {shop.check[:7]} added",
        "    Commit: Refuse an empty cart",
        "    Reason: It divided by zero. [REDACTED]",
    ]
    assert shop.git("status", "--porcelain", "--ignored") == "M cart.py"


def test_it_is_seen_inside_a_larger_change_after_indenting_and_in_a_renamed_file(shop):
    shop.git("mv", "cart.py", "basket.py")
    shop.commit("Rename")
    shop.save(CHECKED.replace("    ", "\t") + "\n\ndef tax(price):\n\treturn price // 5\n", path="basket.py")
    assert shop.undone() == [shop.rounding]
    (shop.root / "basket.py").unlink()
    shop.save(CHECKED, path="shop/basket.py")
    assert [(undo["path"], undo["line"]) for undo in shop.json("advise")["undoes"]] == [("shop/basket.py", 9)]


@pytest.mark.parametrize(
    "text",
    [
        FIXED.replace("def cents", "# In whole cents.\ndef cents").replace("100)", "100)  # never int()"),
        FIXED.replace("    ", "  "),
        "\n\n".join(reversed(FIXED.split("\n\n"))),
        FIXED.replace(
            "if not prices:\n        raise EmptyCartError(prices)", "if not len(prices): raise EmptyCartError(prices)"
        ),
        FIXED.replace("round(price * 100)", "round(price * 1000) // 10"),
    ],
    ids=["commented", "indented", "moved", "reworded", "changed again"],
)
def test_other_changes_undo_nothing(shop, text):
    shop.save(text)
    assert shop.undone() == []


def test_doing_a_reverted_commit_again_undoes_the_revert(shop):
    cached = "import functools\n\n@functools.lru_cache(maxsize=None)\n" + FIXED
    shop.save(cached, "Cache the average")
    shop.git("revert", "--no-edit", "HEAD")
    shop.save(cached)
    assert f"does again what {shop.git('rev-parse', 'HEAD')[:7]} reverted" in shop.run("advise").stdout


def test_fail_on_undo_spares_a_change_that_says_so(shop):
    shop.git("switch", "-qc", "topic")
    shop.save(CHECKED, "Simplify")
    shop.run("advise", "--base", "main")
    assert shop.rounding[:7] in shop.run("advise", "--base", "main", "--fail-on-undo", code=1).stderr
    shop.git("commit", "--amend", "-qm", f"Simplify\n\nThis reverts commit {shop.rounding}.")
    assert shop.json("advise", "--base", "main", "--fail-on-undo")["undoes"][0]["intended"]


def test_the_next_answer_follows_a_rebase_a_branch_and_a_worktree(shop, tmp_path):
    def subjects(project=shop):
        return [fix["subject"] for fix in project.json("query", "--git")["fixes"]]

    assert len(subjects()) == 2
    shop.git("commit", "--amend", "-qm", "Fix rounding")
    assert sorted(subjects()) == ["Fix rounding", "Refuse an empty cart"]
    shop.git("worktree", "add", "-q", "--detach", str(tmp_path / "old"), shop.check)
    assert (subjects(Project(tmp_path / "old")), len(subjects())) == (["Refuse an empty cart"], 2)


def test_a_merge_counts_where_its_commits_do_not_say_that_they_fix(shop):
    shop.git("switch", "-qc", "topic")
    shop.save(FIXED.replace("sum(prices)", "math.fsum(prices)"), "Use fsum")
    shop.git("switch", "-q", "main")
    shop.git("merge", "--no-ff", "-m", "Merge pull request #7 from a/b\n\nFix drifting totals", "topic")
    shop.save(FIXED)
    assert [undo["subject"] for undo in shop.json("advise")["undoes"]] == ["Fix drifting totals (#7)"]


@pytest.mark.parametrize(
    ("message", "paths", "expected"),
    [
        ("fix(cart): keep the cents", ["a.go"], True),
        ("解决登录崩溃", ["a.kt"], True),
        ("Keep the cents", ["a.rb", "spec/a_spec.rb"], True),
        ("Add a prefix", ["a.py"], False),
        ("Fix a typo", ["a.py"], False),
        ("Fix the build", ["package-lock.json", "vendor/x/a.go", "a_pb2.py", "dist/a.min.js", "README.md"], False),
        ("Fix everything", [f"{n}.py" for n in range(40)], False),
    ],
)
def test_what_counts_as_a_fix(message, paths, expected):
    assert is_fix(message, paths) is expected


def test_fixes_are_searched_by_words_and_paths_and_offered_when_no_record_is_found(shop):
    def found(*words):
        return [fix["commit"] for fix in shop.json("query", "--git", *words)["fixes"]]

    assert (found("dividing by zero"), found("金额截断"), found("kubernetes")) == ([shop.check], [shop.rounding], [])
    shop.git("mv", "tests", "checks")
    shop.commit("Rename")
    assert found("--path", "checks") == [shop.check]
    assert "Refuse an empty cart" in shop.run("query", "empty cart").stdout
    assert "--tag" in shop.run("query", "--git", "cart", "--tag", "x", code=2).stderr


def test_a_failure_names_the_fix_that_added_its_test_and_the_one_that_is_undone(shop, tmp_path):
    (tmp_path / "log").write_text("FAILED tests/test_cart.py::test_empty_cart - assert 1 == 0\n1 failed in 0.1s\n")
    shop.save(BEFORE.replace("int(", "round("))
    said = shop.run("capture", "--", "sh", "-c", f"cat {tmp_path}/log; exit 1", code=1).stderr
    assert f"This test came with {shop.check[:7]}: Refuse an empty cart" in said
    assert "cart.py:2 removes the check" in said
    assert not shop.store.exists()
    with Memory.open(shop.root, optional=True) as memory:
        assert memory.fixes.added_by("tests.test_orders.test_empty_cart") is None


def test_a_commit_that_a_failure_names_is_a_fix_and_undoing_it_brings_that_failure_back(shop, tmp_path):
    def run(name):
        (tmp_path / "log").write_text("FAILED tests/test_cart.py::test_sum - assert 1 == 0\n1 failed in 0.1s\n")
        return memory.event(ProjectEvent(name, log=tmp_path / "log" if name == "failure" else None))

    with Memory.open(shop.root, create=True) as memory:
        shop.commit("Start a memory")
        id = run("failure").episode
        memory.failures.learn("Floats drift")
        fix = shop.save(FIXED.replace("sum(prices)", "math.fsum(prices)"), "Use fsum")
        assert not memory.fixes.get(fix).fix
        run("success")
        shop.save(FIXED + "# A note\n")
        (undo,) = memory.advise(diff=memory.diff()).undoes
        assert (undo.commit, undo.record, undo.lesson) == (fix, id, ["Cause: Floats drift"])
        assert [(failure.verdict, failure.episode) for failure in run("failure").failures] == [("known", id)]


def test_records_follow_a_rename_and_failures_that_only_share_a_file_are_counted(shop):
    shop.run("init")
    shop.run("add", "episode", "Keep money in cents", "--type", "decision", "--path", "cart.py")
    shop.run("add", "episode", "The total was wrong once", "--type", "failure", "--path", "cart.py")
    shop.git("mv", "cart.py", "basket.py")
    shop.commit("Rename")
    shop.save(FIXED + "# A note\n", path="basket.py")
    said = shop.run("advise").stdout
    assert "Keep money in cents\n    Why: concerns basket.py (cart.py)" in said
    assert ("wrong once" in said, "1 past failure touched the same files" in said) == (False, True)
    assert len(shop.json("advise")["advice"]) == 2
    assert "wrong once" in shop.run("advise", "--path", "basket.py").stdout


def test_init_says_what_it_found_and_commits_become_episodes(shop):
    for path in ("docs/adr/0001-cents.md", "AGENTS.md", "go.mod"):
        shop.save("# Text\n", path=path)
    found = {one["kind"]: (one["number"], one["next"]) for one in shop.json("init")["found"]}
    assert (found["fixes"][0], found["decision"], found["rules"]) == (
        2,
        (1, "orgmem import docs/adr"),
        (1, "orgmem import AGENTS.md"),
    )
    assert found["tests"][1] == "orgmem capture -- go test ./..."
    assert [shop.json("import", "--git", what)["added"] for what in ("HEAD~", "HEAD~2..", "HEAD")] == [1, 1, 0]
    episode = shop.json("show", f"fix-{shop.check[:7]}")
    assert episode["learning"] == {"rootCause": "It divided by zero. [REDACTED]"}
    assert (episode["paths"], episode["failedTests"]) == (["cart.py", "tests/test_cart.py"], ["test_empty_cart"])
    assert episode["fixedBy"] == [shop.check]
    assert "no commit" in shop.run("import", "--git", "--", "--all", code=2).stderr


@pytest.mark.process
def test_the_hook_tells_an_edit_that_undoes_a_fix_once(shop):
    shop.run("init")
    shop.save(CHECKED)
    edit = {"file_path": "cart.py", "old_string": "round(price", "new_string": "int(price"}
    event = json.dumps({"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": edit, "session_id": "1"})
    assert f"this edit puts back what {shop.rounding[:7]} fixed" in shop.run("hook", input=event).stdout
    assert shop.run("hook", input=event).stdout == ""


def test_a_hook_leaves_a_long_history_unread(shop, notices):
    from orgmem.code_history.fixes import Fixes

    with Memory.open(shop.root, optional=True, reporter=notices) as memory:
        assert Fixes(memory._team, Patience(commits=2)).count()["fixes"] == 0
        assert (memory.fixes.count()["fixes"], notices) == (2, [])


def test_a_shallow_clone_uses_what_it_has_until_it_deepens(shop, tmp_path):
    shop.git("clone", "-q", "--depth=2", shop.root.as_uri(), str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone")
    done = clone.run("query", "--git", "--json")
    assert (len(json.loads(done.stdout)["fixes"]), done.stderr) == (
        1,
        "Some commits may be missing: this clone is shallow (run `git fetch --unshallow`).\n",
    )
    clone.git("fetch", "-q", "--unshallow")
    assert len(clone.json("query", "--git")["fixes"]) == 2


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_fetches_nothing(shop, tmp_path, kind):
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", "-q", f"--filter={kind}", shop.root.as_uri(), str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone")
    objects = clone.git("count-objects", "-v")
    assert "lacks the files of 3 commits" in clone.run("query", "--git", "cart").stderr
    assert clone.git("count-objects", "-v") == objects


def test_a_missing_object_an_odd_encoding_and_a_huge_commit_cost_only_themselves(shop):
    blob = shop.git("rev-parse", f"{shop.check}^:cart.py")
    (shop.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    shop.save("x = 1\n" * 300_000, "Fix the table", path="table.py")
    shop.save(FIXED + "y = 'caf\xe9'\n")
    subprocess.run(
        ["git", "-c", "i18n.commitEncoding=GBK", "commit", "-qaF", "-"],
        cwd=shop.root,
        input="修复乱码".encode("gbk"),
        check=True,
    )
    done = shop.run("query", "--git", "--json")
    assert {fix["subject"] for fix in json.loads(done.stdout)["fixes"]} == {
        "修复乱码",
        "Fix the table",
        "Refuse an empty cart",  # its message is still there
        "修复金额被截断的问题",
    }
    assert "lacks the files of 2 commits" in done.stderr


def test_no_commits_and_no_git_are_no_fixes(folder, project):
    assert project.json("query", "--git", "cart") == {"fixes": []}
    project.git("checkout", "-q", "--orphan", "empty")
    assert project.json("query", "--git", "cart", env={"PATH": ""}) == project.json("query", "--git") == {"fixes": []}
