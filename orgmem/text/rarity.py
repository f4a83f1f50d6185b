"""How much a word says, by how few texts hold it. Every search by keywords weighs its words here."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import TypeVar

_Key = TypeVar("_Key", bound=Hashable)


def rarity(holders: int, total: int) -> float:
    """Return BM25's weight for a term that `holders` of `total` texts hold. An unknown term counts as the rarest."""
    if not total:
        return 0.0
    holders = max(holders, 1)
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def coverage_of(
    terms: Mapping[str, float], holders_of: Callable[[str], Collection[_Key]], total: int, *, fewest_words: int = 0
) -> dict[_Key, float]:
    """Return, for each text that holds any of these weighted terms, the share of them that it holds, by rarity.

    A question counts as at least `fewest_words` rare words long, since holding all of a shorter one is no feat.
    """
    rarest = rarity(1, total)
    held: dict[_Key, float] = {}
    wanted = 0.0
    for term, weight in terms.items():
        holders = holders_of(term)
        share = share_of(weight, len(holders), total)
        wanted += share
        for key in holders:
            held[key] = held.get(key, 0.0) + share
    wanted = max(wanted, fewest_words * rarest)
    return {key: share / wanted for key, share in held.items()}


def share_of(weight: float, holders: int, total: int) -> float:
    """Return a term's part in a question. Even a word that every text has is a part that was found."""
    return weight * max(rarity(holders, total), 0.25 * rarity(1, total))
