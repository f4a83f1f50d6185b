"""The link graph, the confidence curve, and changing the team's settings."""

import re

import pytest

from orgmem import ConflictError, InvalidRecordError

HOSTILE = 'end"] --> x["<b>`粗体`</b> \\N %%{init}%% #quot; &lt;'


@pytest.fixture
def linked(memory):
    for id, kind, text in (
        ("ep-a", "episode", HOSTILE),
        ("ep-b", "episode", "It held"),
        ("kn-old", "knowledge", "Old rule"),
        ("kn-new", "knowledge", "New rule"),
        ("kn-alone", "knowledge", "Unlinked"),
    ):
        memory.add_words(kind, text, {"id": id, "tags": [id[3:]]})
    memory.add_evidence("kn-old", "ep-a", supports=False)
    memory.add_signal("kn-new", "supported", episode="ep-b")
    memory.supersede("kn-old", "kn-new")
    memory.update("ep-a", {"related": ["ep-b", "ep-gone"]})
    memory.update("ep-b", {"related": ["ep-a"]})
    return memory


def test_every_kind_of_link_is_drawn_once(linked):
    assert sorted(linked.graph().edges) == [
        ("ep-a", "ep-b", "related"),
        ("ep-a", "kn-old", "contradicts"),
        ("ep-b", "kn-new", "supports"),
        ("kn-old", "kn-new", "supersededBy"),
    ]


def test_a_part_of_the_graph(linked):
    def ids(*arguments, **options):
        return sorted(node.id for node in linked.graph(*arguments, **options).nodes)

    assert ids("ep-a", depth=1) == ids(tags=["A"]) == ["ep-a", "ep-b", "kn-old"]
    assert ids("kn-alone") == ["kn-alone"]
    cut = linked.graph("ep-a", limit=2)
    assert (cut.left_out, cut.edges) == (2, [("ep-a", "ep-b", "related")])


def test_private_records_are_drawn_only_when_asked(linked, project):
    linked.add_words("knowledge", "Zanzibar", {"private": True, "related": ["ep-a"]})
    assert "Zanzibar" not in project.run("graph").stdout
    assert "Zanzibar" in project.run("graph", "--private").stdout


def test_a_title_is_only_text_in_mermaid(linked, project):
    label = re.search(r'n1\["([^"]*)"\]:::episode\n', project.run("graph", "ep-a").stdout)[1].replace("<br>", " ")
    assert not set(re.sub(r"#\d+;", "", label)) & set('<>`%#&"\\[]')
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == f"{HOSTILE} ep-a"


def test_a_title_is_only_text_in_dot(linked, project):
    dot = project.run("graph", "-f", "dot").stdout
    label = re.search(r'"ep-a" \[label="((?:[^"\\]|\\.)*)", fillcolor', dot)[1]
    assert re.sub(r"\\(.)", lambda sign: sign[1].replace("n", " "), label).replace("&amp;", "&") == f"{HOSTILE} ep-a"
    assert "mermaid, dot" in project.run("graph", "-f", "png", code=2).stderr


def test_the_curve_replays_the_verdicts_and_ends_where_decay_would(memory, clock):
    rule, seen = memory.add_words("knowledge", "Pin versions"), [0.8]
    for supports in (False, True):
        clock.advance(days=20)
        episode = memory.add_words("episode", f"It held: {supports}")
        memory.add_evidence(rule, episode, supports=supports, relevance=0.9)
        seen.append(memory.get(rule).confidence)
    curve = memory.confidence_curve(rule)
    assert [point.cause for point in curve[:5]] == ["stated", "contradicted", "supported", "present", "projected"]
    assert [point.confidence for point in curve[:3]] == pytest.approx(seen, abs=0.002)
    assert curve[-1].confidence == memory.decay(as_of=curve[-1].date)[0].decayed < seen[-1]
    assert memory.confidence_curve(episode) == []


def test_a_setting_changes_one_line_and_can_be_reset(project, memory):
    file = project.store / "config.yaml"
    before = file.read_text()
    assert memory.update_settings({"stale_after_days": "90 days"}).values["staleAfterDays"] == 90
    assert file.read_text() == before.replace("# staleAfterDays: 180\n", "# staleAfterDays: 180\nstaleAfterDays: 90\n")
    reset = memory.update_settings({"staleAfterDays": None})
    assert (reset.values, file.read_text()) == (reset.defaults, before)


def test_settings_keep_their_file_comments_and_line_ends(project, memory):
    file = project.write("config.yml", b"stale-after-days: 30  # short\r\nours: 1\r\n")
    memory.update_settings({"staleAfterDays": 60, "model": "./my model: 2"})
    assert file.read_bytes() == b'staleAfterDays: 60  # short\r\nours: 1\r\nmodel: "./my model: 2"\r\n'


def test_a_bad_or_outdated_change_of_settings_writes_nothing(project, memory):
    version = memory.settings().version
    project.write("config.yaml", "{ids: sequential}\n")
    before = project.files()
    with pytest.raises(ConflictError):
        memory.update_settings({"maxRecords": 5}, version=version)
    for changes, words in (({"hookBudget": 1}, "hookBudget"), ({"idz": 1}, "unknown"), ({"maxRecords": 5}, "by hand")):
        with pytest.raises(InvalidRecordError, match=words):
            memory.update_settings(changes)
    assert project.files() == before
