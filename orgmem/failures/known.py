"""What is known of past failures: in the store, on the review branch and on the default branch."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from orgmem.catalog.catalog import Catalog
from orgmem.records.kinds import Flat
from orgmem.records.runs import OpenTest, episode_of, run_of, unanswered
from orgmem.records.symptoms import Symptoms, clues_in, identity_of, symptoms_of
from orgmem.records.view import read_as

Source = Mapping[str, Any]
"""Where and on what code a run took place, as episodes and signals keep it."""

_CANDIDATES = 20
_ALIAS_PREFIX = "unpushed-"


def alias_of(branch: str) -> str:
    """Return what a shared sighting calls a branch that was never pushed. A run on that branch still answers it."""
    if branch.startswith(_ALIAS_PREFIX):
        return branch
    return _ALIAS_PREFIX + hashlib.sha256(branch.encode(errors="replace")).hexdigest()[:10]


def is_same_code(first: Source, second: Source) -> bool:
    """Tell whether two runs had the same commit, the same uncommitted changes and the same untracked files."""
    return all(first.get(key) == second.get(key) for key in ("commit", "changes", "untracked"))


class Sighting(NamedTuple):
    """One red run of one failure."""

    episode: str
    time: str
    source: Source
    tests: Sequence[str]
    private: bool

    @property
    def run(self) -> str:
        return str(self.source["run"])


class KnownFailure(NamedTuple):
    """The episodes of one cause, read as one `record`, and their signals."""

    record: Flat
    episodes: list[Flat]
    signals: list[Flat]

    @property
    def id(self) -> str:
        return str(self.record["id"])

    @property
    def ids(self) -> list[str]:
        return [episode["id"] for episode in self.episodes]

    @property
    def is_explained(self) -> bool:
        return any(self.record["learning"].values())

    @property
    def symptoms(self) -> Symptoms | None:
        """All that its episodes and signals have seen of it. None if only its fingerprint is known."""
        found = list(filter(None, map(symptoms_of, [*self.episodes, *self.signals])))
        if not found:
            return None
        distinct = {symptom._replace(site=""): symptom for symptoms in found for symptom in symptoms.each}
        ran = max(symptoms.ran for symptoms in found)
        return Symptoms(list(distinct.values()), ran, cut=any(symptoms.cut for symptoms in found))

    def of_kind(self, kind: str) -> list[Flat]:
        """Return its signals of one kind."""
        return [signal for signal in self.signals if signal["kind"] == kind]

    def sightings(self) -> list[Sighting]:
        """Return its red runs, oldest first."""
        tests_by_episode = {episode["id"]: episode["failedTests"] for episode in self.episodes}
        found = []
        for item in [*self.episodes, *self.of_kind("seen")]:
            if run_of(item):
                id = episode_of(item)
                tests = item.get("tests") or tests_by_episode.get(id, [])
                found.append(Sighting(id, item.get("timestamp", ""), item["source"], tests, bool(item.get("private"))))
        return sorted(found, key=lambda sighting: sighting.time)

    def still_red(self, branch: str) -> list[Sighting]:
        """Return the sightings on a branch that no later run has answered, oldest first."""
        answered = {run for signal in self.signals for run in signal["closes"]}
        names = (branch, alias_of(branch))
        on_branch = (sighting for sighting in self.sightings() if sighting.source.get("branch", "") in names)
        return [sighting for sighting in on_branch if sighting.run not in answered]


class Unmerged(NamedTuple):
    """Records and signals that the work tree lacks, or has in an older form."""

    records: Sequence[Flat] = ()
    signals: Sequence[Flat] = ()


class FailureHistory:
    """The catalog's failures, with those that are `waiting` for review and those that only the default branch has.

    `on_default` is called only when an episode is wanted, so that a routine green run does not ask git.
    """

    def __init__(
        self, catalog: Catalog, waiting: Unmerged | None = None, on_default: Callable[[], Unmerged] = Unmerged
    ) -> None:
        self.catalog = catalog
        self._waiting = waiting or Unmerged()
        self._on_default = on_default
        self._loaded: dict[str, KnownFailure | None] = {}

    @cached_property
    def unmerged(self) -> dict[str, Flat]:
        """The records of other branches, by id."""
        return {record["id"]: record for record in [*self._waiting.records, *self._on_default().records]}

    @cached_property
    def _unmerged_signals(self) -> dict[str, list[Flat]]:
        by_record: dict[str, list[Flat]] = {}
        for signal in [*self._waiting.signals, *self._on_default().signals]:
            known = by_record.setdefault(signal["record"], [])
            if signal not in known:
                known.append(signal)
        return by_record

    def sharing(self, clues: set[str]) -> list[KnownFailure]:
        """Return the failures that share most of a run's clues, each as it was recorded, before any merging."""
        shared = {}
        for id, record in self.unmerged.items():
            if record["type"] == "episode":
                shared[id] = len(clues & clues_in([record, *self._unmerged_signals.get(id, ())]))
        unmerged = sorted((id for id in shared if shared[id]), key=lambda id: -shared[id])[:_CANDIDATES]
        return _distinct(map(self._recorded, [*self.catalog.labels.sharing_clues(clues, _CANDIDATES), *unmerged]))

    def with_fingerprint(self, fingerprint: str) -> KnownFailure | None:
        """Return the failure that has this fingerprint, and no symptoms to be known by."""
        ids = self.catalog.labels.ids_with("fingerprint", fingerprint)
        ids += [id for id, record in self.unmerged.items() if record.get("fingerprint") == fingerprint]
        return next((failure for failure in _distinct(map(self._recorded, ids)) if not failure.symptoms), None)

    def failure_of(self, id: str) -> KnownFailure | None:
        """Return an episode's failure with all that were merged into it. For one that was merged, its successor."""
        failure = self._recorded(id)
        followed = {id}
        while failure and failure.record["status"] == "superseded":
            successor_id = failure.record.get("supersededBy", "")
            successor = None if successor_id in followed else self._recorded(successor_id)
            if not successor:
                break
            followed.add(successor_id)
            failure = successor
        return self._with_merged(failure) if failure else None

    def still_red(self, branch: str, matters: Callable[[OpenTest], bool] = lambda _: True) -> list[KnownFailure]:
        """Return the failures with a sighting on this branch that no later run has answered.

        A stored one is loaded only if one of its open tests `matters`.
        """
        ids: list[str] = []
        for name in (branch, alias_of(branch)):
            ids += [test.episode for test in self.catalog.files.open_tests(name) if matters(test)]
            ids += unanswered([*self._waiting.records, *self._waiting.signals], name)
        failures = _distinct(map(self.failure_of, dict.fromkeys(ids)))
        return [failure for failure in failures if failure.still_red(branch)]

    def _recorded(self, id: str) -> KnownFailure | None:
        if id not in self._loaded:
            self._loaded[id] = self._read(id)
        return self._loaded[id]

    def _read(self, id: str) -> KnownFailure | None:
        """Read an episode with its twins, which other branches recorded of the same failure."""
        own_files = self.catalog.files.with_id(id)
        first = own_files[0] if own_files else self.unmerged.get(id)
        if not first or first["type"] != "episode":
            return None
        identity = None if first.get("private") else identity_of(first)
        twins = self.catalog.files.with_identity(identity) if identity else []
        episodes = {episode["id"]: episode for episode in [*reversed(twins), first]}
        for other_id, other in self.unmerged.items():
            if other_id in episodes:
                episodes[other_id] = _with_lesson(episodes[other_id], other)
            elif identity and other["type"] == "episode" and identity_of(other) == identity:
                episodes[other_id] = other
        signals = self.catalog.signals(episodes)
        for episode_id in episodes:
            signals += [signal for signal in self._unmerged_signals.get(episode_id, ()) if signal not in signals]
        return KnownFailure(read_as(list(episodes.values()), signals), list(episodes.values()), signals)

    def _with_merged(self, original: KnownFailure) -> KnownFailure:
        """Return a failure together with those that it supersedes, directly or through others."""
        found = {original.id: original}
        pending = [original]
        while pending:
            failure = pending.pop()
            ids = [id for own_id in failure.ids for id in self.catalog.labels.ids_with("supersededBy", own_id)]
            ids += [id for id, record in self.unmerged.items() if record.get("supersededBy") in failure.ids]
            for predecessor in _distinct(map(self._recorded, ids)):
                if predecessor.id not in found:
                    found[predecessor.id] = predecessor
                    pending.append(predecessor)
        if len(found) == 1:
            return original
        merged = [episode for failure in found.values() if failure is not original for episode in failure.episodes]
        signals = [signal for failure in found.values() for signal in failure.signals]
        return KnownFailure(read_as(original.episodes, signals, merged), [*original.episodes, *merged], signals)


def _with_lesson(own: Flat, newer: Flat) -> Flat:
    """Return an episode with what another branch has written into it since. This branch's own words stand."""
    merged = dict(own)
    if own["status"] == "active":
        merged |= {key: newer[key] for key in ("status", "supersededBy") if key in newer}
    merged["learning"] = newer.get("learning", {}) | own["learning"]
    merged["related"] = list(dict.fromkeys([*own["related"], *newer["related"]]))
    return merged


def _distinct(failures: Iterable[KnownFailure | None]) -> list[KnownFailure]:
    return list({failure.id: failure for failure in failures if failure}.values())
