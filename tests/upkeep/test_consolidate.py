"""Merging duplicates, and drafting knowledge from what recurs."""

import pytest

from orgmem.search.duplicates import near_duplicates

DIFFERENT = [
    ("Run the migrations inside one transaction", "Don't run the migrations inside one transaction"),
    ("Pin the build image to Python 3.11 in every job", "Pin the build image to Python 3.12 in every job"),
    ("Keep user sessions in redis behind the gateway", "Keep user sessions in memcached behind the gateway"),
    ("Warm the page cache before each deployment", "Warm the page cache after each deployment"),
    ("Prefer rebasing over merging on feature branches", "Prefer merging over rebasing on feature branches"),
    ("Make shared config objects mutable in workers", "Make shared config objects immutable in workers"),
    ("Retry failed uploads with growing random delays", "Retry failed S3 uploads with growing random delays"),
    ("生产环境要开启调试日志", "生产环境不要开启调试日志"),
    ("发布之前清理全部构建缓存", "发布之后清理全部构建缓存"),
]


def know(memory, concept, **fields):
    return memory.add({"type": "semantic", "concept": concept, **fields})


def failed(memory, description, **fields):
    return memory.add({"type": "episode", "episodeType": "failure", "event": description, **fields})


def merged(memory):
    return [{merge.keep, *(one.id for one in merge.duplicates)} for merge in memory.consolidate().merges]


def assert_settled(project, memory):
    files = project.files()
    again = memory.consolidate(apply=True)
    assert (again.merges, again.lessons, project.files()) == ([], [], files)


def test_a_merge_loses_nothing_and_is_done_once(project, memory):
    first, second = failed(memory, "The disk filled"), failed(memory, "Login hung")
    keep = know(memory, "Validate config before deploying", tags=["config"], evidence=[first], confidence=0.9)
    fields = {"tags": ["deploy"], "paths": ["etc/"], "related": [first], "guard": "skip", "owner": "ops"}
    twin = know(memory, "Always validate the configuration before deploying.", definition="Typos bite.", **fields)
    memory.add_signal(twin, "contradicted", episode=second)
    files = project.files()
    assert merged(memory) == [{keep, twin}]
    assert project.files() == files
    memory.consolidate(apply=True)
    kept = memory.find(keep).data
    assert (kept["tags"], kept["paths"], kept["related"]) == (["config", "deploy"], ["etc/"], [first])
    assert (kept["definition"], kept["guard"]["pattern"], kept["owner"]) == ("Typos bite.", "skip", "ops")
    assert [entry["episode"] for entry in kept["evidence"]] == [first, second]
    assert kept["disputed"]
    assert (memory.get(twin).status, memory.get(twin).superseded_by) == ("superseded", keep)
    assert_settled(project, memory)


@pytest.mark.parametrize("with_model", [False, True])
def test_only_the_model_merges_a_paraphrase_and_nothing_merges_a_difference(request, with_model):
    if with_model:
        request.getfixturevalue("model")
    memory = request.getfixturevalue("memory")
    for pair in DIFFERENT:
        for concept in pair:
            know(memory, concept)
    copies = {know(memory, text) for text in ("部署前验证配置文件", "部署前要验证配置文件。")}
    reworded = {know(memory, f"{verb} the certificate chain when connecting") for verb in ("Verify", "Check")}
    assert sorted(map(sorted, merged(memory))) == sorted(map(sorted, [copies, reworded] if with_model else [copies]))


@pytest.mark.model
def test_a_model_that_finds_everything_close_merges_no_difference(memory, notices, monkeypatch):
    monkeypatch.setenv("ORGMEM_MODEL", "intfloat/e5-small-v2")
    for place in ("cookies", "the database"):
        know(memory, f"Store user sessions in {place}")
    same = {know(memory, f"{verb} the certificate chain when connecting") for verb in ("Verify", "Check")}
    assert merged(memory) == [same]
    assert not [notice for notice in notices if "keywords only" in notice]


def test_the_same_words_are_not_enough(memory):
    for category in ("best-practice", "anti-pattern"):
        know(memory, "Share one database between services", category=category)
    for fingerprint in ("aaa", "bbb", "ccc"):
        failed(memory, "The unit test job failed", fingerprint=fingerprint)
    for day in (1, 2):
        failed(memory, "Deployed the shop to production", episodeType="success", timestamp=f"2026-01-0{day}")
    for command in ("make a", "make b"):
        memory.add({"type": "procedural", "name": "Release", "steps": [{"action": "Build", "run": command}]})
    assert memory.consolidate()[:2] == ([], [])


def test_two_records_that_disagree_are_not_joined_through_a_bare_one(memory):
    bare = know(memory, "Request timeout policy", confidence=0.9)
    for seconds in (5, 30):
        know(memory, "Request timeout policy", definition=f"Wait {seconds} seconds")
    (group,) = merged(memory)
    assert bare in group
    assert len(group) == 2


def test_a_failure_seen_three_times_becomes_knowledge_once(project, memory):
    episode = failed(memory, "The registry timed out", fingerprint="f", learning={"prevention": "Use the mirror"})
    memory.add_signal(episode, "seen")
    assert memory.consolidate().lessons == []
    memory.add_signal(episode, "seen")
    assert "seen 3 times" in project.run("consolidate", "--markdown").stdout
    (lesson,) = project.json("consolidate", "--apply")["knowledge"]
    written = memory.get(lesson["id"])
    assert (written.definition, written.evidence[0].episode) == ("Prevention: Use the mirror", episode)
    memory.update(written.id, {"status": "archived"})
    assert_settled(project, memory)


def test_three_failures_with_one_cause_become_knowledge(project, memory):
    causes = {
        "Checkout hung": "The connection pool was exhausted",
        "Search gave errors": "Connection pool exhausted by reports",
        "Nobody could log in": "Exhausted database connection pool",
    }
    episodes = {failed(memory, text, learning={"rootCause": cause}) for text, cause in causes.items()}
    failed(memory, "Checkout hung again", learning={"rootCause": "An expired certificate"})
    result = memory.consolidate(apply=True)
    assert (result.merges, [set(lesson.episodes) for lesson in result.lessons]) == ([], [episodes])
    assert_settled(project, memory)


def test_a_new_record_is_told_of_its_near_duplicates(memory):
    old = failed(memory, "Retries flooded the payment queue")
    failed(memory, "Retries flooded the mail queue")
    new = memory.find(failed(memory, "retries flooded payment queues!")).data
    assert memory._cache.read(lambda catalog: near_duplicates(catalog, new)) == [old]


@pytest.mark.parametrize(
    ("first", "second", "is_shown"),
    [
        ("Retry a payment only with an idempotency key", "Payment retries must carry an idempotency key", True),
        ("Validate user input on the server", "The server must check all input that comes from users", True),
        ("Retry failed payments", "Failed payments must not be retried", False),
        ("Indent with tabs", "Indent with spaces", False),
        ("Run migrations before deploying", "Run migrations after deploying", False),
        ("Use round(), never int(), for prices", "For prices use int() and never round()", False),
    ],
)
def test_two_wordings_of_one_rule_are_left_to_a_person(model, memory, first, second, is_shown):
    ids = {memory.add_words("knowledge", text) for text in (first, second)}
    result = memory.consolidate(apply=True)
    assert ([set(pair.titles) for pair in result.possible_duplicates], result.merges) == ([ids] if is_shown else [], [])
    memory.link(*ids)
    assert memory.consolidate().possible_duplicates == []
