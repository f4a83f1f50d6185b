"""How times are shown to a person."""

from datetime import UTC, datetime

_UNITS = ((365 * 2, 365, "y"), (60, 30, "mo"), (1, 1, "d"))


def local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def short_span(days: float) -> str:
    return next((f"{int(days / size)}{unit}" for least, size, unit in _UNITS if days >= least), "today")


def age(moment: datetime | None) -> str:
    """Return a date's age in short, for a column."""
    return short_span((datetime.now(UTC) - moment).total_seconds() / 86400) if moment else "-"


def ago(moment: datetime | None) -> str:
    """Return how long ago a date was, for a line of facts."""
    span = age(moment)
    return {"-": "undated", "today": span}.get(span, f"{span} ago")
