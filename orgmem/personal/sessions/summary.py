"""A summary made of a conversation's own sentences: those that say most, for their length, that no other says."""

from __future__ import annotations

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from orgmem.text.lines import one_line
from orgmem.text.rarity import rarity
from orgmem.text.tokens import estimate_tokens
from orgmem.text.wording import Wording

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![a-z])|(?<=[。！？])|\n")
_CONCLUSION = re.compile(
    r"\b(?:decid|decision|agree|must|never|always|because|cause|fix|instead|prefer|remember|deadline|important|todo)"
    r"|决定|同意|必须|不要|不能|禁止|因为|原因|修复|改用|记住|截止|结论|重要",
    re.IGNORECASE,
)
_LONGEST_SENTENCE = 240
_SENTENCES_PER_END = 20
_GREETING_WORDS = 2
_NAME_WEIGHT, _CONCLUSION_WEIGHT, _SAID_ALREADY = 2.0, 2.5, 0.2


class Sentence(NamedTuple):
    turn: int
    role: str
    text: str

    def __str__(self) -> str:
        return f"{self.role}: {self.text}"


def sentences_of(turn: int, role: str, text: str) -> list[Sentence]:
    """Return the turns' sentences.

    Of a long turn, only the start and the end, where people put the question and the conclusion.
    """
    from orgmem.text.secrets.redaction import redact  # a summary goes into prompts, and would cut a secret in two

    pieces = [piece for piece in _SENTENCE_END.split(redact(text)) if any(map(str.isalnum, piece))]
    del pieces[_SENTENCES_PER_END:-_SENTENCES_PER_END]
    return [Sentence(turn, role, one_line(piece.strip(), _LONGEST_SENTENCE)) for piece in pieces]


def summary_text(sentences: Iterable[Sentence]) -> str:
    return "\n".join(map(str, sentences))


def summarise(sentences: Sequence[Sentence], budget: int) -> list[Sentence]:
    """Return the best that fit `budget` tokens, in their order. The first that is no greeting usually sets the task."""
    wordings = [Wording(sentence.text) for sentence in sentences]
    costs = [estimate_tokens(f"{sentence}\n") for sentence in sentences]
    latest = {tuple(wording.stems): place for place, wording in enumerate(wordings)}
    task = next((place for place, wording in enumerate(wordings) if len(wording.stems) > _GREETING_WORDS), None)
    if task is not None:
        latest[tuple(wordings[task].stems)] = task
    weights = _weights([wordings[place] for place in latest.values()])

    def worth(place: int) -> float:
        message = math.fsum(weights[term] for term in _terms(wordings[place]))
        emphasis = _CONCLUSION_WEIGHT if _CONCLUSION.search(sentences[place].text) else 1.0
        # Without a lean towards the new, a full summary would never change again.
        recency = 1 + 0.5 * sentences[place].turn / sentences[-1].turn
        return math.inf if place == task else message * emphasis * recency / math.sqrt(costs[place])

    waiting = sorted((-worth(place), place) for place in latest.values())
    chosen = []
    while waiting:
        _, place = heapq.heappop(waiting)
        if costs[place] > budget:
            continue
        # Worth only falls as sentences are chosen, so only the one on top needs weighing again.
        now = (-worth(place), place)
        if waiting and now > waiting[0]:
            heapq.heappush(waiting, now)
            continue
        chosen.append(place)
        budget -= costs[place]
        for term in _terms(wordings[place]):
            weights[term] *= _SAID_ALREADY
    return [sentences[place] for place in sorted(chosen)]


def _terms(wording: Wording) -> frozenset[str]:
    return wording.terms | wording.names


def _weights(wordings: Sequence[Wording]) -> dict[str, float]:
    """Return the weight of each term.

    Rare words tell most. So do numbers and identifiers, which nobody could guess again.
    """
    holders = Counter(term for wording in wordings for term in _terms(wording))
    names = {name for wording in wordings for name in wording.names}
    return {
        term: rarity(count, len(wordings)) * (_NAME_WEIGHT if term in names else 1.0) for term, count in holders.items()
    }
