"""Real files, real git and the real command, in folders that no other test or user shares."""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from project import Project

from orgmem import Memory, Reporter
from orgmem.config.team import DEFAULT_MODEL

settings.register_profile(
    "orgmem", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("orgmem")

if "PYTEST_XDIST_WORKER" in os.environ:
    # Each worker has a core to itself, and idle BLAS threads would spin on the others'.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_NUM_THREADS", "1")

_INHERITED = ("ORGMEM_", "GITHUB_", "GITLAB_", "CI_", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_INHERITED += ("JENKINS_", "TF_BUILD", "TEAMCITY_", "BUILDKITE", "CIRCLECI", "TRAVIS", "BITBUCKET_", "CODEBUILD_")
_INHERITED += ("PYTEST_ADDOPTS",)  # some tests run pytest on a project of their own
_GIT_CONFIG = """\
[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[maintenance]
auto = false
"""
_MARKERS = {"model": {"model_cache"}, "browser": {"tab"}, "postgres": {"postgres"}}


def pytest_addoption(parser):
    parser.addoption("--list-skipped", metavar="FILE", help="Write the skipped tests to FILE, for `pytest @FILE`.")


def pytest_terminal_summary(terminalreporter, config):
    file = config.getoption("--list-skipped")
    if file:
        skipped = {report.nodeid for report in terminalreporter.stats.get("skipped", [])}
        Path(file).write_text("".join(f"{test}\n" for test in sorted(skipped)), encoding="utf-8")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test is marked by the fixtures that it uses, so that no marker can be forgotten."""
    for item in items:
        for marker, fixtures in _MARKERS.items():
            if fixtures & set(item.fixturenames):
                item.add_marker(marker)


@pytest.fixture(autouse=True)
def isolated(request, tmp_path_factory, monkeypatch):
    """No test sees the user's settings, caches or CI. The model is off unless a test asks for `model`."""
    home = tmp_path_factory.mktemp("user")
    monkeypatch.setattr(Project, "spawns", bool(request.node.get_closest_marker("process")))
    for name in list(os.environ):
        if name.startswith(_INHERITED) or name in ("CI", "NO_COLOR", "FORCE_COLOR", "VISUAL", "EDITOR", "COLUMNS"):
            monkeypatch.delenv(name)
    for purpose in ("cache", "data", "config"):
        monkeypatch.setenv(f"ORGMEM_{purpose.upper()}_DIR", str(home / purpose))
    monkeypatch.setenv("ORGMEM_MODEL", "none")
    (home / "gitconfig").write_text(_GIT_CONFIG)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    # Each run of the command would otherwise compile the package again.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


@pytest.fixture(scope="session")
def model_cache(tmp_path_factory):
    from orgmem.embedding.encoder import open_encoder

    cache = tmp_path_factory.mktemp("model-cache")
    open_encoder(DEFAULT_MODEL, cache, Reporter(), download=True).encode_query("warm")
    return cache


@pytest.fixture
def model(isolated, model_cache, monkeypatch):
    """Search with the real default model. List it before `memory` or `project`."""
    monkeypatch.delenv("ORGMEM_MODEL")
    monkeypatch.setenv("ORGMEM_CACHE_DIR", str(model_cache))


class Clock:
    def __init__(self):
        self.now = datetime(2026, 3, 1, 12, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


class Notices(Reporter, list):
    def notice(self, message):
        self.append(message)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def notices():
    return Notices()


@pytest.fixture
def folder(tmp_path):
    """An empty folder outside git."""
    (tmp_path / "project").mkdir()
    return Project((tmp_path / "project").resolve())


@pytest.fixture
def project(folder):
    """A git repository with an empty store, committed."""
    folder.git("init", "-q")
    Memory.open(folder.root, create=True).close()
    folder.commit("Start")
    return folder


@pytest.fixture
def memory(project, notices, clock):
    with Memory.open(project.root, reporter=notices, clock=clock) as memory:
        yield memory
