"""A store in numbers."""

from __future__ import annotations

from datetime import datetime, timedelta
from pathlib import PurePosixPath
from typing import Any

from orgmem.catalog.catalog import Catalog
from orgmem.catalog.counts import counts_of
from orgmem.records.symptoms import words_of
from orgmem.records.text import headline_of, title_of
from orgmem.records.view import episode_ids, is_stale, merged_into, time_of


def statistics(catalog: Catalog, now: datetime, stale_after_days: int) -> dict[str, Any]:
    counts = counts_of(catalog, now - timedelta(days=7))
    recurring, flaky, broken = _recurring(catalog), _flaky_tests(catalog), _broken(catalog)
    stale, disputed = [], []
    for record in catalog.records.active("semantic", "procedural"):
        if is_stale(record, now, stale_after_days):
            stale.append(record["id"])
        if record["disputed"]:
            disputed.append(record["id"])
    return {
        "total": counts.types.total(),
        "totalEpisodes": counts.types["episode"],
        "totalSemantic": counts.types["semantic"],
        "totalProcedural": counts.types["procedural"],
        "lastWeekAdded": counts.recent,
        "episodeTypes": counts.episode_types,
        "categories": counts.categories,
        "statuses": counts.statuses,
        "topTags": counts.top_tags,
        "totalTags": counts.tags,
        "meanConfidence": counts.mean_confidence,
        "stale": stale,
        "disputed": disputed,
        "recurring": recurring[:10],
        "totalRecurring": len(recurring),
        "returnedAfterLesson": [item for item in recurring if item["afterLesson"]],
        "returns": _returns(catalog),
        "flakyTests": flaky[:20],
        "totalFlakyTests": len(flaky),
        "signals": counts.signals,
        "brokenFiles": len(broken),
        "broken": broken[:20],
    }


def _broken(catalog: Catalog) -> list[dict[str, str]]:
    """Return each file with its first error. A broken record goes by the name of its file."""
    first = {
        PurePosixPath(problem.path): problem for problem in reversed(catalog.problems()) if problem.severity == "error"
    }
    return [{"id": "" if "signals" in path.parts else path.stem, "problem": str(first[path])} for path in sorted(first)]


def _recurring(catalog: Catalog) -> list[dict[str, Any]]:
    """Return failures seen more than once, the most frequent first, with how often after their lesson was written."""
    found = []
    for record in catalog.records.repeated_episodes():
        if record["seen"] > 1 and record["episodeType"] == "failure" and not merged_into(record):
            returns = sum(bool(signal.get("afterLesson")) for signal in catalog.signals(episode_ids(record)))
            facts = {key: record.get(key) for key in ("id", "seen", "lastSeen", "flaky")}
            found.append(facts | {"title": headline_of(record), "afterLesson": returns})
    return sorted(found, key=lambda one: -one["seen"])


def _returns(catalog: Catalog) -> dict[str, dict[str, int]]:
    """Count the team's failures that were fixed, and those of them that came back, with a lesson and without one.

    One that came back both before and after its lesson was written counts on both sides.
    """
    counts = {"withLesson": {"fixed": 0, "returned": 0}, "withoutLesson": {"fixed": 0, "returned": 0}}
    for record in catalog.records.repeated_episodes():
        if record["episodeType"] != "failure" or record.get("private") or merged_into(record):
            continue
        signals = [signal for signal in catalog.signals(episode_ids(record)) if not signal.get("private")]
        first_fix = min((time_of(signal) for signal in signals if signal["kind"] == "fixed"), default=None)
        if not first_fix:
            continue
        returns = [signal for signal in signals if signal["kind"] == "seen" and time_of(signal) > first_fix]
        sides_of_returns = {"withLesson" if signal.get("afterLesson") else "withoutLesson" for signal in returns}
        has_lesson = any(record["learning"].values()) or catalog.labels.ids_with("evidence", record["id"])
        present_side = "withLesson" if has_lesson else "withoutLesson"
        for side in sides_of_returns:
            counts[side]["fixed"] += 1
            counts[side]["returned"] += 1
        if present_side not in sides_of_returns:
            counts[present_side]["fixed"] += 1
    return counts


def _flaky_tests(catalog: Catalog) -> list[dict[str, Any]]:
    """Return the flaky tests, the most frequent first. A flaky build that names no test goes by its title."""
    ranks: dict[tuple[str, ...], dict[str, Any]] = {}
    for signal in sorted(catalog.files.signals_of_kind("flaky"), key=lambda signal: signal["timestamp"]):
        entry = catalog.entry(signal["record"])
        if entry:
            for test in signal.get("tests") or entry.record.get("failedTests") or [title_of(entry.record)]:
                rank = ranks.setdefault(words_of(test), {"test": test, "times": 0})
                rank |= {"times": rank["times"] + 1, "lastSeen": signal["timestamp"], "episode": entry.record["id"]}
    return sorted(ranks.values(), key=lambda rank: (-rank["times"], rank["test"]))
