"""Confidence, decay and tag relevance, as pure functions. `docs/records.md` explains the rules."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from orgmem.records.dates import date_of

DEFAULT_CONFIDENCE = 0.8
DEFAULT_RELEVANCE = 0.5
_DIGITS = 4


def confidence_formula(evidence: float, supports: int, total: int, age_days: float) -> float:
    """Return the confidence that evidence gives.

    `evidence` is the summed relevance of the `supports` supporting entries, out of `total`.
    """
    return min(1.0, evidence / total * math.exp(-age_days / 365) * (1 + supports / total))


def spec_relevance(
    keywords: Sequence[str], tags: Sequence[str], record_tags: Sequence[str], confidence: float
) -> float:
    """Return a score of 0.4 for keywords found inside the record's tags, 0.3 for tags it has, 0.3 for
    its confidence.
    """
    score = 0.3 * confidence
    if keywords:
        score += 0.4 * sum(any(word in tag for tag in record_tags) for word in keywords) / len(keywords)
    if tags:
        score += 0.3 * sum(tag in record_tags for tag in tags) / len(tags)
    return score


class Verdict(NamedTuple):
    """One evidence entry. The author's own entries have no date."""

    origin: str
    relevance: float
    supports: bool
    date: datetime | None = None

    @classmethod
    def of(cls, entry: Mapping[str, Any]) -> Verdict:
        date = datetime.fromisoformat(entry["date"]) if entry.get("date") else None
        origin = entry.get("episode") or entry["run"]
        return cls(origin, entry["relevance"], entry["support"] == "positive", date)


class Standing(NamedTuple):
    """How far knowledge or a procedure is trusted, and on what grounds."""

    confidence: float
    stated: float
    verdicts: tuple[Verdict, ...] = ()
    renewed: datetime | None = None  # when it was last validated, executed or supported

    @classmethod
    def of(cls, record: Mapping[str, Any]) -> Standing:
        verdicts = tuple(map(Verdict.of, [*record["evidence"], *record.get("pendingEvidence", ())]))
        stated = record.get("statedConfidence", record["confidence"])
        standing = cls(record["confidence"], stated, verdicts, date_of(record))
        return standing.renew(*(verdict.date for verdict in verdicts if verdict.supports))

    @property
    def disputed(self) -> bool:
        """Whether the latest verdict is against. The formula reaches 1 too easily to show that."""
        dated = [(verdict.date, n, verdict.supports) for n, verdict in enumerate(self.verdicts) if verdict.date]
        return bool(dated) and not max(dated)[2]

    def has_counted(self, origin: str) -> bool:
        return any(verdict.origin == origin for verdict in self.verdicts)

    def age(self, as_of: datetime) -> float:
        return max(0.0, (as_of - self.renewed).total_seconds() / 86400) if self.renewed else 0.0

    def renew(self, *moments: datetime | None) -> Standing:
        return self._replace(renewed=max(filter(None, (self.renewed, *moments)), default=None))

    def by_formula(self, as_of: datetime) -> float:
        if not self.verdicts:
            return round(self.stated * math.exp(-self.age(as_of) / 365), _DIGITS)
        supporting = [verdict.relevance for verdict in self.verdicts if verdict.supports]
        total = len(self.verdicts)
        if all(verdict.date for verdict in self.verdicts):
            # The author listed no evidence, so their number is the first supporting entry.
            supporting.append(self.stated)
            total += 1
        return round(confidence_formula(sum(supporting), len(supporting), total, self.age(as_of)), _DIGITS)

    def after(self, verdict: Verdict) -> Standing:
        """Return the standing once a dated verdict is in: support never lowers it, contradiction never raises it."""
        assert verdict.date
        moved = self._replace(verdicts=(*self.verdicts, verdict))
        if verdict.supports:
            moved = moved.renew(verdict.date)
        bound = max if verdict.supports else min
        return moved._replace(confidence=bound(self.confidence, moved.by_formula(verdict.date)))

    def decayed(self, as_of: datetime) -> float:
        return min(self.confidence, self.by_formula(as_of))

    def confirmed(self, now: datetime) -> Standing:
        """Return the standing with its age reset and decay undone, up to the author's number.

        Contradictions still count.
        """
        fresh = self.renew(now)
        return fresh._replace(confidence=max(self.confidence, min(self.stated, fresh.by_formula(now))))
