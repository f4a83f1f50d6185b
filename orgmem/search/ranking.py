"""From raw keyword and meaning scores to one text score, and to the decision that a record matches at all."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from orgmem.search.columns import Mask, Scores
from orgmem.search.keywords import KeywordScores

_KEYWORD_SHARE = 0.6
_POOL = 100


class TextScores(NamedTuple):
    """`keyword + meaning` is from 0 to 1."""

    keyword: Scores
    meaning: Scores
    matches: Mask


def fuse(keywords: KeywordScores | None, cosine: Scores | None, allowed: Mask) -> TextScores:
    """Add the two scores, each scaled to the best allowed record. Fusing ranks instead scores much worse."""
    zeros = np.zeros(len(allowed))
    embedded = allowed & ~np.isnan(cosine) if cosine is not None else np.zeros(len(allowed), np.bool_)
    closeness = np.where(embedded, cosine, 0.0) if cosine is not None else zeros
    keyword = keywords.bm25 / (keywords.bm25.max(where=allowed, initial=0.0) or 1.0) if keywords else zeros
    meaning = _scaled(closeness, embedded)
    # A record that has no vectors yet is judged on its keywords alone.
    share = np.where(embedded, _KEYWORD_SHARE if keywords else 0.0, 1.0)
    matches = allowed & _matching(keywords.coverage if keywords else zeros, closeness, embedded, allowed)
    return TextScores(share * keyword, (1 - share) * meaning, matches)


def _scaled(cosine: Scores, embedded: Mask) -> Scores:
    values = cosine[embedded]
    if not len(values):
        return np.zeros(len(cosine))
    floor = max(0.0, float(np.partition(values, -_POOL)[-_POOL])) if len(values) > _POOL else 0.0
    return np.clip((cosine - floor) / max(float(values.max()) - floor, 1e-6), 0.0, 1.0)


def _matching(coverage: Scores, cosine: Scores, embedded: Mask, allowed: Mask) -> Mask:
    return (coverage > 0) | (cosine > 0.3)
