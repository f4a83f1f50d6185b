import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orgmem.advice.by_prompt import records_for

LESSONS = {
    "kn-clock": "JWT tokens are rejected after a deploy when the server clocks drift apart; allow 30 seconds of leeway",
    "kn-money": "Store money as integer cents, never as floats, or invoices get rounding errors",
    "kn-index": "Create Postgres indexes concurrently in migrations, or the table is locked for writes",
    "kn-镜像": "构建镜像时磁盘空间不足，需要先清理旧的 Docker 镜像",
    "kn-20260301-007-k7fq2": "Webhook handlers must be idempotent, because the payment provider delivers twice",
}
NOISE = "".join(f"12:00:{n % 60:02} INFO compiled chunk-{n} in {n % 97} ms\n" for n in range(30_000))


def add(memory, id, text):
    memory.add_words("knowledge", text, {"id": id})


@pytest.fixture
def ask(memory):
    for id, text in LESSONS.items():
        add(memory, id, text)

    def ask(prompt, limit=3):
        parts = memory._services
        return [record["id"] for record in parts.cache.read(lambda catalog: records_for(parts, catalog, prompt, limit))]

    return ask


def segments(memory):
    return memory._services.cache.read(lambda catalog: catalog.segments.names())


def test_meaning_finds_other_words_and_the_other_language(model, memory, ask):
    prompt = "the docker build ran out of disk space"
    assert ask(prompt) == []
    memory.reindex()
    assert ask(prompt) == ["kn-镜像"]
    assert ask("发票金额用浮点数保存会有舍入误差吗") == ["kn-money"]
    assert ask("write a migration that adds an index to the orders table") == ["kn-index"]


@pytest.mark.model
@pytest.mark.parametrize("name", ["intfloat/e5-small-v2", "sentence-transformers/all-MiniLM-L6-v2"])
def test_another_model_gives_meaning_whatever_is_installed(memory, ask, name, monkeypatch, tmp_path):
    (tmp_path / "sentence_transformers.py").write_text("raise AssertionError('imported')")
    monkeypatch.syspath_prepend(tmp_path)
    prompt = "invoice totals are off by a penny because of floating point rounding"
    monkeypatch.setenv("ORGMEM_MODEL", name)
    assert ask(prompt) == []
    memory.reindex()
    assert ask(prompt) == ["kn-money"]
    assert ask("make the button blue") == []


@pytest.mark.model
def test_a_model_that_is_slow_to_load_leaves_words(memory, ask, monkeypatch):
    monkeypatch.setenv("ORGMEM_MODEL", "intfloat/e5-small-v2")
    memory.reindex()
    monkeypatch.setattr("orgmem.embedding.recipe.ARCHITECTURES", {})
    monkeypatch.setattr("orgmem.embedding.library_encoder._load", lambda _: pytest.fail("the library was loaded"))
    assert ask("store money as integer cents, not floats") == ["kn-money"]


def test_everyday_prompts_get_silence(model, memory, ask):
    memory.reindex()
    for prompt in (
        "make the button blue",
        "把标题的字体调大一点",
        "write a React date picker",
        "explain this function",
    ):
        assert ask(prompt) == [], prompt


def test_nothing_is_indexed_and_a_new_record_is_found_by_its_words(model, memory, ask):
    memory.reindex()
    before = segments(memory)
    add(memory, "kn-kafka", "Kafka consumers rebalance endlessly when the poll interval is too short")
    assert ask("why do the kafka consumers keep rebalancing?") == ["kn-kafka"]
    assert segments(memory) == before


def test_a_missing_model_leaves_keywords(model, memory, ask, monkeypatch, tmp_path):
    memory.reindex()
    monkeypatch.setenv("ORGMEM_MODEL", str(tmp_path / "gone"))
    assert ask("JWT rejected after deploy") == ["kn-clock"]


def test_an_archived_record_is_not_found_by_meaning(model, memory, ask):
    memory.reindex()
    memory.update("kn-镜像", {"status": "archived"})
    assert ask("the docker build ran out of disk space") == []


def test_keywords_alone_need_several_words(memory, ask):
    assert ask("JWT rejected after deploy") == ["kn-clock"]
    assert ask("构建镜像的时候磁盘空间不足") == ["kn-镜像"]
    assert ask("prettier table") == []
    assert ask("sort the table when its header is clicked") == []
    assert segments(memory) == []


@pytest.mark.parametrize(
    ("prompt", "ids"),
    [
        ("follow kn-money.", ["kn-money"]),
        ("按照kn-money来改", ["kn-money"]),
        ("see kn-镜像", ["kn-镜像"]),
        ("/review kn-money", ["kn-money"]),
        ("open .claude/memory/semantic/patterns/kn-money.yaml", ["kn-money"]),
        ("kn-20260301-007", ["kn-20260301-007-k7fq2"]),
        ("kn-20260301-00", []),
        ("kn-nothing", []),
        ("JWT tokens rejected after deploy, clocks drift; also kn-money", ["kn-money", "kn-clock"]),
    ],
)
def test_ids(ask, prompt, ids):
    assert ask(prompt) == ids


def test_the_limit_holds(ask):
    assert ask("kn-money kn-clock kn-index", 2) == ["kn-money", "kn-clock"]
    assert ask("kn-money", 0) == []


def test_a_superseded_record_gives_way_to_its_successor(memory, ask):
    add(memory, "kn-sessions", "Use server-side sessions")
    memory.supersede("kn-clock", "kn-sessions")
    assert ask("JWT rejected after deploy") == []
    assert ask("apply kn-clock") == ["kn-sessions"]


def test_a_slash_command_is_not_a_path(ask):
    assert ask("/explain JWT tokens rejected after deploy") == []
    assert ask("/auth/jwt tokens rejected after deploy") == ["kn-clock"]


@pytest.mark.parametrize(
    "prompt",
    [
        "JWT tokens get rejected after a deploy\n{0}",
        "{0}JWT tokens get rejected after a deploy\nthanks",
        "what is this?\n{0}ERROR: JWT token rejected, clock drift\n{1}",
    ],
)
def test_the_point_of_a_long_paste_is_found(ask, prompt):
    assert ask(prompt.format(NOISE, NOISE[:2000])) == ["kn-clock"]
    assert ask(NOISE) == []


def test_trivial_prompts_do_not_load_numpy(model, project, memory, ask):
    memory.reindex()
    script = """
import sys
from orgmem import Memory
from orgmem.advice.by_prompt import records_for
parts = Memory.open()._services
for prompt in ("", "continue", "好的", "好的，继续吧", "yes, go ahead", "do it", "/compact the notes", "JWT bug"):
    parts.cache.read(lambda catalog: records_for(parts, catalog, prompt, 3))
    print("numpy" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=project.root, capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["False"] * 7 + ["True"]


def test_any_text_is_taken_as_text(ask):
    @settings(max_examples=60)
    @given(
        st.lists(st.text() | st.sampled_from(['"', "\0", "\ud800", "NEAR(", "a:b*", "kn-", "磁盘", " OR ", "x" * 500]))
    )
    def check(pieces):
        assert ask("kn-money " + "".join(pieces))[0] == "kn-money"

    check()
