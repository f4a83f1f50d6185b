"""A record as it is read: its file, its signals, and the episodes of the same failure."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime

from orgmem.records.dates import date_of, format_time
from orgmem.records.kinds import Flat
from orgmem.records.text import is_unexplained
from orgmem.records.trust import DEFAULT_RELEVANCE, Standing, Verdict

DERIVED = (
    *("seen", "lastSeen", "fixedBy", "lastFixes", "flaky", "flakyTimes", "duplicates", "merged"),
    *("causeFromFix", "pendingEvidence", "disputed", "stale", "outdated"),
)
LAST_FIXES = 5


def read_as(records: Sequence[Flat], signals: Sequence[Flat], merged: Sequence[Flat] = ()) -> Flat:
    """Return one record, or several episodes of one failure, with their signals applied.

    `merged` are the failures that it supersedes. Their sightings, fixes and lessons count as its own.
    """
    in_order = sorted(signals, key=lambda signal: (datetime.fromisoformat(signal["timestamp"]), str(signal)))
    if records[0]["type"] == "episode":
        return _episode(sorted(records, key=_earliest_first), sorted(merged, key=_earliest_first), in_order)
    return _claim(records[0], in_order)


def episode_ids(view: Flat) -> list[str]:
    """Return the ids of all the episodes that a view stands for: its own, its twins', and those merged into it."""
    return [view["id"], *view.get("duplicates", ()), *view.get("merged", ())]


def merged_into(record: Flat) -> str | None:
    """Return the id of the episode that a failure was merged into, if it was."""
    if record["type"] == "episode" and record["episodeType"] == "failure" and record["status"] == "superseded":
        return record.get("supersededBy") or None
    return None


def is_stale(record: Flat, now: datetime, after_days: int) -> bool:
    return record["type"] != "episode" and Standing.of(record).age(now) > after_days


def was_a_slip(view: Flat, episodes: Sequence[Flat], signals: Sequence[Flat]) -> bool:
    """Tell whether a private failure came and went between two commits, and nobody explained it."""
    if not (view.get("private") and is_unexplained(view)):
        return False
    sources = [item.get("source") or {} for item in [*episodes, *signals] if item.get("kind", "seen") == "seen"]
    ended = {
        run for signal in signals if signal["kind"] == "fixed" and not signal["commits"] for run in signal["closes"]
    }
    return all(
        isinstance(source, dict) and source.get("run") in ended and (source.get("changes") or source.get("untracked"))
        for source in sources
    )


def links_of(record: Flat) -> Iterator[tuple[str, str]]:
    """Yield the ids a record names, each with the field that names it."""
    for id in record["related"]:
        yield id, "related"
    successor = record.get("supersededBy")
    if successor:
        yield successor, "supersededBy"
    if record["type"] != "episode":
        for entry in [*record["evidence"], *record.get("pendingEvidence", ())]:
            if entry.get("episode"):
                yield entry["episode"], "evidence"


def sightings_of(episodes: Sequence[Flat], signals: Sequence[Flat]) -> list[datetime | None]:
    """Return one for each episode, None if it has no date, and then one for each `seen` signal."""
    again = [datetime.fromisoformat(signal["timestamp"]) for signal in signals if signal["kind"] == "seen"]
    return [*map(date_of, episodes), *again]


def _earliest_first(episode: Flat) -> tuple[float, str]:
    date = date_of(episode)
    return date.timestamp() if date else float("inf"), episode["id"]


def _episode(twins: Sequence[Flat], merged: Sequence[Flat], signals: Sequence[Flat]) -> Flat:
    view = dict(twins[0])
    for other in [*twins[1:], *merged]:
        # A lesson counts whichever of the files it was written into.
        view["learning"] = other["learning"] | view["learning"]
    for twin in twins[1:]:
        for key in ("tags", "related", "paths"):
            view[key] = list(dict.fromkeys([*view[key], *twin[key]]))

    sightings = sightings_of([*twins, *merged], signals)
    fixes = [signal for signal in signals if signal["kind"] == "fixed"]
    view["seen"] = len(sightings)
    view["fixedBy"] = list(dict.fromkeys(commit for signal in fixes for commit in signal["commits"]))
    view["paths"] = list(dict.fromkeys([*view["paths"], *(path for fix in fixes for path in fix.get("paths", ()))]))
    if view["fixedBy"]:
        view["lastFixes"] = _last_fixes(fixes)
    flakes = sum(signal["kind"] == "flaky" for signal in signals)
    if flakes:
        view["flakyTimes"] = flakes
    view["flaky"] = bool(flakes)
    view["duplicates"] = [twin["id"] for twin in twins[1:]]
    if merged:
        view["merged"] = [episode["id"] for episode in merged]

    first_dates = list(filter(None, map(date_of, [*twins, *merged])))
    if first_dates:
        view["timestamp"] = format_time(min(first_dates))
    if len(sightings) > 1 and any(sightings):
        view["lastSeen"] = format_time(max(filter(None, sightings)))
    return view


def _last_fixes(fixes: Sequence[Flat]) -> list[dict[str, str]]:
    """Return the newest first, each dated by the run that showed it to work."""
    listed: dict[str, dict[str, str]] = {}
    for fix in reversed(fixes[-LAST_FIXES:]):
        for commit, subject in reversed(subjects_of(fix).items()):
            listed.setdefault(commit, {"commit": commit, "subject": subject, "date": fix["timestamp"]})
    return list(listed.values())[:LAST_FIXES]


def subjects_of(fix: Flat) -> dict[str, str]:
    """Return the subjects of a `fixed` signal, by commit."""
    return dict(zip(fix["commits"], fix["subjects"] + [""] * len(fix["commits"]), strict=False))


def time_of(signal: Flat) -> datetime:
    return datetime.fromisoformat(signal["timestamp"])


def last_fix_of(view: Flat) -> dict[str, str]:
    """Return the subjects by commit of an episode's latest fix, oldest first."""
    fixes = view.get("lastFixes", [])
    return {shown_commit(fix): fix["subject"] for fix in reversed(fixes) if fix["date"] == fixes[0]["date"]}


def shown_commit(fix: Flat) -> str:
    """Return the commit of one of `lastFixes`, or nothing if this clone does not have it."""
    return "" if fix.get("lost") else str(fix["commit"])


def _claim(record: Flat, signals: Sequence[Flat]) -> Flat:
    view, standing, pending = dict(record), Standing.of(record), []
    for signal in signals:
        if signal["kind"] == "executed":
            moment = datetime.fromisoformat(signal["timestamp"])
            standing = standing.renew(moment)
            if moment > datetime.fromisoformat(view.get("lastExecuted", "1900-01-01T00:00Z")):
                view["lastExecuted"] = signal["timestamp"]
        entry = _evidence_in(signal)
        if not entry:
            continue
        verdict = Verdict.of(entry)
        if not standing.has_counted(verdict.origin):
            standing = standing.after(verdict)
            pending.append(entry)
    if pending:
        view["statedConfidence"] = standing.stated
    return view | {"confidence": standing.confidence, "pendingEvidence": pending, "disputed": standing.disputed}


def _evidence_in(signal: Flat) -> Flat | None:
    by_kind = {"supported": "positive", "contradicted": "negative", "executed": signal.get("support", "positive")}
    origin = {key: signal[key] for key in ("episode", "run") if key in signal}
    if signal["kind"] not in by_kind or not origin:
        return None
    relevance = signal.get("relevance", DEFAULT_RELEVANCE)
    return origin | {"relevance": relevance, "support": by_kind[signal["kind"]], "date": signal["timestamp"]}
