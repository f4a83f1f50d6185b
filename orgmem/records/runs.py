"""The red runs that episodes and signals tell of, and which of them no later run has answered."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from orgmem.records.kinds import Flat


class OpenTest(NamedTuple):
    """A test of a red run that nothing has answered. `test` is empty if the run named none."""

    episode: str
    branch: str
    job: str
    command: str
    test: str


def open_tests(items: Sequence[Flat]) -> Iterator[OpenTest]:
    """Yield the open tests in some episodes and their signals."""
    tests_by_episode = {item["id"]: item.get("failedTests") for item in items if "record" not in item}
    for item in _open_sightings(items):
        episode = episode_of(item)
        branch, job, command = (str(item["source"].get(key, "")) for key in ("branch", "job", "command"))
        for test in item.get("tests") or tests_by_episode.get(episode) or [""]:
            yield OpenTest(episode, branch, job, command, test)


def unanswered(items: Sequence[Flat], branch: str) -> list[str]:
    """Return the ids of the episodes that these records and signals show as red on a branch."""
    return list(dict.fromkeys(episode_of(item) for item in _open_sightings(items) if branch_of(item) == branch))


def branch_of(item: Flat) -> object:
    """Return the branch of the run that left a record or a signal, if any."""
    source = item.get("source")
    return source.get("branch", "") if isinstance(source, Mapping) else ""


def run_of(item: Flat) -> str:
    """Return the id of the run that left a record or a signal, if any."""
    source = item.get("source")
    run = source.get("run") if isinstance(source, Mapping) else ""
    return run if isinstance(run, str) else ""


def episode_of(item: Flat) -> str:
    """Return an episode's own id, or that of the record which a signal is about."""
    return str(item.get("record") or item["id"])


def _open_sightings(items: Sequence[Flat]) -> list[Flat]:
    answered = {(item["record"], run) for item in items if "record" in item for run in item.get("closes", ())}
    sightings = (item for item in items if _is_sighting(item) and run_of(item))
    return [item for item in sightings if (episode_of(item), run_of(item)) not in answered]


def _is_sighting(item: Flat) -> bool:
    if "record" in item:
        return item.get("kind") == "seen"
    return "fingerprint" in item and item["type"] == "episode"
