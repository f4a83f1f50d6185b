"""What other repositories know about a task or a failure. It comes unasked, so only strong matches count."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from orgmem.advice.advise import Advice, Tip, tip_of
from orgmem.search.results import Hit
from orgmem.text.terms import query_terms

_SHARE_OF_BEST = 0.5
_STRONG_COVERAGE = 0.6
_LEAST_TERMS = 3  # fewer name a topic, not a failure
_WORDS_SHOWN = 4
_MAX_TAGS = 200


def is_specific(text: str) -> bool:
    return len(query_terms(text)) >= _LEAST_TERMS


def strong(hits: Iterable[Hit]) -> list[Hit]:
    """Return those that hold most of a failure's words, the rare ones above all."""
    return [_because(hit, "a similar failure") for hit in hits if hit.measures["coverage"] >= _STRONG_COVERAGE]


def close(hits: Sequence[Hit]) -> list[Hit]:
    """Return those that answer a task nearly as well as the best one."""
    scores = [hit.parts["keywords"] + hit.parts["meaning"] for hit in hits]
    kept = (hit for hit, score in zip(hits, scores, strict=True) if score >= _SHARE_OF_BEST * max(scores))
    return [_because(hit, _shared_words(hit)) for hit in kept]


def tags_in(paths: Iterable[str]) -> list[str]:
    """Return the names in these paths that may be tags.

    Another repository's globs mean nothing here, but its tag may be the name of a folder or a file.
    """
    names = (part.partition(".")[0].casefold() for path in paths for part in re.split(r"[/\\]", path))
    return list(islice(filter(None, dict.fromkeys(names)), _MAX_TAGS))


def tagged(hits: Iterable[Hit], tags: Sequence[str]) -> list[Hit]:
    return [
        _because(hit, f"tagged {', '.join(tag for tag in hit.data['tags'] if tag.casefold() in tags)}") for hit in hits
    ]


def tips_of(hits: Iterable[Hit]) -> list[Tip]:
    return [tip_of(hit.data, hit.path, hit.reason, hit.repository) for hit in hits]


def merged(own: Advice, name: str, others: Sequence[Hit], limit: int) -> Advice:
    """Merge this repository's advice with that of others.

    This repository's tips come first. They yield up to half of the limit, but never a tripped guard's place.
    """
    tripped = len({violation.id for violation in own.violations})
    kept = own.tips[: max(tripped, limit - min(len(others), limit // 2))]
    tips = [tip._replace(repository=name) for tip in kept]
    for hit in others[: max(0, limit - len(kept))]:
        tips.append(tip_of(hit.data, hit.path, f"from {hit.repository}; {hit.reason}", hit.repository))
    return replace(own, tips=tips, left_out=own.left_out + len(own.tips) + len(others) - len(tips))


def _shared_words(hit: Hit) -> str:
    passages = [hit.title, *([hit.passage] if hit.passage else [])]
    words = {passage.text[start:end].casefold()[:40]: None for passage in passages for start, end in passage.highlights}
    return (
        f"shares with the task: {', '.join(islice(words, _WORDS_SHOWN))}" if words else "close in meaning to the task"
    )


def _because(hit: Hit, reason: str) -> Hit:
    hit.reason = reason
    return hit
