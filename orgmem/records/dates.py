"""Reading and writing times. Every time inside orgmem is aware and in UTC."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

from orgmem.records.ids import date_in_id
from orgmem.text.quoting import quoted_start

DATE_FIELDS = {
    "episode": ("timestamp",),
    "semantic": ("lastValidated",),
    "procedural": ("lastValidated", "lastExecuted"),
}

_EARLIEST, _LATEST = datetime(1900, 1, 1, tzinfo=UTC), datetime(3000, 1, 1, tzinfo=UTC)
_CHINESE_DATE = re.compile(r"(\d{4})\s*年\s*(\d{1,2})\s*月\s*(\d{1,2})\s*[日号]?")
_CHINESE_CLOCK = re.compile(r"(\d{1,2})\s*[时点]\s*(?:(\d{1,2})\s*分?)?\s*(?:(\d{1,2})\s*秒)?")
_CHINESE_HALF_DAY = re.compile(r"(上午|下午|晚上)\s*([\d:]+)")
_NAMED_OFFSET = re.compile(r"\b(?:UTC|GMT)\s*([+-]\d)")
_SPAN = re.compile(r"(\d{1,5})\s*([hdwmy])", re.IGNORECASE)
_SPAN_HOURS = {"h": 1, "d": 24, "w": 24 * 7, "m": 24 * 30, "y": 24 * 365}
# CST, IST and BST each name several zones, so they are refused instead.
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "UT": 0, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8}
_ZONE_HOURS |= {"PDT": -7, "CET": 1, "CEST": 2, "JST": 9, "KST": 9, "HKT": 8, "SGT": 8}


def utc_now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def format_time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def parse_time(value: object) -> datetime:
    """Return a time from any common spelling; without a zone it is UTC. Raises ValueError rather than guess."""
    if isinstance(value, datetime):
        moment = value
    elif isinstance(value, date):
        moment = datetime(value.year, value.month, value.day, tzinfo=UTC)
    else:
        text = str(value).strip()
        if text.isascii() and text.isdigit() and len(text) in (10, 13):
            return datetime.fromtimestamp(int(text[:10]), UTC)
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            moment = _parse_loosely(text)
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    if not _EARLIEST <= moment < _LATEST:
        raise ValueError(f"the year {moment.year} is out of range (1900 to 2999, in UTC); write dates like 2026-02-18")
    return moment.astimezone(UTC)


def parse_bound(value: object, now: datetime, *, end: bool = False) -> datetime:
    """Return one end of a time range: a time, or a span back from now such as `30d`. A day as an end is whole.

    A time keeps its offset, which tells on which calendar day it falls.
    """
    text = str(value).strip()
    span = _SPAN.fullmatch(text)
    if span:
        hours = int(span[1]) * _SPAN_HOURS[span[2].lower()]
        return now - timedelta(hours=min(hours, 100 * _SPAN_HOURS["y"]))
    moment = parse_time(value)
    with suppress(ValueError):
        moment = moment.astimezone(datetime.fromisoformat(text).tzinfo or UTC)
    is_day = ":" not in text and moment.time() == datetime.min.time()
    return moment + timedelta(days=1, microseconds=-1) if end and is_day else moment


def date_of(record: Mapping[str, Any]) -> datetime | None:
    """Return when a flat record happened or was last vouched for, else the date in its id."""
    times = [datetime.fromisoformat(record[key]) for key in DATE_FIELDS[record["type"]] if record.get(key)]
    return max(times) if times else date_in_id(record.get("id", ""))


def _parse_loosely(text: str) -> datetime:
    from dateutil import parser

    unreadable = ValueError(f"{quoted_start(text, 60)} is not a date; write it like 2026-02-18 or 2026-02-18T10:30:00Z")
    if len(text) > 60:
        raise unreadable
    plain = _CHINESE_DATE.sub(r"\1-\2-\3 ", unicodedata.normalize("NFKC", text))
    plain = _CHINESE_CLOCK.sub(lambda m: f"{m[1]}:{m[2] or 0:0>2}:{m[3] or 0:0>2}", plain)
    plain = _CHINESE_HALF_DAY.sub(lambda m: f"{m[2]} {'AM' if m[1] == '上午' else 'PM'}", plain)
    # dateutil reads UTC+8 the POSIX way, as eight hours west.
    plain = _NAMED_OFFSET.sub(r"\1", plain)
    year_first = re.match(r"\d{4}", plain) is not None

    def zone(name: str | None, offset: int | None) -> int | None:
        if offset is None and name and name not in _ZONE_HOURS:
            raise LookupError(name)
        return offset if offset is not None or not name else _ZONE_HOURS[name] * 3600

    def read(filler: int, *, day_first: bool = False) -> datetime:
        default = datetime(2000 + filler, filler, filler)  # noqa: DTZ001
        return parser.parse(plain, default=default, dayfirst=day_first, tzinfos=zone)

    try:
        moment, refilled, swapped = read(1), read(3), read(1, day_first=not year_first)
        moment.utcoffset()
    except LookupError as error:
        raise ValueError(f"the time zone in {text!r} is ambiguous; write an offset such as +08:00") from error
    except (ValueError, ArithmeticError) as error:
        raise unreadable from error
    if moment != refilled:
        raise ValueError(f"{text!r} is not a whole date; write it like 2026-02-18")
    if moment != swapped:
        raise ValueError(f"{text!r} is ambiguous: write {moment:%Y-%m-%d} or {swapped:%Y-%m-%d}")
    return moment
