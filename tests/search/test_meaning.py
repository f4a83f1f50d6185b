"""Hybrid search with the real model."""

import shutil

import pytest

from orgmem import Memory, Reporter
from orgmem.embedding.cpu_encoder import CpuEncoder
from orgmem.embedding.lookup import find_source
from orgmem.search import indexes
from orgmem.search.passages import MAX_PASSAGES, passages_of

LESSONS = {
    "pool": "数据库连接池耗尽，导致订单服务响应超时",
    "cert": "The TLS certificate expired and browsers refused to open the site",
    "disk": "日志文件写满了磁盘，服务无法启动",
    "flaky": "A test depended on the system clock and failed around midnight",
    "secret": "An API key was committed to a public repository",
    "migration": "A schema migration locked the users table for twenty minutes",
}


@pytest.fixture
def lessons(model, memory):
    for id, text in LESSONS.items():
        memory.add_words("episode", text, {"id": id})
    return memory


@pytest.fixture
def embedded(monkeypatch):
    """The passages that reach the model."""
    passages, encode = [], CpuEncoder.encode_passages
    monkeypatch.setattr(
        CpuEncoder, "encode_passages", lambda self, texts: passages.extend(texts) or encode(self, texts)
    )
    return passages


def found(memory, text, **fields):
    return [hit.id for hit in memory.query(text, **fields).hits]


def test_other_words_and_the_other_language_find_a_record(lessons):
    for question, id in [
        ("the database ran out of connections", "pool"),
        ("网站的证书过期了", "cert"),
        ("no space left because of logs", "disk"),
        ("密钥泄露到公开仓库", "secret"),
    ]:
        assert found(lessons, question)[0] == id, question
        assert found(lessons, question, mode="vector")[0] == id, question
    assert found(lessons, "网站的证书过期了", mode="keyword") == []


@pytest.mark.parametrize(
    "question", ["best recipe for chocolate cake", "周末去哪里看樱花", "who won the world cup", "?!"]
)
def test_a_question_about_nothing_here_finds_nothing(lessons, question):
    assert lessons.query(question).total_found == 0


def test_meaning_reaches_the_end_of_a_long_record(lessons):
    incident = (
        "The payment provider charged customers twice after a retry. The first request had timed out but succeeded. "
        "We refunded every duplicate charge. Payment retries now carry an idempotency key. "
        "Finance will watch for customers who are billed twice."
    )
    filler = " ".join(f"Agenda item {n} was the seating plan for floor {n}." for n in range(60))
    lessons.add_words(
        "episode",
        f"Weekly meeting\n{filler}\n{incident}",
        {"id": "long"},
    )
    hit = lessons.query("buyers paid two times for one order", mode="vector").hits[0]
    assert hit.id == "long"


def test_the_terminal_counts_weak_matches_unless_asked_for_more(lessons, project):
    question = "a schema migration locked the users table around midnight"
    result = lessons.query(question)
    strong = [hit.id for hit in result.hits if not hit.weak]
    assert strong[0] == "migration"
    assert "flaky" not in strong
    assert len(strong) < result.total_found
    shown = project.run("query", question)
    assert [id for id in LESSONS if f"   {id} " in shown.stdout] == [id for id in LESSONS if id in strong]
    assert f"Left out {result.total_found - len(strong)} weaker match" in shown.stderr
    assert "weaker" not in project.run("query", question, "--limit", "10").stderr


def test_long_passages_leave_out_stack_frames():
    body = "The job crashed.\n\tat org.example.billing.InvoiceWriter.flushAll(InvoiceWriter.java:41)\nIt ran twice."
    record = {"type": "semantic", "concept": "Title", "body": body}
    assert passages_of(record, 512) == ["Title The job crashed. It ran twice."]
    assert "InvoiceWriter" in passages_of(record, 128)[0]


def test_passages_fit_the_model_and_lose_no_text():
    sentences = [f"Sentence {n} says something. 第{n}句话说了一些事情。" for n in range(40)]
    record = {"type": "semantic", "concept": "Title", "body": " ".join(sentences) + "x" * 2000}
    passages = passages_of(record, 128)
    assert all(passage.startswith("Title") and len(passage.encode()) < 500 for passage in passages)
    assert all(f"第{n}句话" in "".join(passages) for n in range(40))
    assert len(passages_of(record | {"body": " ".join(map(str, range(100_000)))}, 128)) == MAX_PASSAGES


def test_writes_embed_nothing_and_no_text_is_embedded_twice(model, memory, project, embedded, tmp_path):
    memory.add_words("knowledge", f"A lesson that only this test has: {tmp_path.name}", {"id": "kn"})
    assert embedded == []
    memory.query("lesson")
    assert len(embedded) == 1
    memory.update("kn", {"confidence": 0.5})
    project.commit()
    project.git("worktree", "add", "-q", str(tmp_path / "second"))
    assert Memory.open(tmp_path / "second").reindex(rebuild=True)[:2] == (1, 1)
    assert memory.query("lesson").hits[0].measures["cosine"] > 0
    assert len(embedded) == 1


def test_out_of_time_it_embeds_likely_hits_answers_and_says_what_is_left(model, memory, notices, monkeypatch, tmp_path):
    for n in range(40):
        memory.add_words(
            "episode", f"{'Kafka lag' if n == 33 else 'Routine note'} {n} of {tmp_path.name}", {"id": f"ep{n}"}
        )
    monkeypatch.setattr(indexes, "_QUERY_EMBEDDING_SECONDS", 0)
    hit = memory.query("kafka").hits[0]
    assert (hit.id, "cosine" in hit.measures) == ("ep33", True)
    assert notices == ["Searching 24 records by keywords only, until `orgmem reindex` is run."]
    assert memory.reindex()[:2] == (40, 40)


def test_without_the_model_keywords_answer_and_one_line_says_so(project, notices, monkeypatch, tmp_path):
    monkeypatch.delenv("ORGMEM_MODEL")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    memory = Memory.open(project.root, reporter=notices, download=False)
    memory.add_words("episode", "Redis ran out of memory", {"id": "ep"})
    assert found(memory, "redis") == found(memory, "redis", mode="vector") == ["ep"]
    assert len(notices) == 1
    assert notices[0].startswith("Searching by keywords only.")
    assert "\n" not in notices[0]


def test_a_model_that_only_the_repository_names_needs_approval_once(lessons, project, notices):
    project.write("config.yaml", "model: sentence-transformers/all-MiniLM-L6-v2\n")
    question = "https stopped working as it ran past its validity"
    assert found(lessons, question) == []
    assert "--approve-model" in notices[-1]
    assert lessons.reindex(approve_model=True)[:2] == (6, 6)
    assert found(Memory.open(project.root), question)[0] == "cert"


def test_related_lists_links_then_similar_records_each_with_its_reason(lessons):
    lessons.add_words("episode", "订单服务的数据库连接不够用，请求大量超时", {"id": "again"})
    lessons.add_words(
        "knowledge", "Size pools from load tests", {"id": "rule", "evidence": ["pool"], "related": ["how"]}
    )
    lessons.add_words("procedure", "Plan the quarter", {"id": "how"})
    lessons.link("pool", "flaky")
    reasons = {hit.id: hit.reason for hit in lessons.related("pool").hits}
    assert list(reasons)[:3] == ["flaky", "rule", "again"]
    assert (reasons["flaky"], reasons["rule"]) == ("linked from pool", "cites pool as evidence")
    assert reasons["again"].startswith("similar meaning")
    assert not {"how", "cert", "pool"} & reasons.keys()
    deeper = lessons.related("pool", depth=2)
    assert [hit.id for hit in deeper.hits][:4] == ["flaky", "rule", "how", "again"]
    assert deeper.scores == sorted(deeper.scores, reverse=True)
    assert [record.id for record in lessons.get_related("pool", 1)] == ["flaky"]


@pytest.mark.parametrize(
    ("question", "decoy", "id"),
    [
        ("connection pool exhausted", "The office pool table was moved to the kitchen", "pool"),
        ("disk full", "The full team met for lunch", "disk"),
        ("网站证书过期", "同事获得了培训结业证书", "cert"),
    ],
)
def test_the_other_language_wins_over_an_unrelated_record_that_shares_a_word(lessons, question, decoy, id):
    lessons.add_words("episode", decoy)
    assert found(lessons, question)[0] == id


def test_another_model_is_one_setting_and_going_back_embeds_nothing(lessons, project, embedded, monkeypatch):
    default = lessons.query("the site's certificate ran out").hits[0]
    embedded.clear()
    monkeypatch.setenv("ORGMEM_MODEL", "intfloat/e5-small-v2")
    other = lessons.query("the site's certificate ran out").hits[0]
    assert (other.id, len(embedded) >= len(LESSONS)) == ("cert", True)
    assert other.measures["cosine"] != default.measures["cosine"]
    assert found(lessons, "best recipe for chocolate cake") == []
    embedded.clear()
    monkeypatch.delenv("ORGMEM_MODEL")
    assert (lessons.query("the site's certificate ran out").hits[0].measures, embedded) == (default.measures, [])


def test_the_setting_may_name_a_folder_in_the_project(lessons, project):
    source = find_source("sentence-transformers/all-MiniLM-L6-v2", Reporter(), download=True)
    shutil.copytree(source.folder, project.root / "models" / "mini")
    project.write("config.yaml", "model: models/mini\n")
    assert lessons.reindex(approve_model=True)[:2] == (6, 6)


def test_reindex_completes_the_teams_cache_for_a_user_with_private_records(model, memory):
    memory.add_words("knowledge", LESSONS["cert"], {})
    memory.add_words("knowledge", LESSONS["disk"], {"private": True})
    assert memory.reindex()[:2] == (2, 2)
    assert [finding for finding in memory.doctor() if finding.subject == "vectors"] == []
