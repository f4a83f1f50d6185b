"""Episodes that keep happening, and the knowledge that they suggest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from orgmem.catalog.catalog import Catalog
from orgmem.records.kinds import Flat
from orgmem.records.text import title_of
from orgmem.search.duplicates import Profile, group
from orgmem.text.lines import one_line
from orgmem.text.wording import Wording, overlap
from orgmem.upkeep.consolidation.meaning import Meaning

_RECURRING = 3
_ALIKE_WORDS, _SOME_WORDS, _ALIKE_MEANING = 0.6, 0.25, 0.8
_CAUSE = "learning.rootCause"
_CATEGORIES = {"failure": "anti-pattern", "success": "pattern"}
# A draft that knows no cause stays under the confidence at which advice offers it for a task.
_EXPLAINED, _UNEXPLAINED = 0.7, 0.5


def recurring(catalog: Catalog, episodes: Sequence[Profile], meaning: Meaning) -> Iterator[list[Flat]]:
    """Return sets of episodes that add up to three occurrences or more, none of which any knowledge cites."""
    failures = [episode for episode in episodes if episode.record["episodeType"] == "failure"]
    terms = {failure.id: failure.title.terms | failure.wording(_CAUSE).terms for failure in failures}
    groups = group(failures, lambda one: terms[one.id], lambda members, one: _alike(members[0], one, meaning))
    groups += [[episode] for episode in episodes if episode.id not in terms]
    for members in groups:
        records = [member.record for member in members]
        if occurrences(records) >= _RECURRING and not any(_is_cited(catalog, record) for record in records):
            yield records


def occurrences(episodes: Iterable[Flat]) -> int:
    return sum(episode["seen"] for episode in episodes)


def draft_knowledge(episodes: Sequence[Flat]) -> Flat:
    """Draft knowledge from recurring episodes. It says only what the episodes say."""
    kind = episodes[0]["episodeType"]
    learned = {
        key: list(dict.fromkeys(text.strip() for episode in episodes if (text := episode["learning"].get(key))))[:3]
        for key in ("rootCause", "prevention", "applicable")
    }
    lesson = [f"Cause: {text}" for text in learned["rootCause"]]
    lesson += [f"Prevention: {text}" for text in learned["prevention"]]
    return {
        "type": "semantic",
        "category": _CATEGORIES.get(kind, "best-practice"),
        "concept": f"Recurring {kind}: {one_line(title_of(episodes[0]), 160)}",
        "definition": "\n".join(lesson) or f"Seen {occurrences(episodes)} times. No cause has been recorded.",
        "applications": learned["applicable"],
        "evidence": [{"episode": episode["id"], "relevance": 0.8, "support": "positive"} for episode in episodes],
        "confidence": _EXPLAINED if lesson else _UNEXPLAINED,
        "tags": _in_most(episodes, "tags"),
        "paths": _in_most(episodes, "paths"),
        "source": {"by": "orgmem consolidate"},
    }


def _alike(first: Profile, second: Profile, meaning: Meaning) -> bool:
    """Tell whether two episodes are alike: the same cause where both give one; otherwise the same symptom, unless
    fingerprints say that it is not.
    """
    causes = first.wording(_CAUSE), second.wording(_CAUSE)
    if all(cause.terms for cause in causes):
        one, other = causes
    elif first.record.get("fingerprint") and second.record.get("fingerprint"):
        return False
    else:
        one, other = first.title, second.title
    if len(one.terms & other.terms) < 2 or _name_different_things(one, other):
        return False
    shared = overlap(one.terms, other.terms)
    return shared >= _ALIKE_WORDS or (shared >= _SOME_WORDS and meaning.cosine(first.id, second.id) >= _ALIKE_MEANING)


def _name_different_things(first: Wording, second: Wording) -> bool:
    """Tell whether two texts name different things.

    Numbers change from one occurrence to the next, and one report may name more than another.
    """
    return all((one.names & one.terms) - other.vocabulary for one, other in ((first, second), (second, first)))


def _is_cited(catalog: Catalog, episode: Flat) -> bool:
    """Tell whether any knowledge cites an episode.

    Archived knowledge counts too: archiving a draft is how it is declined.
    """
    ids = [episode["id"], *episode["duplicates"]]
    ids += [id for id, field in catalog.backlinks(ids) if field == "supersededBy"]
    citing = (catalog.entry(id) for id, _ in catalog.backlinks(ids))
    return any(entry and entry.record["type"] == "semantic" for entry in citing)


def _in_most(episodes: Sequence[Flat], key: str) -> list[str]:
    counts = Counter(value for episode in episodes for value in episode[key])
    return [value for value, count in counts.items() if count > len(episodes) / 2]
