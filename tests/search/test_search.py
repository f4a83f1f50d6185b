"""Keyword search, filters and order. Meaning is in test_meaning.py."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orgmem import InvalidQueryError, MemoryQuery
from orgmem.text.terms import query_terms, terms_of


def episode(memory, id, text, **fields):
    return memory.add({"type": "episode", "id": id, "event": {"description": text}, **fields})


def knowledge(memory, id, text, **fields):
    return memory.add({"type": "knowledge", "id": id, "concept": text, **fields})


def found(memory, query=None, **fields):
    return [hit.id for hit in memory.query(query, **fields).hits]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("deployments kept failing", "deployment failed"),
        ("call getUserId first", "getUserId"),
        ("call getUserId first", "get_user_id"),
        ("call getUserId first", "user"),
        ("org.acme.HTTPServer crashed", "server"),
        ("org.acme.HTTPServer crashed", "org.acme.httpserver"),
        ("see AUTH-001", "auth-001"),
        ("导致JWT被拒绝", "jwt"),
        ("配置验证失败", "验证"),
        ("配置验证失败", "败"),
        ("HTTP 502 from the gateway", "ＨＴＴＰ　５０２"),
        ("the café was closed", "cafe"),
        ("the team's rule", "team"),
        ("written in C++", "c++"),
        ("to be or not to be", "to be"),
    ],
)
def test_every_term_of_the_query_is_in_the_text(text, query):
    assert query_terms(query)
    assert query_terms(query).keys() <= set(terms_of(text))


def test_languages_that_share_a_letter_stay_apart():
    assert len({tuple(query_terms(name)) for name in ("C", "C++", "C#")}) == 3


def test_every_text_field_is_searchable(memory):
    episode(
        memory,
        "ep",
        "aardvark",
        context={"task": "bison", "agents": ["camel"], "requirements": ["dingo"], "environment": "eland"},
        learning={"rootCause": "ferret", "prevention": "gecko", "applicable": "heron"},
        tags=["ibis"],
        body="jackal",
        paths=["src/koala/**"],
        source={"by": "lemur"},
        ownKey={"nested": ["marmot"]},
    )
    knowledge(memory, "kn", "newt", definition="ocelot", applications=["panda"], guard="quail")
    step = {
        "action": "seal",
        "agent": "tapir",
        "input": "urchin",
        "output": "vole",
        "validation": "walrus",
        "run": "yak",
    }
    memory.add(
        {"type": "procedure", "id": "pr", "name": "raven", "steps": [step], "trigger": "zebra"}
        | {"rollback": {"condition": "adder", "action": "badger"}, "prerequisites": ["cobra"]}
    )
    words = {
        "ep": "aardvark bison camel dingo eland ferret gecko heron ibis jackal koala lemur marmot",
        "kn": "newt ocelot panda quail",
        "pr": "raven seal tapir urchin vole walrus yak zebra adder badger cobra",
    }
    for id, listed in words.items():
        for word in listed.split():
            assert found(memory, word) == [id], word


def test_an_id_or_its_prefix_beats_records_that_mention_it(memory):
    episode(memory, "ep-20260218-003-k7fq2", "The cache was cold")
    episode(memory, "other", "Same as ep-20260218-003-k7fq2, see ep-20260218-003-k7fq2")
    for query in ("ep-20260218-003-k7fq2", "ep-20260218-003", "what was ep-20260218-003-k7fq2 about?"):
        assert found(memory, query)[0] == "ep-20260218-003-k7fq2"


def test_a_ticket_number_comes_first(memory):
    episode(memory, "ticket", "Checkout hung", context={"requirements": ["PAY-4412"]}, body="filler text " * 200)
    episode(memory, "words", "Pay 4412 invoices: payment retries went wrong in PAY-4413")
    assert found(memory, "PAY-4412")[0] == "ticket"
    assert found(memory, "payment retries went wrong PAY-4412")[0] == "ticket"


def test_an_error_message_word_for_word_comes_first(memory):
    episode(memory, "verbatim", "Nightly job died", body="noise " * 300 + "OSError: Too many  open files\n")
    episode(memory, "shuffled", "Many files open: OSError too")
    assert found(memory, "OSError: too many open files") == ["verbatim", "shuffled"]


def test_one_common_word_is_not_a_match(memory):
    for n in range(20):
        episode(memory, f"ep{n}", f"The build broke on runner number {n}")
    assert found(memory, "build a wooden garden shed with cedar shingles") == []
    assert found(memory, "chocolate") == []
    assert memory.query("build").total_found == 20


@settings(max_examples=150)
@given(
    st.text(st.sampled_from("\"'()[]{}*?~^:\\/+-!&|<>=@#%$;,. \n\0\ud800aAND OR NOT验") | st.characters(), max_size=30)
)
def test_any_punctuation_is_just_text(memory, noise):
    if not memory.ids():
        episode(memory, "ep", "zookeeper quorum lost")
    memory.query(noise, context=noise, keywords=[noise], tags=[noise], paths=[noise])
    punctuation = "".join(character for character in noise if character.isascii() and not character.isalnum())
    assert found(memory, f"{punctuation} zookeeper {punctuation} quorum") == ["ep"]


@pytest.fixture
def mixed(memory):
    episode(
        memory, "old", "Deploy failed", episodeType="failure", timestamp="2025-01-10", tags=["deploy"], confidence=0.9
    )
    episode(
        memory, "new", "Deploy went well", episodeType="success", timestamp="2026-02-20T18:00Z", tags=["deploy", "CI"]
    )
    knowledge(
        memory,
        "rule",
        "Deploy on weekdays",
        category="constraint",
        lastValidated="2026-01-05",
        confidence=0.6,
        tags=["ci"],
        paths=["ops/**/*.tf"],
    )
    knowledge(memory, "gone", "Deploy by hand", status="archived", lastValidated="2024-01-01")
    memory.add({"type": "procedure", "id": "pr-20250601-001", "name": "部署 deploy steps", "confidence": 1})
    return memory


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, {"old", "new", "rule", "pr-20250601-001"}),
        ({"type": "episode"}, {"old", "new"}),
        ({"type": "semantic"}, {"rule"}),
        ({"type": "knowledge", "status": "all"}, {"rule", "gone"}),
        ({"status": "archived"}, {"gone"}),
        ({"type": "procedural"}, {"pr-20250601-001"}),
        ({"episode_type": "failure"}, {"old"}),
        ({"category": "constraint"}, {"rule"}),
        ({"tags": ["ci"]}, {"new", "rule"}),
        ({"tags": "ci, deploy", "all_tags": True}, {"new"}),
        ({"min_confidence": 0.9}, {"old", "pr-20250601-001"}),
        ({"since": "2026-01-01"}, {"new", "rule"}),
        ({"since": "30d"}, {"new"}),
        ({"since": "2026-02-20", "until": "2026-02-20"}, {"new"}),
        ({"timeRange": {"start": "2025-05-01T00:00:00Z", "end": "2025-07-01T00:00:00Z"}}, {"pr-20250601-001"}),
        ({"paths": ["ops/eu/db/main.tf"]}, {"rule"}),
        ({"paths": ["ops"]}, {"rule"}),
        ({"paths": ["src/main.tf"]}, set()),
        ({"keywords": ["weekdays", "部署"]}, {"rule", "pr-20250601-001"}),
        ({"keywords": ["success"]}, {"new"}),
    ],
)
def test_filters_apply_with_and_without_text(mixed, fields, expected):
    assert set(found(mixed, **fields)) == set(found(mixed, "deploy", **fields)) == expected


def test_filters_apply_before_the_limit(memory):
    for n in range(30):
        episode(memory, f"loud{n}", "timeout timeout")
    knowledge(memory, "quiet", "A long note that mentions a timeout just once", definition="padding " * 50)
    result = memory.query("timeout", type="knowledge", limit=1)
    assert ([hit.id for hit in result.hits], result.total_found) == (["quiet"], 1)
    assert (len(memory.query("timeout").hits), len(memory.query("timeout", limit=None).hits)) == (10, 31)


def test_sorting(mixed):
    assert found(mixed, "deploy", sort_by="recency") == ["new", "rule", "pr-20250601-001", "old"]
    assert found(mixed, sortBy="confidence") == ["pr-20250601-001", "old", "new", "rule"]
    assert found(mixed, tags=["deploy", "ci"])[0] == "new"


def test_context_ranks_and_never_filters(mixed):
    ranked = found(mixed, type="episode", context="it went well")
    assert ranked == ["new", "old"]
    assert found(mixed, type="episode", context="something failed") == ["old", "new"]


def test_confidence_settles_ties_but_buries_nothing(memory):
    knowledge(memory, "doubted", "Pin the base image", confidence=0.5)
    knowledge(memory, "trusted", "Pin the base image", confidence=1)
    knowledge(memory, "vague", "Pin the linter, and keep the base image small and the build short", confidence=1)
    assert found(memory, "base image pin") == ["trusted", "doubted", "vague"]


def test_the_spec_rank_is_the_tag_and_confidence_formula(mixed):
    result = mixed.query(keywords=["depl", "nowhere"], tags=["ci", "deploy"], rank="spec")
    assert [hit.id for hit in result.hits] == ["new", "old"]
    assert result.scores == pytest.approx([0.2 + 0.3 + 0.24, 0.2 + 0.15 + 0.27])


def test_a_query_may_be_an_object_or_a_camel_case_mapping(mixed):
    as_object = MemoryQuery(type="episode", keywords=["deploy", "failure"], min_confidence=0.7, sort_by="recency")
    as_mapping = {"type": "episode", "keywords": ["deploy", "failure"], "minConfidence": 0.7, "sortBy": "recency"}
    assert found(mixed, as_object) == found(mixed, as_mapping) == ["new", "old"]
    assert found(mixed, as_object, limit=1) == ["new"]


def test_the_result_has_models_scores_and_their_parts(mixed):
    result = mixed.query("deploy failed")
    assert result.memories[0].event.description == "Deploy failed"
    assert result.scores == sorted(result.scores, reverse=True)
    assert result.to_dict().keys() - {"repositories", "fixes"} == {"memories", "totalFound", "queryTime", "scores"}
    explanation = result.to_dict(explain=True)["explanations"][0]
    assert sum(explanation["parts"].values()) == pytest.approx(result.scores[0])
    assert explanation["measures"]["bm25"] > 0


def test_the_passage_is_the_part_that_matched(memory):
    episode(
        memory, "ep", "Outage", body="Calm words. " * 100 + "Then the 连接池 pools were exhausted. " + "More. " * 99
    )
    passage = memory.query("连接池 pool exhaustion").hits[0].passage
    assert passage.field == "body"
    assert {passage.text[start:end] for start, end in passage.highlights} == {"连接", "接池", "pools", "exhausted"}


def test_a_file_name_is_the_passage_only_where_nothing_else_explains_the_hit(memory):
    memory.add_words("knowledge", "Use sha1", {"definition": "It is short.", "source.path": "adr/digest-sha1.md"})
    assert [memory.query(text).hits[0].passage.field for text in ("sha1", "digest")] == ["definition", "source.path"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"type": "episod"}, "did you mean 'episode'"),
        ({"sort_by": "size"}, "relevance, recency, confidence"),
        ({"min_confidence": 7}, "from 0 to 1"),
        ({"since": "03/04/2026"}, "ambiguous"),
        ({"since": "2026-02-01", "until": "2026-01-01"}, "is after"),
        ({"limit": -1}, "negative"),
        ({"limit": "ten"}, "whole number, not 'ten'"),
        ({"min_confidence": "high"}, "from 0 to 1, not 'high'"),
        ({"tgas": ["x"]}, "did you mean 'tags'"),
        ({"text": "x " * 60_000}, "limit of 100,000"),
    ],
)
def test_a_bad_query_says_why(memory, fields, message):
    with pytest.raises(InvalidQueryError, match=message):
        memory.query(**fields)


def test_a_list_of_words_is_not_taken_for_no_query(memory):
    with pytest.raises(InvalidQueryError, match="not list"):
        memory.query(["jwt", "token"])


def test_an_empty_store_finds_nothing(memory):
    assert found(memory) == found(memory, "anything", tags=["x"], keywords=["y"], context="z") == []


def test_a_pasted_stack_trace_finds_its_failure(memory):
    frames = "".join(f"\tat org.acme.web.Filter{n}.doFilter(Filter{n}.java:{n})\n" for n in range(60))
    cause = "java.lang.IllegalStateException: pool closed\n\tat org.acme.db.LeasePool.borrow(LeasePool.java:{})\n"
    episode(memory, "right", "Requests failed after a reload", body=cause.format(88))
    episode(
        memory, "other", "Login broke", body="java.lang.NullPointerException\n\tat org.acme.web.Login.run(Login.java:7)"
    )
    for n in range(8):
        episode(memory, f"filler{n}", f"Note {n} on the org.acme.web Java services")
    assert found(memory, cause.format(91) + frames)[0] == "right"


@pytest.mark.parametrize(
    ("query", "id"),
    [("锁", "lock"), ("ＲＥＤＩＳ", "lock"), ("Backoff", "retry"), ("retry_with", "retry"), ("７２０", "retry")],
)
def test_one_character_a_full_width_form_or_part_of_a_name_is_enough(memory, query, id):
    episode(memory, "lock", "Redis分布式锁没有释放")
    episode(memory, "retry", "client.retryWithBackoff gave up after 720 s")
    assert found(memory, query) == [id]


def test_near_duplicates_do_not_fill_the_page(memory):
    for n in range(30):
        episode(
            memory,
            f"same{n}",
            f"Nightly export timed out on worker {n}",
            body=f"The job ran {n}0 minutes and was killed.",
        )
    knowledge(
        memory, "lesson", "Split large jobs", definition="An export that is too big gets timed out by the scheduler."
    )
    result = memory.query("export timed out", limit=5)
    assert [hit.id[:4] for hit in result.hits] == ["same", "same", "less", "same", "same"]
    assert (result.total_found, result.scores) == (31, sorted(result.scores, reverse=True))


@pytest.mark.parametrize("typo", ["kuberntes", "kuberentes", "kubernetess", "kubernates"])
def test_one_slip_in_a_long_word_is_forgiven(memory, typo):
    episode(memory, "ep", "Kubernetes evicted the pod")
    assert found(memory, typo) == ["ep"]
    assert found(memory, "pad") == found(memory, "kubectl") == []


def test_words_that_stand_together_beat_the_same_words_far_apart(memory):
    filler = " ".join(f"w{n}" for n in range(150))
    episode(memory, "apart", "One", body=f"socket {filler} leaked")
    episode(memory, "together", "Two", body=f"leaked the socket {filler}")
    assert found(memory, "socket leak") == ["together", "apart"]


@pytest.mark.parametrize(
    ("when", "id"),
    [("in March 2025", "march"), ("on 3 Nov 2025", "november"), ("2025-11", "november"), ("2025年3月", "march"),
     ("last November", "november"), ("last week", "recent"), ("on Feb 29", "leap")],
)  # fmt: skip
def test_a_date_in_the_question_lifts_records_from_then(memory, when, id):
    dates = {"march": "2025-03-20", "november": "2025-11-04", "recent": "2026-02-25", "leap": "2024-02-29"}
    for name, date in dates.items():
        episode(memory, name, f"Gateway certificate outage {name[::-1]}", timestamp=date)
    assert found(memory, f"gateway certificate outage {when}")[0] == id
