"""From raw keyword and meaning scores to one text score, and to the decision that a record matches at all."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from orgmem.search.columns import Mask, Scores
from orgmem.search.keywords import KeywordScores
from orgmem.search.vectors import Closeness, Crowd

_KEYWORD_SHARE = 0.6
_STAND_IN = 0.7

# What counts as a match. `bench/nothing_found.py` measures both kinds of mistake.
_COVERAGE_AS_COSINE = 0.4  # holding every word of the query is worth this much cosine
_FOREIGN_MARGIN = 0.15  # gibberish lies close to hashes and log noise
_WORDS_ALONE, _WORDS_AGAINST_MEANING = 0.33, 0.9
_NEAR_MISS = 0.1
_SHARE_OF_BEST = 0.12


class TextScores(NamedTuple):
    """`keyword + meaning` is from 0 to 1."""

    keyword: Scores
    meaning: Scores
    matches: Mask
    convincing: Mask  # the matches that would be shown even if they were alone


def fuse(keywords: KeywordScores | None, closeness: Closeness | None, allowed: Mask) -> TextScores:
    """Add the two scores, each scaled to the best allowed record. Fusing ranks instead scores much worse."""
    zeros = np.zeros(len(allowed))
    embedded = allowed & ~np.isnan(closeness.cosine) if closeness else np.zeros(len(allowed), np.bool_)
    cosine, overall = (np.where(embedded, values, 0.0) for values in (closeness[:2] if closeness else (zeros, zeros)))
    crowd = (closeness and closeness.crowd) or _crowd_of(overall[embedded])
    chance = _chance_cosine(crowd.records)
    # A record that has no vectors yet is judged on its keywords alone.
    share = np.where(embedded, _KEYWORD_SHARE if keywords else 0.0, 1.0)
    keyword, scaled = zeros, _scaled(overall, embedded, crowd.typical)
    meaning = (1 - share) * scaled
    if keywords:
        # The best of poor keyword matches must not get full marks, or one stray word in common would beat a
        # record that says the same in other words.
        strength = min(1.0, keywords.words.max(where=allowed, initial=0.0)) ** 2
        keyword = share * strength * keywords.bm25 / (keywords.bm25.max(where=allowed, initial=0.0) or 1.0)
        # Sharing no words is no fault in a record of the other language, so there meaning stands in for them.
        stand_in = np.maximum(share * strength * _STAND_IN * scaled**4 - keyword, 0.0)
        meaning += np.where(keywords.other_language & (cosine >= chance), stand_in, 0.0)
    return TextScores(keyword, meaning, *_matching(keywords, cosine, embedded, allowed, keyword + meaning, chance))


def _crowd_of(values: Scores) -> Crowd:
    middle = len(values) // 2
    return Crowd(len(values), float(np.partition(values, middle)[middle]) if len(values) else 0.0)


def _scaled(cosine: Scores, embedded: Mask, typical: float) -> Scores:
    values = cosine[embedded]
    if not len(values):
        return np.zeros(len(cosine))
    # Unrelated texts do not score 0. Half the typical cosine did better as the zero than none or all of it.
    floor = max(0.0, typical / 2)
    return np.clip((cosine - floor) / max(float(values.max()) - floor, 1e-6), 0.0, 1.0)


def _matching(
    keywords: KeywordScores | None, cosine: Scores, embedded: Mask, allowed: Mask, fused: Scores, chance: float
) -> tuple[Mask, Mask]:
    """Return which records match, and which of them convince.

    Some record is always the least unrelated, so one must be convincing before any is shown.
    """
    coverage, words = (keywords.coverage, keywords.words) if keywords else (np.zeros(len(allowed)),) * 2
    bar = chance + (_FOREIGN_MARGIN if keywords and keywords.foreign else 0.0)
    by_meaning = embedded & (cosine + _COVERAGE_AS_COSINE * coverage >= bar)
    convincing = allowed & (by_meaning | (words >= np.where(embedded, _WORDS_AGAINST_MEANING, _WORDS_ALONE)))
    if not convincing.any():
        return convincing, convincing
    related = allowed & ((coverage > 0) | (cosine >= bar - _NEAR_MISS))
    matching: Mask = (allowed & (coverage > 0.999)) | (related & (fused >= _SHARE_OF_BEST * fused[allowed].max()))
    return matching, matching & convincing


def _chance_cosine(records: int) -> float:
    """Return the cosine that the closest of this many unrelated records seldom reaches."""
    return min(0.55, max(0.33, 0.26 + 0.034 * math.log(max(1, records))))
