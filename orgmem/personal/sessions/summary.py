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
    """Return the most informative sentences that fit in `budget` tokens, in their original order.

    The first sentence that is longer than a greeting is chosen before any other, since it usually states the task.
    Each choice lowers the weight of its terms, so that the next one tends to say something else.
    """
    wordings = [Wording(sentence.text) for sentence in sentences]
    costs = [estimate_tokens(f"{sentence}\n") for sentence in sentences]
    task_index = next((index for index, wording in enumerate(wordings) if len(wording.stems) > _GREETING_WORDS), None)
    # Of sentences with the same words only one is a candidate: the task, or else the latest.
    index_by_stems = {tuple(wording.stems): index for index, wording in enumerate(wordings)}
    if task_index is not None:
        index_by_stems[tuple(wordings[task_index].stems)] = task_index
    candidates = list(index_by_stems.values())
    weights = _weights([wordings[index] for index in candidates])

    def worth(index: int) -> float:
        information = math.fsum(weights[term] for term in _terms(wordings[index]))
        emphasis = _CONCLUSION_WEIGHT if _CONCLUSION.search(sentences[index].text) else 1.0
        # Without a lean towards the new, a full summary would never change again.
        recency = 1 + 0.5 * sentences[index].turn / sentences[-1].turn
        return math.inf if index == task_index else information * emphasis * recency / math.sqrt(costs[index])

    heap = sorted((-worth(index), index) for index in candidates)  # the highest worth is on top
    chosen = []
    while heap:
        _, index = heapq.heappop(heap)
        if costs[index] > budget:
            continue
        # Worth only falls as sentences are chosen, so only the one on top needs weighing again.
        reweighed = (-worth(index), index)
        if heap and reweighed > heap[0]:
            heapq.heappush(heap, reweighed)
            continue
        chosen.append(index)
        budget -= costs[index]
        for term in _terms(wordings[index]):
            weights[term] *= _SAID_ALREADY
    return [sentences[index] for index in sorted(chosen)]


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
