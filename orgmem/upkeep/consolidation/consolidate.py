"""Keeping the memory small and general: duplicates become one record, and what recurs becomes knowledge."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from orgmem.catalog.catalog import Catalog
from orgmem.records.dates import date_of
from orgmem.records.kinds import KINDS, Flat, kind_of
from orgmem.records.text import title_of
from orgmem.upkeep.consolidation.meaning import Meaning

if TYPE_CHECKING:
    from orgmem.search.duplicates import Profile
    from orgmem.services import Services
    from orgmem.upkeep.consolidation.meaning import Meaning

_SAME_MEANING, _SOME_WORDS = 0.85, 0.2
_CLOSE_MEANING = 0.68
_MAX_POSSIBLE = 50


class Duplicate(NamedTuple):
    id: str
    title: str
    why: str


class Merge(NamedTuple):
    """`keep` survives, and supersedes its duplicates."""

    keep: str
    kind: str
    title: str
    duplicates: list[Duplicate]

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"duplicates": [duplicate._asdict() for duplicate in self.duplicates]}


class PossibleDuplicate(NamedTuple):
    """Two rules that may be one in other words, as titles by id. Only a person can tell, so nothing merges them."""

    titles: dict[str, str]

    def to_dict(self) -> dict[str, Any]:
        return {"ids": list(self.titles), "titles": list(self.titles.values())}


class Lesson(NamedTuple):
    """Knowledge drafted from `episodes` (titles by id), which happened `seen` times. It has an `id` once written."""

    record: Flat
    episodes: dict[str, str]
    seen: int
    id: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return self.record | {"id": self.id, "seen": self.seen}


class Consolidation(NamedTuple):
    merges: list[Merge]
    lessons: list[Lesson]
    applied: bool = False
    possible_duplicates: Sequence[PossibleDuplicate] = ()

    def to_dict(self) -> dict[str, Any]:
        return {
            "merges": [merge.to_dict() for merge in self.merges],
            "possibleDuplicates": [pair.to_dict() for pair in self.possible_duplicates],
            "knowledge": [lesson.to_dict() for lesson in self.lessons],
            "applied": self.applied,
        }


def consolidate(services: Services, *, apply: bool = False) -> Consolidation:
    """Return what is proposed, or with `apply` what was done."""
    if not apply:
        return services.cache.read(lambda catalog: _propose(services, catalog))
    done = Consolidation([], [], applied=True)
    # A merge or a draft can itself be the twin of another record. Each round hides a record or cites an episode.
    while True:
        # Proposing may embed for minutes, so it takes no lock, and a round is dropped if the files moved meanwhile.
        generation, plan = services.cache.read(lambda catalog: (catalog.generation, _propose(services, catalog)))
        if not (plan.merges or plan.lessons):
            return done._replace(possible_duplicates=plan.possible_duplicates)
        with services.editor.session():
            if services.editor.catalog.generation == generation:
                _carry_out(services, plan, done)


def _carry_out(services: Services, plan: Consolidation, done: Consolidation) -> None:
    from orgmem.upkeep.consolidation.merging import merge

    editor = services.editor
    for lesson in plan.lessons:
        done.lessons.append(lesson._replace(id=editor.add(editor.parse(lesson.record).record)))
    for proposal in plan.merges:
        merge(editor, proposal.keep, [duplicate.id for duplicate in proposal.duplicates])
        done.merges.append(proposal)


def _propose(services: Services, catalog: Catalog) -> Consolidation:
    from orgmem.search.duplicates import Profile
    from orgmem.upkeep.consolidation.recurrence import draft_knowledge, occurrences, recurring

    # An id that two files claim has been named as broken, and cannot be written to.
    records = catalog.records.active()
    sound = (record for record in records if len(catalog.paths_of(record["id"])) == 1)
    profiles = [Profile(record) for record in sorted(sound, key=_survivor_first)]
    by_type = {kind.type: [profile for profile in profiles if profile.record["type"] == kind.type] for kind in KINDS}
    meaning = Meaning(services, catalog)
    merges = [merge for same_type in by_type.values() for merge in _merges(same_type, meaning)]
    lessons = [
        Lesson(
            draft_knowledge(episodes), {episode["id"]: title_of(episode) for episode in episodes}, occurrences(episodes)
        )
        for episodes in recurring(catalog, by_type["episode"], meaning)
    ]
    merged = {duplicate.id for merge in merges for duplicate in merge.duplicates}
    rules = [profile for profile in by_type["semantic"] if profile.id not in merged]
    lessons.sort(key=lambda lesson: -lesson.seen)
    return Consolidation(merges, lessons, possible_duplicates=_possible_duplicates(rules, meaning))


def _merges(profiles: Sequence[Profile], meaning: Meaning) -> Iterator[Merge]:
    from orgmem.search.duplicates import are_duplicates, contradict, facts_agree, group
    from orgmem.text.wording import names_differ, overlap

    def same_meaning(first: Profile, second: Profile) -> bool:
        worth_asking = facts_agree(first, second) and overlap(first.terms, second.terms) >= _SOME_WORDS
        return (
            worth_asking
            and not names_differ(first.title, second.title)
            and meaning.cosine(first.id, second.id) >= _SAME_MEANING
            and are_duplicates(first, second, meaning.synonyms)
        )

    def belongs(members: Sequence[Profile], profile: Profile) -> bool:
        same = are_duplicates(members[0], profile) or same_meaning(members[0], profile)
        return same and not contradict(members, profile, meaning.synonyms)

    for keep, *others in group(profiles, lambda profile: profile.terms, belongs):
        if others:
            reasons = (
                "nearly the same words" if are_duplicates(keep, other) else "the same meaning" for other in others
            )
            duplicates = [
                Duplicate(one.id, title_of(one.record), why) for one, why in zip(others, reasons, strict=True)
            ]
            yield Merge(keep.id, kind_of(keep.record).name, title_of(keep.record), duplicates)


def _possible_duplicates(rules: Sequence[Profile], meaning: Meaning) -> list[PossibleDuplicate]:
    """Return the pairs of rules that are close in meaning and nowhere seem to disagree, the closest first.

    A link between two says that someone has found them to be two.
    """
    from orgmem.text.wording import fill_one_frame, may_disagree

    by_id = {rule.id: rule for rule in rules}
    found = []
    for first_id, second_id, _ in sorted(meaning.close_pairs(list(by_id), _CLOSE_MEANING), key=lambda pair: -pair[2]):
        first, second = by_id[first_id], by_id[second_id]
        is_linked = second_id in first.record["related"] or first_id in second.record["related"]
        # An anti-pattern's title names what not to do.
        is_same_side = first.facts.get("subtype") == second.facts.get("subtype")
        may_differ = may_disagree(first.title, second.title) or fill_one_frame(first.title, second.title)
        if is_same_side and not is_linked and not may_differ:
            found.append(PossibleDuplicate({rule.id: title_of(rule.record) for rule in (first, second)}))
    return found[:_MAX_POSSIBLE]


def _survivor_first(record: Flat) -> tuple[object, ...]:
    """Order duplicates so that the one to keep comes first.

    A fingerprint gathers later occurrences, so its episode must stay; then the best attested, then the oldest.
    """
    date = date_of(record)
    attested = record.get("seen", 0) + len(record.get("evidence") or ())
    return not record.get("fingerprint"), -attested, -record["confidence"], date.timestamp() if date else 0.0
