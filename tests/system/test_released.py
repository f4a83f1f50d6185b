"""A program written against a release keeps working, and a failure that a release stored is still recognised."""

import json
from pathlib import Path

import pytest
from released.failures import events
from released.interface import NEEDS, SURFACES

RELEASES = sorted(file.parent for file in (Path(__file__).parents[1] / "released").glob("*/interface.txt"))
EXTRAS = {"langgraph": "langgraph.checkpoint.sqlite", "route": "fastapi", "tool": "mcp"}


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


def broken(released, present):
    """The released facts that no longer hold. What a call needs may shrink; all else must still be there."""

    def needs(facts):
        split = (f"{fact} ".partition(NEEDS) for fact in facts)
        return {name: set(needed.split()) for name, found, needed in split if found}

    then, now = needs(released), needs(present)
    gone = [fact for fact in released if NEEDS not in f"{fact} " and fact not in present]
    return gone + [f"{name} needs more" for name in then if name not in now or now[name] - then[name]]


@pytest.mark.parametrize("surface", SURFACES)
def test_the_interface_has_only_grown(release, surface):
    pytest.importorskip(EXTRAS.get(surface, "orgmem"))
    lines = (release / "interface.txt").read_text(encoding="utf-8").splitlines()
    released = [line for line in lines if line.startswith(f"{surface} ")]
    assert released
    assert broken(released, {fact.strip() for fact in SURFACES[surface]()}) == []


def test_a_lost_name_and_a_new_demand_are_breaks():
    released = ["python f", "python f needs a", "python g needs"]
    assert broken(released, {"python f", "python f needs", "python g needs", "python h"}) == []
    assert broken(released, {"python f needs a", "python g needs b"}) == ["python f", "python g needs more"]


def test_fingerprints_are_those_of_the_release(release, memory, tmp_path):
    expected = json.loads((release / "fingerprints.json").read_text(encoding="utf-8"))
    found = {name: memory.event(event, dry_run=True).fingerprint for name, event in events(tmp_path)}
    assert {name: found[name] for name in expected} == expected
