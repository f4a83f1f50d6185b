"""Which procedures an event starts, and which it only proposes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from orgmem.config.events import InstinctSettings, is_gate
from orgmem.events.occurrence import Occurrence
from orgmem.records.kinds import Flat, fold

MIN_CONFIDENCE_TO_START = 0.8
_PRIORITIES = ("high", "medium", "low")
_MIN_SHARE_OF_CONDITION = 0.5
# What people write in a condition, in either language, for the events that orgmem raises itself.
_EVENT_WORDS = {
    "failure": "fail failure broken red build CI job 失败 故障 构建",
    "success": "success succeed pass green build test 成功 通过 测试",
    "deployment": "deploy deployment release 部署 发布 上线",
    "merge": "merge 合并",
    "commit": "commit 提交",
}


class Triggered(NamedTuple):
    record: Flat
    starts: bool
    why: str
    is_bound: bool = False  # the settings name it for this event


def names_of_procedure(record: Flat) -> list[str]:
    """Return the folded names by which the settings may refer to a procedure."""
    names = (record["id"], record["id"].rpartition("-")[0], record["name"], *record["tags"])
    return [fold(name) for name in names if name]


def triggered_by(procedures: Iterable[Flat], occurrence: Occurrence, settings: InstinctSettings) -> list[Triggered]:
    """Return the procedures that an event brings up, the most urgent first.

    Only the team's settings can start one; a condition in prose only proposes.
    """
    found = list(_triggered(procedures, occurrence, settings))
    return sorted(found, key=lambda one: _PRIORITIES.index(one.record["trigger"]["priority"]))


def _triggered(procedures: Iterable[Flat], occurrence: Occurrence, settings: InstinctSettings) -> Iterator[Triggered]:
    raised = set(map(fold, occurrence.names))
    bound = {fold(binding.name): binding.event for binding in settings.procedures if fold(binding.event) in raised}
    for record in procedures:
        event = next((bound[name] for name in names_of_procedure(record) if name in bound), None)
        if event:
            held_back = _held_back(record, is_check=is_gate(event))
            why = f"set for {event}" + (f"; {held_back}" if held_back else "")
            yield Triggered(record, not held_back, why, is_bound=True)
        elif record["trigger"]["type"] != "manual" and _condition_fits(record["trigger"]["condition"], occurrence):
            yield Triggered(record, False, f"its condition may hold: {record['trigger']['condition']}")


def _held_back(record: Flat, *, is_check: bool) -> str:
    """Return why a procedure does not start by itself, or nothing if it does."""
    if record["trigger"]["type"] != "automatic":
        return f"it is {record['trigger']['type']}, not automatic"
    if record["disputed"]:
        return f"it is disputed until `orgmem run {record['id']}` has passed"
    confidence = record["confidence"]
    if is_check:
        # A check loses confidence whenever it catches something, which must not shut its gate for good.
        confidence = max(confidence, record.get("statedConfidence") or 0)
    return f"its confidence is below {MIN_CONFIDENCE_TO_START}" if confidence < MIN_CONFIDENCE_TO_START else ""


def _condition_fits(condition: str, occurrence: Occurrence) -> bool:
    from orgmem.text.terms import query_terms, terms_of

    event = occurrence.event
    words = [*occurrence.names, *(_EVENT_WORDS.get(fold(name), "") for name in occurrence.names), *event.tags]
    words += [event.description, event.job, event.branch, event.environment]
    if occurrence.outcome == "failure":
        words += [
            occurrence.title_of(occurrence.run.failures),
            occurrence.excerpt,
            "test 测试" if occurrence.test_names else "",
        ]
    wanted, held = query_terms(condition), set(terms_of("\n".join(words)))
    weight_held = sum(wanted[term] for term in held & wanted.keys())
    return weight_held > _MIN_SHARE_OF_CONDITION * sum(wanted.values())
