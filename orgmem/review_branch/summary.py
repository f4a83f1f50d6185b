"""What a batch of files means to the person who reviews it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from orgmem.records.kinds import Flat
from orgmem.records.text import title_of
from orgmem.reporting import count
from orgmem.text.lines import one_line, visible

_MOST_ITEMS = 20
_MOST_NAMED = 3
_HEADINGS = ("New failures", "Known failures that returned", "Fixed", "Flaky tests", "Lessons weighed", "Other records")
_VERDICTS = {"supported": "supported", "contradicted": "contradicted", "executed": "run"}
# Forges act on mentions, references and `[skip ci]` in a commit message, where nothing can be escaped.
_ACTIVE = re.compile(r"@(?=\w)|[#!](?=\d)|\bGH-(?=\d)|:(?=//)|\[(?=(?:skip|ci|no|actions)\b)", re.IGNORECASE)


class Item(NamedTuple):
    """`title` is empty if the record is not at hand."""

    id: str
    title: str
    detail: str


class Section(NamedTuple):
    heading: str
    items: list[Item]


class _News(NamedTuple):
    heading: str
    detail: str
    weight: int  # under its heading, the heaviest comes first


def summarise(records: Sequence[Flat], signals: Sequence[Flat], titles: Mapping[str, str]) -> tuple[Section, ...]:
    """Summarise a batch for its reviewer.

    `titles` are those of the other records that the signals speak of. What happened most comes first.
    """
    new_records = {record["id"]: record for record in records}
    signals_by_record: dict[str, list[Flat]] = {id: [] for id in new_records}
    for signal in signals:
        signals_by_record.setdefault(signal["record"], []).append(signal)

    ranked_items: dict[str, list[tuple[int, Item]]] = {heading: [] for heading in _HEADINGS}
    for id, its_signals in signals_by_record.items():
        title = title_of(new_records[id]) if id in new_records else titles.get(id, "")
        title = visible(one_line(title))
        for news in _news(new_records.get(id), its_signals):
            ranked_items[news.heading].append((-news.weight, Item(id, title, visible(news.detail))))

    sections = []
    for heading, ranked in ranked_items.items():
        if ranked:
            sections.append(Section(heading, [item for _, item in sorted(ranked)]))
    return tuple(sections)


def as_text(summary: Sequence[Section]) -> str:
    lines = []
    for heading, items, more in _shown(summary):
        lines += ["", heading]
        for item in items:
            lines.append(f"  {item.id}  {item.title}".rstrip())
            if item.detail:
                lines.append(f"    {item.detail}")
        if more:
            lines.append(f"  {more}")
    return "\n".join(lines[1:])


def as_commit_message(summary: Sequence[Section]) -> str:
    from orgmem.text.secrets.redaction import redact

    return _ACTIVE.sub(r"\g<0> ", redact(as_text(summary)))


def as_markdown(summary: Sequence[Section]) -> str:
    from orgmem.text.markdown import markdown_code, markdown_text

    lines = []
    for heading, items, more in _shown(summary):
        lines += ["", f"### {heading}", ""]
        for item in items:
            detail = f" ({markdown_text(item.detail)})" if item.detail else ""
            lines.append(f"- {markdown_code(item.id)} {markdown_text(item.title)}".rstrip() + detail)
        if more:
            lines.append(f"- {more}")
    return "\n".join(lines[1:])


def _shown(summary: Sequence[Section]) -> Iterator[tuple[str, list[Item], str]]:
    for heading, items in summary:
        more = f"and {len(items) - _MOST_ITEMS:,} more" if len(items) > _MOST_ITEMS else ""
        yield f"{heading} ({len(items):,})", items[:_MOST_ITEMS], more


def _news(new_record: Flat | None, signals: Sequence[Flat]) -> Iterator[_News]:
    """Yield what the batch says of one record, once for each heading that it belongs under.

    `new_record` is None if the batch has only signals about the record, and not the record itself.
    """
    new, returned, fixed, flaky, weighed, other = _HEADINGS
    times = Counter(signal["kind"] for signal in signals)

    if new_record:
        seen = f"seen {count(times['seen'] + 1, 'time')}"  # the record itself is the first sighting
        if new_record.get("episodeType") == "failure":
            yield _News(new, seen, weight=times["seen"])
        else:
            yield _News(other, seen if times["seen"] else "", weight=0)
    elif times["seen"]:
        detail = f"seen {count(times['seen'], 'time')}"
        after_lesson = sum(1 for signal in signals if signal.get("afterLesson"))
        if after_lesson:
            detail += f", {after_lesson:,} after its lesson was written"
        yield _News(returned, detail, weight=times["seen"])

    if times["fixed"]:
        commits = _listed(commit for signal in signals if signal["kind"] == "fixed" for commit in _commits(signal))
        yield _News(fixed, f"by {commits}" if commits else "no commit is named", weight=times["fixed"])

    if times["flaky"]:
        detail = f"passed unchanged {count(times['flaky'], 'time')}"
        tests = _listed(test for signal in signals if signal["kind"] == "flaky" for test in signal.get("tests") or ())
        if tests:
            detail += f": {tests}"
        yield _News(flaky, detail, weight=times["flaky"])

    verdicts = [f"{word} {count(times[kind], 'time')}" for kind, word in _VERDICTS.items() if times[kind]]
    if verdicts:
        yield _News(weighed, ", ".join(verdicts), weight=times["contradicted"])


def _commits(signal: Flat) -> Iterator[str]:
    subjects = iter(signal.get("subjects") or ())
    return (f"{commit[:7]} {next(subjects, '')}" for commit in signal.get("commits") or ())


def _listed(names: Iterable[str]) -> str:
    unique = list(dict.fromkeys(names))
    more = [f"and {len(unique) - _MOST_NAMED:,} more"] if len(unique) > _MOST_NAMED else []
    return "; ".join([*(one_line(name, 120) for name in unique[:_MOST_NAMED]), *more])
