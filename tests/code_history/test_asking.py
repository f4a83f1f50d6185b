"""One search over records and commits, and what advice and agents get from it."""

import json

import pytest

from orgmem import Memory

SINGLE = "def upload(files):\n    for file in files:\n        send(file, timeout=30)\n"
BATCHED = "def upload(files):\n    send_batch(files, size=500, timeout=30)\n"
REASON = "The gateway drops any request over 1 MB."
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


@pytest.fixture
def uploads(code):
    code.save(SINGLE, "Add the uploader", "upload.py")
    code.greeting = code.save("def greetVisitor(name):\n    return name.title()\n", "Start the front page", "page.py")
    code.batch = code.save(BATCHED, "Upload files in one batch to make it faster", "upload.py")
    code.git("revert", "--no-commit", "HEAD")
    subject = 'Revert "Upload files in one batch to make it faster"'
    code.revert = code.commit(f"{subject}\n\nThis reverts commit {code.batch}.\n\n{REASON} {TOKEN}")
    return code


def commits(project, *arguments):
    return [fix["commit"] for fix in project.json(*arguments)["fixes"]]


def test_a_question_finds_the_revert_in_a_repository_without_a_store(uploads):
    found = uploads.json("query", "Has anyone tried making the upload faster with a batch?")["fixes"]
    assert {fix["commit"] for fix in found[:2]} == {uploads.revert, uploads.batch}
    reverted = next(fix for fix in found if fix["commit"] == uploads.batch)
    assert (reverted["revertedBy"]["commit"], reverted["revertedBy"]["reason"]) == (
        uploads.revert,
        f"{REASON} [REDACTED]",
    )
    assert uploads.git("status", "--porcelain", "--ignored") == ""


def test_a_commit_that_is_no_fix_is_found_by_its_code_and_another_subject_finds_nothing(uploads):
    assert commits(uploads, "query", "where do we greet a visitor?") == [uploads.greeting]
    assert commits(uploads, "query", "which database stores the invoices?") == []


def test_lessons_lead_then_commits_and_unexplained_failures_come_last(uploads):
    uploads.run("init")
    uploads.run("capture", "--", "sh", "-c", "echo 'error: upload batch crashed'; exit 1", code=1)
    uploads.run("add", "knowledge", "Keep an upload batch small")
    shown = uploads.run("query", "upload batch").stdout
    assert shown.index("Keep an upload") < shown.index(uploads.revert[:7]) < shown.index("upload batch crashed")


def test_show_gives_a_commit_with_its_whole_reason(uploads):
    story = "\n\n".join(f"Paragraph {number} of a long story about the gateway." for number in range(80))
    commit = uploads.save(SINGLE + "# checked\n", f"Note the check\n\n{story}", "upload.py")
    assert "Paragraph 79 " in uploads.run("show", commit[:8]).stdout
    assert REASON in uploads.run("show", uploads.batch[:8]).stdout


def test_a_chinese_question_finds_an_english_commit_once_messages_are_embedded(model, uploads):
    uploads.run("reindex")
    assert commits(uploads, "query", "有人试过批量上传文件来加快速度吗")[0] in (uploads.batch, uploads.revert)


def test_a_task_that_was_once_reverted_is_told_so(uploads):
    task = "make the upload faster by sending the files in one batch"
    assert commits(uploads, "advise", task) == [uploads.revert]
    assert REASON in uploads.run("context", task).stdout


@pytest.mark.process
@pytest.mark.parametrize(
    ("prompt", "is_told"),
    [("make the upload faster by sending the files in one batch", True), ("rename the upload function", False)],
)
def test_the_prompt_hook_tells_of_a_revert_and_of_nothing_else(uploads, prompt, is_told):
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": prompt, "session_id": "1"})
    answer = uploads.run("hook", input=event, env={"ORGMEM_HOOK_SECONDS": "60"}).stdout
    assert (REASON in answer, bool(answer), TOKEN in answer) == (is_told, is_told, False)


def test_a_retry_with_another_literal_brings_up_the_revert(uploads):
    uploads.save(BATCHED.replace("500", "200"), path="upload.py")
    advice = uploads.json("advise")
    assert uploads.revert in [fix["commit"] for fix in [*advice["earlierFixes"], *advice["undoes"]]]


PRICES = "def total(order):\n    net = int(order.price * 100)\n    count = order.count\n    return net * count\n"
ROUNDED = PRICES.replace("int(", "round(")


@pytest.fixture
def prices(code):
    code.save(PRICES, "Add totals")
    code.fix = code.save(ROUNDED, "Fix lost cents\n\nint() cuts 1998.999 short.")
    return code


def test_the_same_mistake_two_lines_away_brings_up_the_fix_and_fails_no_gate(prices):
    prices.save(ROUNDED.replace("    return", "    tax = int(order.tax * 100)\n    return"))
    advice = prices.json("advise", "--fail-on-undo")
    assert [(fix["commit"], fix["reason"]) for fix in advice["earlierFixes"]] == [
        (prices.fix, "int() cuts 1998.999 short.")
    ]
    assert "Earlier fixes here" in prices.run("advise").stdout


def test_a_change_elsewhere_in_the_file_brings_up_nothing(prices):
    prices.save(ROUNDED + "\n\ndef name(order):\n    return order.customer.name\n")
    assert prices.json("advise")["earlierFixes"] == []


def test_undoing_is_noticed_after_a_variable_was_renamed(prices):
    prices.save(ROUNDED.replace("net", "in_cents"), "Rename net")
    prices.save(PRICES.replace("net", "in_cents"))
    assert prices.undone() == [prices.fix]


def test_undoing_is_noticed_after_the_function_moved(prices):
    rest = "".join(f"def other_{number}(order):\n    return order.field_{number}\n\n\n" for number in range(9))
    prices.save(rest + ROUNDED, "Add more")
    prices.save(rest)
    prices.save(ROUNDED, "Move total", "totals.py")
    prices.save(PRICES, path="totals.py")
    assert prices.undone() == [prices.fix]


def test_a_test_is_not_taken_for_its_namesake_in_another_class(code):
    first = "class TestCart:\n    def test_empty(self):\n        assert total([]) == 0\n"
    second = "\n\nclass TestWishlist:\n    def test_empty(self):\n        assert wishes([]) == []\n"
    code.save("a = 0\n", "Start")
    code.save(first, path="tests/test_shop.py")
    own = code.save("a = 1\n", "Fix the empty cart")
    code.save(first + second, path="tests/test_shop.py")
    other = code.save("a = 2\n", "Fix the empty wishlist")
    with Memory.open(code.root, optional=True) as memory:
        assert memory.fixes.added_by("tests.test_shop.TestCart.test_empty").commit == own
        assert memory.fixes.added_by("tests.test_shop.TestWishlist.test_empty").commit == other
