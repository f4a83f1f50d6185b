"""Deleting records, and finding them again."""

TWIN = "episode: {type: failure, timestamp: 2026-01-01, fingerprint: 0123456789abcdef, event: {description: Stale}}"


def test_the_deleted_are_listed_however_they_went_and_moved_ones_are_not(project, memory):
    ids = [memory.add_words("knowledge", f"Rule {word}", {"id": f"kn-{word}"}) for word in ("old", "rm", "moved")]
    project.commit()
    memory.delete("kn-old")
    commit = project.commit()
    (project.root / memory.path_of("kn-rm")).unlink()
    memory.update("kn-moved", {"category": "constraint"})
    memory.delete(memory.add_words("knowledge", "Mine", {"id": "kn-own", "private": True}))
    listed = {record["id"]: record["commit"] for record in project.json("restore")["deleted"]}
    assert listed == {"kn-old": commit, "kn-rm": None, "kn-own": None}
    for id in listed:
        memory.restore(id)
    assert (memory.deleted(), memory.ids()) == ([], sorted([*ids, "kn-own"]))


def test_a_failure_goes_and_returns_with_its_twins_but_a_twins_id_names_one_file(project, memory):
    for id in ("ep-a", "ep-b", "ep-c"):
        project.write(f"episodes/{id}.yaml", TWIN)
    project.commit()
    memory.delete("ep-c")
    project.commit()
    assert "went with it:\n  ep-b" in project.run("delete", "ep-a").stdout
    assert memory.ids() == []
    memory.restore("ep-a")
    assert memory.ids() == ["ep-a", "ep-b"]


def test_a_broken_file_is_deleted_only_by_its_whole_name(project):
    file = project.write("episodes/ep-broken.yaml", "episode: [")
    project.run("delete", "ep-bro", code=1)
    project.run("delete", "ep-broken")
    assert not file.exists()
    project.run("restore", "ep-broken")
    assert file.read_text() == "episode: ["
