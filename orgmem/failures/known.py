"""What is known of past failures: in the store, on the review branch and on the default branch."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from orgmem.catalog.catalog import Catalog
from orgmem.records.kinds import Flat
from orgmem.records.symptoms import Symptoms, clues_in, identity_of, symptoms_of
from orgmem.records.view import read_as, subjects_of

_CANDIDATES = 20
_ALIAS_PREFIX = "unpushed-"


def alias_of(branch: str) -> str:
    """Return what a shared sighting calls a branch that was never pushed. A run on that branch still answers it."""
    if branch.startswith(_ALIAS_PREFIX):
        return branch
    return _ALIAS_PREFIX + hashlib.sha256(branch.encode(errors="replace")).hexdigest()[:10]


class Sighting(NamedTuple):
    """One red run of one failure."""

    episode: str
    time: str
    source: Mapping[str, Any]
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
        """None if only its fingerprint is known."""
        found = [symptoms for holder in [*self.episodes, *self.signals] if (symptoms := symptoms_of(holder))]
        each = list({one[:4]: one for symptoms in found for one in symptoms.each}.values())
        return Symptoms(each, max(one.ran for one in found), any(one.cut for one in found)) if found else None

    @property
    def last_fix(self) -> dict[str, str]:
        """Subjects by commit, of the latest fix that names any."""
        fixes = [signal for signal in self.of_kind("fixed") if signal["commits"]]
        return subjects_of(max(fixes, key=lambda signal: signal["timestamp"])) if fixes else {}

    def of_kind(self, kind: str) -> list[Flat]:
        return [signal for signal in self.signals if signal["kind"] == kind]

    def sightings(self) -> list[Sighting]:
        """Oldest first."""
        tests = {episode["id"]: episode["failedTests"] for episode in self.episodes}
        found = []
        for item in [*self.episodes, *self.of_kind("seen")]:
            id, source = item.get("record") or item["id"], item.get("source")
            if isinstance(source, Mapping) and isinstance(source.get("run"), str):
                own = item.get("tests") or tests.get(id, [])
                found.append(Sighting(id, item.get("timestamp", ""), source, own, bool(item.get("private"))))
        return sorted(found, key=lambda one: one.time)

    def still_red(self, branch: str) -> list[Sighting]:
        """The sightings on a branch that no later run has answered, oldest first."""
        answered = {run for signal in self.signals for run in signal["closes"]}
        names = (branch, alias_of(branch))
        return [one for one in self.sightings() if one.source.get("branch", "") in names and one.run not in answered]


class Unmerged(NamedTuple):
    """Records and signals that the work tree lacks, or has in an older form."""

    records: Sequence[Flat] = ()
    signals: Sequence[Flat] = ()


class History:
    """`on_default` is called only when an episode is wanted, so that a routine green run does not ask git."""

    def __init__(
        self, catalog: Catalog, waiting: Unmerged | None = None, on_default: Callable[[], Unmerged] = Unmerged
    ) -> None:
        self.catalog, self._waiting, self._on_default = catalog, waiting or Unmerged(), on_default
        self._loaded: dict[str, KnownFailure | None] = {}

    @cached_property
    def unmerged(self) -> dict[str, Flat]:
        return {record["id"]: record for record in [*self._waiting.records, *self._on_default().records]}

    @cached_property
    def _signals(self) -> dict[str, list[Flat]]:
        by_record: dict[str, list[Flat]] = {}
        for signal in [*self._waiting.signals, *self._on_default().signals]:
            if signal not in (known := by_record.setdefault(signal["record"], [])):
                known.append(signal)
        return by_record

    def sharing(self, clues: set[str]) -> list[KnownFailure]:
        """Those worth comparing with a run, each as it was recorded, even if it has since been merged into another."""
        episodes = (record for record in self.unmerged.values() if record["type"] == "episode")
        shared = {one["id"]: len(clues & clues_in([one, *self._signals.get(one["id"], ())])) for one in episodes}
        unmerged = sorted(filter(shared.get, shared), key=lambda id: -shared[id])[:_CANDIDATES]
        return _distinct(map(self._recorded, [*self.catalog.labels.sharing_clues(clues, _CANDIDATES), *unmerged]))

    def with_fingerprint(self, fingerprint: str) -> KnownFailure | None:
        """The one that has nothing else to be known by."""
        ids = self.catalog.labels.ids_with("fingerprint", fingerprint)
        ids += [id for id, record in self.unmerged.items() if record.get("fingerprint") == fingerprint]
        return next((one for one in _distinct(map(self._recorded, ids)) if not one.symptoms), None)

    def failure_of(self, id: str) -> KnownFailure | None:
        """With the duplicates that were merged into it; for such a duplicate, the original."""
        failure, followed = self._recorded(id), {id}
        while failure and failure.record["status"] == "superseded":
            successor = failure.record.get("supersededBy", "")
            if successor in followed or not (original := self._recorded(successor)):
                break
            failure, followed = original, followed | {successor}
        return failure and self._with_duplicates(failure)

    def still_red(self, branch: str) -> list[KnownFailure]:
        """The failures with a sighting on this branch that no later run has answered."""
        ids = []
        for name in (branch, alias_of(branch)):
            items = [*self.catalog.files.from_branch(name), *self._waiting.records, *self._waiting.signals]
            ids += unanswered(items, name)
        failures = _distinct(map(self.failure_of, ids))
        return [failure for failure in failures if failure.still_red(branch)]

    def _recorded(self, id: str) -> KnownFailure | None:
        if id not in self._loaded:
            self._loaded[id] = self._read(id)
        return self._loaded[id]

    def _read(self, id: str) -> KnownFailure | None:
        first = next(iter(self.catalog.files.with_id(id)), None) or self.unmerged.get(id)
        if not first or first["type"] != "episode":
            return None
        identity = not first.get("private") and identity_of(first)
        twins = self.catalog.files.with_identity(identity) if identity else []
        episodes = {episode["id"]: episode for episode in [*reversed(twins), first]}
        for other, newer in self.unmerged.items():
            if other in episodes:
                episodes[other] = _with_lesson(episodes[other], newer)
            elif identity and newer["type"] == "episode" and identity_of(newer) == identity:
                episodes[other] = newer
        signals = self.catalog.signals(episodes)
        signals += [signal for other in episodes for signal in self._signals.get(other, ()) if signal not in signals]
        return KnownFailure(read_as(list(episodes.values()), signals), list(episodes.values()), signals)

    def _with_duplicates(self, original: KnownFailure) -> KnownFailure:
        group = {original.id: original}
        for failure in (queue := [original]):
            ids = [id for own in failure.ids for id in self.catalog.labels.ids_with("supersededBy", own)]
            ids += [id for id, record in self.unmerged.items() if record.get("supersededBy") in failure.ids]
            for duplicate in _distinct(map(self._recorded, ids)):
                if group.setdefault(duplicate.id, duplicate) is duplicate and duplicate not in queue:
                    queue.append(duplicate)
        if len(group) == 1:
            return original
        episodes = [episode for one in group.values() for episode in one.episodes]
        signals = [signal for one in group.values() for signal in one.signals]
        whole = read_as(episodes, signals)
        counted = {key: whole[key] for key in ("seen", "timestamp", "fixedBy", "flaky", "flakyTimes") if key in whole}
        learning = whole["learning"] | original.record["learning"]
        return KnownFailure(original.record | counted | {"learning": learning}, episodes, signals)


def unanswered(items: Sequence[Flat], branch: str) -> list[str]:
    """The ids of the episodes that these records and signals show as red on a branch."""
    answered = {(item["record"], run) for item in items if "record" in item for run in item.get("closes", ())}
    runs = ((item.get("record") or item["id"], item.get("source", "")) for item in items if _is_sighting(item))
    return list({id: None for id, source in runs if _is_of(source, branch) and (id, source["run"]) not in answered})


def branch_of(item: Flat) -> object:
    return source.get("branch", "") if isinstance(source := item.get("source"), Mapping) else ""


def _with_lesson(own: Flat, newer: Flat) -> Flat:
    """What another branch has written into an episode since. This branch's own words stand."""
    merged = {key: newer[key] for key in ("status", "supersededBy") if key in newer and own["status"] == "active"}
    related = list(dict.fromkeys([*own["related"], *newer["related"]]))
    return own | merged | {"learning": newer.get("learning", {}) | own["learning"], "related": related}


def _is_sighting(item: Flat) -> bool:
    return item.get("kind") == "seen" if "record" in item else "fingerprint" in item and item["type"] == "episode"


def _is_of(source: Any, branch: str) -> bool:
    return isinstance(source, Mapping) and isinstance(source.get("run"), str) and source.get("branch", "") == branch


def _distinct(failures: Iterable[KnownFailure | None]) -> list[KnownFailure]:
    return list({failure.id: failure for failure in failures if failure}.values())
