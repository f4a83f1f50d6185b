"""A record's confidence over time: replayed from its verdicts, then projected."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from orgmem.records.ids import date_in_id
from orgmem.records.kinds import Flat
from orgmem.records.plain import plain
from orgmem.records.trust import Standing

_DAYS_AHEAD = range(0, 361, 30)


class CurvePoint(NamedTuple):
    """`cause` is `stated`, `supported`, `contradicted`, `present`, or `projected` for what `decay` would report."""

    date: datetime
    confidence: float
    cause: str

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


def confidence_curve(record: Flat, now: datetime) -> list[CurvePoint]:
    """Return a record's confidence over time.

    Past confirmations and applied decay leave no date in the record, so they show only in the present value.
    """
    if record["type"] == "episode":
        return []
    present = Standing.of(record)
    dated = sorted(((verdict.date, verdict) for verdict in present.verdicts if verdict.date), key=lambda pair: pair[0])
    start = min(filter(None, (date_in_id(record["id"]), present.renewed, *(date for date, _ in dated[:1]), now)))
    authors = tuple(verdict for verdict in present.verdicts if not verdict.date)
    standing = Standing(present.stated, present.stated, authors, start)
    points = [CurvePoint(start, standing.confidence, "stated")]
    for date, verdict in dated:
        standing = standing.after(verdict)
        points.append(CurvePoint(date, standing.confidence, "supported" if verdict.supports else "contradicted"))
    now = max(now, points[-1].date)
    ahead = (now + timedelta(days=days) for days in _DAYS_AHEAD)
    return [
        *points,
        CurvePoint(now, present.confidence, "present"),
        *(CurvePoint(date, present.decayed(date), "projected") for date in ahead),
    ]
