"""A date in a question, such as "in March 2026", lifts the records from about then."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np

from orgmem.search.columns import Scores

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"  # noqa: E501
_DAY = r"(?P<{}>\d\d?)(?:st|nd|rd|th)?\b"
_WITH_YEAR = (
    r"(?<![\w./-])(?P<year>\d{4})-(?P<month>\d\d)(?:-(?P<day>\d\d))?(?![\w:./-]| \d\d:)",
    r"(?P<year>\d{4}) ?年 ?(?P<month>\d\d?) ?月(?: ?(?P<day>\d\d?) ?[日号])?",
    rf"\b(?:{_DAY.format('day')} (?:of )?)?{_MONTH}[., ]{{0,2}}"
    rf"(?:{_DAY.format('later_day')}[, ]{{0,2}})?(?P<year>\d{{4}})\b",
)
_NAMED_MONTH = (
    rf"\b(?:in|during|last|early|late|of|on) (?:{_DAY.format('day')} )?{_MONTH}(?: {_DAY.format('later_day')})?"
)
_DAYS_AGO = {
    "yesterday": 2, "昨天": 2, "last week": 14, "上周": 14, "this week": 7, "本周": 7,
    "last month": 60, "上个月": 60, "this month": 31, "这个月": 31,
}  # fmt: skip
_MAX_TYPED = 300
# Things are written down after they happen more often than before.
_FADE_AFTER, _FADE_BEFORE = 5 * 86400, 2 * 86400


class Period(NamedTuple):
    words: str
    spans: list[tuple[datetime, datetime]]  # several, for a month without its year

    def nearness(self, dates: Scores) -> Scores:
        """Return each date's nearness: 1 for a date inside it, fading outside."""
        fades = [
            np.maximum(dates - end.timestamp(), 0) / _FADE_AFTER
            + np.maximum(start.timestamp() - dates, 0) / _FADE_BEFORE
            for start, end in self.spans
        ]
        near: Scores = np.exp(-np.min(fades, axis=0))
        return near


def period_in(text: str, now: datetime) -> Period | None:
    """Return the period that a question names: a date, else a month without its year, else words such as "last week".

    A long text names none. It is a pasted log, whose dates are not what its owner is asking about.
    """
    if len(text) > _MAX_TYPED:
        return None
    text = text.lower()
    try:
        period = _period_with_year(text) or _period_without_year(text, now)
    except (ValueError, OverflowError):  # there is no such date
        return None
    if period:
        return period
    for words, days in _DAYS_AGO.items():
        if words in text:
            return Period(words, [(now - timedelta(days=days), now)])
    return None


def _period_with_year(text: str) -> Period | None:
    if not re.search(r"\d{4}", text):  # this spares compiling the patterns
        return None
    for pattern in _WITH_YEAR:
        match = re.search(pattern, text)
        if match:
            return Period(match[0], [_span(int(match["year"]), match.groupdict())])
    return None


def _period_without_year(text: str, now: datetime) -> Period | None:
    """Return a named month, or a day of it, in this year and in each of the five before."""
    if not any(f" {month}" in text for month in _MONTHS):  # this spares compiling the pattern
        return None
    match = re.search(_NAMED_MONTH, text)
    if not match:
        return None
    spans = []
    for year in range(now.year - 5, now.year + 1):
        with suppress(ValueError):  # not every year has a 29 February
            spans.append(_span(year, match.groupdict()))
    return Period(match[0], spans) if spans else None


def _span(year: int, parts: dict[str, str | None]) -> tuple[datetime, datetime]:
    name, day = parts.get("name"), parts.get("day") or parts.get("later_day")
    month = _MONTHS.index(name[:3]) + 1 if name else int(parts["month"] or 1)
    start = datetime(year, month, int(day or 1), tzinfo=UTC)
    return start, start + timedelta(days=1) if day else (start + timedelta(days=31)).replace(day=1)
