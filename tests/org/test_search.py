"""The retrieval tests of the local index, run again on PostgreSQL, and what only a large database adds to them."""

import inspect
import random

import pytest
from postgres import Database, postgres  # noqa: F401
from search import test_meaning, test_search
from search.test_meaning import lessons  # noqa: F401
from search.test_search import episode, mixed  # noqa: F401

from orgmem import InvalidQueryError

_ABOUT_ANALYSIS_ALONE = ("test_every_term_of_the_query_is_in_the_text", "test_languages_that_share_a_letter_stay_apart")
_ABOUT_MEANING = (
    "test_other_words_and_the_other_language_find_a_record",
    "test_a_question_about_nothing_here_finds_nothing",
    "test_meaning_reaches_the_end_of_a_long_record",
    "test_the_other_language_wins_over_an_unrelated_record_that_shares_a_word",
)
globals().update(
    {
        name: test
        for name, test in inspect.getmembers(test_search, inspect.isfunction)
        if name.startswith("test_") and name not in _ABOUT_ANALYSIS_ALONE
    },
    **{name: getattr(test_meaning, name) for name in _ABOUT_MEANING},
)


@pytest.fixture(scope="module")
def shared_database(postgres):  # noqa: F811
    return Database(postgres)


@pytest.fixture
def memory(memory, project, shared_database, notices, monkeypatch):
    """Its `query` publishes what was added, and asks PostgreSQL. `local_query` is the usual one."""
    monkeypatch.setenv("ORGMEM_DATABASE_URL", shared_database.url())
    published = None

    def query(*arguments, **fields):
        nonlocal published
        if published != (ids := memory.ids()):
            memory.org.init(rebuild=published is None)
            project.commit()
            memory.org.sync("acme/shop")
            published = ids
        result = memory.org.query(*arguments, **fields)
        assert not any("only" in notice for notice in notices)
        return result

    memory.local_query, memory.query = memory.query, query
    return memory


@pytest.fixture(params=["listed", "indexed"])
def large(request, monkeypatch):
    """Few candidates, so that a small store is searched as a large one is."""
    from orgmem.org import backend, scope

    monkeypatch.setattr(backend, "LEAST_CANDIDATES", 6)
    if request.param == "indexed":
        monkeypatch.setattr(scope, "MAX_LISTED", 0)


def crowd(memory):
    dice, words = random.Random(1), [f"word{chr(97 + n)}" for n in range(25)]
    with memory.batch():
        for n in range(40):
            episode(
                memory,
                f"ep-2026010{n % 9 + 1}-{n:03}",
                " ".join(dice.sample(words, 4)),
                body=" ".join(dice.choices(words, k=dice.randrange(70))),
                episodeType=dice.choice(["failure", "success"]),
                timestamp=f"2025-{n % 12 + 1:02}-{n % 28 + 1:02}",
                confidence=dice.randrange(50, 100) / 100,
                tags=dice.sample(["a", "b", "c", "d"], 2),
                paths=[f"src/{n % 3}/**"],
            )


def test_candidates_hold_the_local_answer(memory, large):
    crowd(memory)
    for fields in (
        {"text": "worda wordk"},
        {"text": "ep-20260108-007"},
        {"text": "what was ep-20260108-01 about"},
        {"sort_by": "recency"},
        {"sort_by": "confidence", "episode_type": "failure"},
        {"tags": ["a", "b"]},
        {"tags": ["a", "b"], "all_tags": True},
        {"paths": ["src/1/main.py"], "since": "2025-03-01", "until": "2025-10-31"},
        {"min_confidence": 0.8},
    ):
        here, there = memory.local_query(limit=3, **fields), memory.query(limit=3, **fields)
        assert [hit.id for hit in there.hits] == [hit.id for hit in here.hits], fields
        assert there.scores == pytest.approx(here.scores), fields
        assert "text" in fields or there.total_found == here.total_found


def test_a_filter_loses_no_hit_behind_many_closer_records(model, memory, large):
    with memory.batch():
        for n in range(30):
            episode(memory, f"loud{n}", f"The login token was rejected on host {n}")
        for n in range(14):
            episode(memory, f"other{n}", f"Tomatoes ripen in week {n}", tags=["quiet"])
        episode(memory, "quiet", "Users could not sign in: their login credentials had expired", tags=["quiet"])
    for mode in ("keyword", "vector", "hybrid"):
        assert (
            memory.query("login" if mode == "keyword" else "login token rejected", tags=["quiet"], mode=mode, limit=1)
            .hits[0]
            .id
            == "quiet"
        )


def test_a_limit_past_the_most_is_refused(memory):
    with pytest.raises(InvalidQueryError, match="at most 1,000"):
        memory.query("x", limit=1001)
