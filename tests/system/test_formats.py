"""What each released version stored opens whole. A later version may show more of it, but never less."""

import json
import shutil
from pathlib import Path

import pytest
from formats.write import CLONE, READ, THREAD, read_everything, start_clone

from orgmem import Memory, ProjectEvent, __version__
from orgmem.config.team import DEFAULT_MODEL
from orgmem.store.user_folders import path_key, user_folder

FIXTURES = sorted(file.parent for file in (Path(__file__).parents[1] / "formats").glob("*/expected.json"))


@pytest.fixture(params=FIXTURES, ids=lambda fixture: fixture.name)
def fixture(request):
    return request.param


@pytest.fixture
def stored(fixture, folder, notices):
    start_clone(folder.root)
    shutil.copytree(fixture / "claude", folder.root / ".claude")
    for name in ("data", "config"):
        shutil.copytree(fixture / name, user_folder(name))
    for run in (user_folder("data") / "stores" / CLONE).glob("runs/*.json"):  # named after their work tree's path
        run.rename(run.with_name(f"{run.name.partition('.')[0]}.{path_key(folder.root)}.json"))
    with Memory.open(folder.root, reporter=notices, clock=lambda: READ) as memory:
        yield memory


def cut_to(found, expected):
    """`found`, less the keys that were added since `expected` was written."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {key: cut_to(found[key], expected[key]) for key in expected if key in found}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return list(map(cut_to, found, expected))
    return found


def test_this_version_has_a_fixture():
    assert __version__ in [fixture.name for fixture in FIXTURES]


def test_everything_reads_as_it_did(fixture, stored, notices):
    expected = json.loads((fixture / "expected.json").read_text(encoding="utf-8"))
    # These are defaults of the version that reads, and nothing that a sample stores.
    expected["settings"]["model"] = DEFAULT_MODEL
    expected["settings"].pop("localFailures", None)
    expected["session"]["expiresAt"] = None
    assert cut_to(json.loads(json.dumps(read_everything(stored))), expected) == expected
    assert notices == []
    assert [problem for problem in stored.check() if problem.severity == "error"] == []


def test_work_goes_on_from_there(stored, tmp_path):
    (tmp_path / "build.log").write_text("ModuleNotFoundError: No module named 'yaml'\n")
    assert stored.event(ProjectEvent("failure", log=tmp_path / "build.log", job="test")).seen == 3
    assert stored.query("阻塞写入").hits[0].id == "kn-indexes"
    assert stored.restore("kn-mine").changed
    assert stored.get("kn-mine").private
    stored.sessions.rollback("deploy", "halfway")
    assert stored.sessions.resume("deploy").state == {"shard": 5}
    for item in stored.inbox.list():
        stored.inbox.promote(item.id)
    assert len(stored.query("region 备份").hits) == 2


def test_a_graphs_state_opens(stored):
    adapters = pytest.importorskip(
        "orgmem.integrations.langgraph", reason="needs the langgraph extra", exc_type=ImportError
    )
    assert adapters.OrgmemSaver(stored).get(THREAD)["channel_values"] == {"step": 2}
    assert adapters.OrgmemStore(stored).get(("users", "me"), "theme").value == {"dark": True}
