"""What a batch of files means to the person who reviews it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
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


def summarise(records: Sequence[Flat], signals: Sequence[Flat], titles: Mapping[str, str]) -> tuple[Section, ...]:
    """Summarise a batch for its reviewer.

    `titles` are those of the other records that the signals speak of. What happened most comes first.
    """
    new = {record["id"]: record for record in records}
    about: dict[str, list[Flat]] = defaultdict(list, {id: [] for id in new})
    for signal in signals:
        about[signal["record"]].append(signal)
    sections: dict[str, list[tuple[int, Item]]] = {heading: [] for heading in _HEADINGS}
    for id, message in about.items():
        title = visible(one_line(title_of(new[id]) if id in new else titles.get(id, "")))
        for heading, times, detail in _news(new.get(id), message):
            sections[heading].append((-times, Item(id, title, visible(detail))))
    return tuple(Section(name, [item for _, item in sorted(items)]) for name, items in sections.items() if items)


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


def _news(record: Flat | None, signals: Sequence[Flat]) -> Iterator[tuple[str, int, str]]:
    """Yield each heading that a record belongs under, how often that happened, and the words for it."""
    new, returned, fixed, flaky, weighed, other = _HEADINGS
    times = Counter(signal["kind"] for signal in signals)

    def values(kind: str, field: str) -> list[str]:
        return [value for signal in signals if signal["kind"] == kind for value in signal.get(field) or ()]

    seen = f"seen {count(times['seen'] + bool(record), 'time')}"
    if record and record.get("episodeType") == "failure":
        yield new, times["seen"], seen
    elif record:
        yield other, 0, seen if times["seen"] else ""
    elif times["seen"]:
        late = sum(bool(signal.get("afterLesson")) for signal in signals)
        yield returned, times["seen"], seen + (f", {late:,} after its lesson was written" if late else "")
    if times["fixed"]:
        commits = _listed(commit for signal in signals if signal["kind"] == "fixed" for commit in _commits(signal))
        yield fixed, times["fixed"], f"by {commits}" if commits else "no commit is named"
    if times["flaky"]:
        tests = _listed(values("flaky", "tests"))
        yield flaky, times["flaky"], f"passed unchanged {count(times['flaky'], 'time')}" + (tests and f": {tests}")
    verdicts = [f"{word} {count(times[kind], 'time')}" for kind, word in _VERDICTS.items() if times[kind]]
    if verdicts:
        yield weighed, times["contradicted"], ", ".join(verdicts)


def _commits(signal: Flat) -> Iterator[str]:
    subjects = iter(signal.get("subjects") or ())
    return (f"{commit[:7]} {next(subjects, '')}" for commit in signal.get("commits") or ())


def _listed(names: Iterable[str]) -> str:
    unique = list(dict.fromkeys(names))
    more = [f"and {len(unique) - _MOST_NAMED:,} more"] if len(unique) > _MOST_NAMED else []
    return "; ".join([*(one_line(name, 120) for name in unique[:_MOST_NAMED]), *more])
