"""Finding records that say the same, without comparing every pair."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from heapq import nlargest, nsmallest
from itertools import chain
from typing import Any

from orgmem.catalog.catalog import Catalog
from orgmem.catalog.openings import neighbours
from orgmem.records.kinds import Flat, subtype_of
from orgmem.records.text import is_prose, text_fields, title_field, title_of
from orgmem.text.wording import Synonyms, Wording, overlap, say_the_same

_UNITED = ("tags", "applications")  # a merge keeps both sides of these, so they may differ
_PROBES, _PER_PROBE, _COMPARED = 5, 40, 5
_MIN_EPISODE_WORDS = 3


class Profile:
    """A record, prepared for comparing."""

    def __init__(self, record: Flat) -> None:
        self.record = record
        self.id: str = record["id"]
        self.title = Wording(title_of(record))
        self._wordings: dict[str, Wording] = {}

    @cached_property
    def texts(self) -> dict[str, str]:
        texts: dict[str, list[str]] = {}
        for field, text in text_fields(self.record):
            if is_prose(field) and field not in _UNITED:
                texts.setdefault(field, []).append(text)
        return {field: "\n".join(pieces) for field, pieces in texts.items()}

    @cached_property
    def terms(self) -> frozenset[str]:
        """Those of the title and of the text that follows it, which tells apart records with one title."""
        return self.title.terms | Wording(" ".join(self.texts.values())[:300]).vocabulary

    @cached_property
    def facts(self) -> dict[str, Any]:
        """What must be equal wherever both records give it."""
        record, subtype = self.record, subtype_of(self.record)
        facts = {key: record.get(key) for key in ("type", "fingerprint", "guard")}
        facts["subtype"] = "advised" if subtype in ("pattern", "best-practice", "constraint") else subtype
        if record["type"] == "episode":
            facts["environment"] = record["context"].get("environment")
            # Two deployments read alike, and are two deployments.
            facts["occasion"] = subtype == "success" and (record.get("timestamp"), record.get("source"))
        elif record["type"] == "procedural":
            facts |= {"version": record["version"], "start": record["trigger"].get("type")}
            facts["commands"] = [(step.get("run"), step.get("check")) for step in record["steps"]]
            undo = record.get("rollback")
            facts["undo"] = undo and (undo.get("run"), undo.get("check"))
        return {name: fact for name, fact in facts.items() if fact}

    def wording(self, field: str) -> Wording:
        if field not in self._wordings:
            self._wordings[field] = Wording(self.texts.get(field, ""))
        return self._wordings[field]


def facts_agree(first: Profile, second: Profile) -> bool:
    return all(second.facts.get(name, fact) == fact for name, fact in first.facts.items())


def are_duplicates(first: Profile, second: Profile, synonyms: Synonyms | None = None) -> bool:
    """Tell whether each field that both have says the same. What only one has is no obstacle: a merge keeps it."""
    if not (first.title.stems and facts_agree(first, second) and say_the_same(first.title, second.title, synonyms)):
        return False
    shared = [field for field in first.texts if field in second.texts]
    if title_field(first.record)[0] not in shared:
        return False
    if not all(say_the_same(first.wording(field), second.wording(field), synonyms) for field in shared):
        return False
    # "Build failed" could be any failure, unless that is all that either has to say.
    too_short = sum(len(first.wording(field).stems) for field in shared) < _MIN_EPISODE_WORDS
    return not (too_short and first.record["type"] == "episode" and first.texts.keys() != second.texts.keys())


def contradict(members: Sequence[Profile], profile: Profile, synonyms: Synonyms) -> bool:
    """Tell whether a record disagrees with any member of a group.

    Two records can each repeat a barer one, and still disagree on what it leaves out.
    """
    return not all(are_duplicates(member, profile, synonyms) for member in members[1:_PER_PROBE])


def group(
    profiles: Sequence[Profile],
    terms_of: Callable[[Profile], frozenset[str]],
    belongs: Callable[[Sequence[Profile], Profile], bool],
) -> list[list[Profile]]:
    """Group the records.

    Each record joins an earlier group or starts one. It tries the few groups that share its rarest terms.
    """
    frequency = Counter(chain.from_iterable(map(terms_of, profiles)))
    groups: list[list[Profile]] = []
    holding: dict[str, list[int]] = {}

    def rarest(terms: Iterable[str]) -> list[str]:
        return nsmallest(_PROBES, (term for term in terms if term in holding), key=lambda term: (frequency[term], term))

    for profile in profiles:
        terms = terms_of(profile)
        probes = rarest(terms) + rarest(terms & profile.title.terms)
        near = sorted({number for term in probes for number in holding[term][-_PER_PROBE:]})
        closeness = {n: overlap(terms, terms_of(groups[n][0])) for n in near}
        closest = (groups[number] for number in nlargest(_COMPARED, near, key=closeness.__getitem__))
        home = next((members for members in closest if belongs(members, profile)), None)
        if home:
            home.append(profile)
        else:
            for term in terms:
                holding.setdefault(term, []).append(len(groups))
            groups.append([profile])
    return groups


def near_duplicates(catalog: Catalog, record: Flat) -> list[str]:
    """Return the ids of the active records that say the same as this one, by words alone."""
    profile = Profile(record)
    alike = (
        neighbour.record
        for neighbour in neighbours(catalog, title_of(record), titles_only=True)
        if neighbour.coverage >= 0.5
    )
    others = (other for other in alike if other["type"] == record["type"] and other["id"] != record["id"])
    return [other["id"] for other in others if are_duplicates(Profile(other), profile)]
