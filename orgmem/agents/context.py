"""One block of Markdown with what each tier has to say on a topic. The inbox is never read: nobody has vetted it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from orgmem.agents.packing import Item, Line, Packer, Section
from orgmem.errors import StateError
from orgmem.inbox.working import WorkingMemory
from orgmem.personal import preferences
from orgmem.personal.arguments import check_count, check_share, checked_text
from orgmem.personal.key_values import KeyValues
from orgmem.personal.sessions.compression import asks
from orgmem.personal.sessions.results import Turn
from orgmem.personal.sessions.sessions import Sessions
from orgmem.records.lesson import lesson_of
from orgmem.records.plain import plain
from orgmem.records.text import title_of
from orgmem.search.duplicates import Profile, are_duplicates
from orgmem.search.query import MAX_QUERY_CHARACTERS
from orgmem.store.state import BRIEF_WAIT_SECONDS
from orgmem.text.lines import one_line
from orgmem.text.markdown import markdown_code, markdown_text
from orgmem.text.secrets.redaction import Redactor, redact
from orgmem.text.terms import matching_spans, query_terms, terms_of
from orgmem.text.tokens import estimate_tokens

if TYPE_CHECKING:
    from orgmem.code_history.results import Fix
    from orgmem.search.results import Hit
    from orgmem.services import Services

_PREFERENCES, _RECORDS, _WORKING = "Preferences", "Long-term memory", "Working memory"
_SUMMARY, _RECALLED, _RECENT = "Session summary", "Earlier turns on this topic", "Recent turns"
_HISTORY = "In the history"
_PRINTED = (_PREFERENCES, _RECORDS, _HISTORY, _WORKING, _SUMMARY, _RECALLED, _RECENT)
_SPARE_HITS = 50  # to stand in for duplicates and for those under the threshold
_MOST_ENTRIES, _MOST_RECALLED, _LONGEST_EXCHANGE = 200, 3, 6


class ContextBlock(NamedTuple):
    """`tokens` is an estimate, `ids` are the records in the text, and `left_out` items did not fit the budget."""

    text: str
    tokens: int
    ids: tuple[str, ...]
    left_out: int

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


def context(
    services: Services,
    topic: str,
    *,
    session: str | None,
    group: str | None,
    budget: int,
    limit: int,
    days: int | None,
    threshold: float,
    records_only: bool,
) -> ContextBlock:
    topic = checked_text("topic", topic, MAX_QUERY_CHARACTERS)
    check_count("budget", budget, 1)
    check_count("limit", limit)
    if days is not None:
        check_count("days", days, 1)
    check_share("threshold", threshold)
    try:
        own = [] if records_only else _own_sections(services, topic, session, group, threshold)
    except StateError as error:
        services.reporter.notice(f"This context has records only. {error}")
        own = []
    records = [_record(hit) for hit in _hits(services, topic, limit, days, threshold)]
    commits = [_commit(fix) for fix in services.history().for_task(topic)[:limit]] if topic.strip() and not days else []
    packed = Packer([Section(_RECORDS, 0.0, records, distinct=True), Section(_HISTORY, 0.1, commits), *own], budget)
    text = "".join(packed.texts.get(title, "") for title in _PRINTED).rstrip("\n")
    return ContextBlock(text, estimate_tokens(text), tuple(packed.ids), packed.left_out)


def _hits(services: Services, topic: str, most: int, days: int | None, threshold: float) -> list[Hit]:
    if not most:
        return []
    since = f"{min(days, 99_999)}d" if days else None
    found = services.cache.read(lambda catalog: services.search(catalog, topic, since=since, limit=most + _SPARE_HITS))
    kept: list[tuple[Hit, Profile]] = []
    for hit in found.hits:
        if len(kept) < most and _relevance(hit) >= threshold:
            profile = Profile(hit.data)
            if not any(are_duplicates(profile, other) or _gist(hit) == _gist(earlier) for earlier, other in kept):
                kept.append((hit, profile))
    return [hit for hit, _ in kept]


def _relevance(hit: Hit) -> float:
    """Return how well a hit answers the topic.

    Unlike a score, which is scaled to the best hit, this is low for the best of a poor lot.
    """
    return max(hit.measures.get("coverage", 0.0), hit.measures.get("cosine", 0.0))


def _gist(hit: Hit) -> list[str]:
    title, lessons = one_line(title_of(hit.data)), lesson_of(hit.data)
    # In a long record, the part that matched may be far from the start.
    passage = hit.passage
    # Of a run's log, the title already holds the error.
    skipped = ("tags", "failedTests", *(("body",) if hit.data.get("fingerprint") else ()))
    if passage and passage.highlights and passage.field not in skipped:
        start = passage.text.strip("…")[:40]
        if not any(start in line for line in (title, *lessons)):
            lessons.append(passage.text)
    return [title, *lessons]


def _record(hit: Hit) -> Item:
    title, *lessons = gist = _gist(hit)
    flags = [flag for flag in ("disputed", "stale", "outdated", "private") if hit.data.get(flag)]
    facts = [markdown_code(hit.id), hit.subtype or hit.kind, f"confidence {hit.data['confidence']:.2f}", *flags]
    lines = [Line("- ", title, f" ({', '.join(facts)})"), *(Line("  - ", lesson) for lesson in lessons)]
    return Item(lines, hit.id, [" ".join(gist), *Profile(hit.data).texts.values()])


def _commit(fix: Fix) -> Item:
    lines = [Line("- ", fix.subject, f" (commit {markdown_code(fix.commit[:7])}, {fix.date:%Y-%m-%d})")]
    if fix.reason:
        lines.append(Line("  - ", f"Reason: {fix.reason}"))
    if fix.reverted_by:
        lines.append(Line("  - ", f"Reverted by {fix.reverted_by.commit[:7]}: {fix.reverted_by.explanation}"))
    return Item(lines)


def _own_sections(
    services: Services, topic: str, session: str | None, group: str | None, threshold: float
) -> list[Section]:
    if services.state.exists:
        with services.state.reading(
            BRIEF_WAIT_SECONDS
        ):  # finds a lock sooner than the sections' own patient reads would
            pass
    terms = query_terms(topic)
    entries = WorkingMemory(services).list(group="default" if group is None else group)
    notes = _on_topic((entry.text for entry in entries), terms, threshold)[:_MOST_ENTRIES]
    return [
        Section(_PREFERENCES, 0.1, _preferences(services), distinct=True),
        Section(_WORKING, 0.15, [Item([Line("- ", note)]) for note in notes]),
        *([] if session is None else _session(Sessions(services), session, topic, threshold)),
    ]


def _preferences(services: Services) -> list[Item]:
    items = []
    for entry in KeyValues(services).list(namespace=preferences.NAMESPACE) if services.allows_private else ():
        redacted = Redactor().data(entry.value, entry.key)
        value = redacted if isinstance(redacted, str) else json.dumps(redacted, ensure_ascii=False)
        items.append(Item([Line("- ", f"{redact(entry.key)}: {value}")], says=[value]))
    return items


def _on_topic(texts: Iterable[str], terms: Mapping[str, float], threshold: float) -> list[str]:
    """Return those that hold most of the topic's words first, and otherwise in the order given."""
    shares = {text: _share(text, terms) for text in texts}
    return sorted((text for text in shares if shares[text] >= threshold), key=lambda text: -shares[text])


def _share(text: str, terms: Mapping[str, float]) -> float:
    held = set(terms_of(text))
    return sum(weight for term, weight in terms.items() if term in held) / (sum(terms.values()) or 1)


def _session(sessions: Sessions, name: str, topic: str, threshold: float) -> list[Section]:
    conversation, terms = sessions.resume(name), query_terms(topic)
    recent = _redacted(conversation.turns)
    verbatim = {turn.number for turn in recent}
    found = _redacted(sessions.search(topic, session=name, limit=len(verbatim) + _MOST_RECALLED))
    older = [turn for turn in found if turn.number not in verbatim and _share(turn.text, terms) >= threshold]
    recalled = [_spoken(turn.role, _from_match(turn.text, terms)) for turn in older[:_MOST_RECALLED]]
    whole = [*(line.text for line in recalled), *(turn.text for turn in recent)]
    shown = "\n".join(one_line(text, 240) for text in whole)
    return [
        Section(_RECENT, 0.2, _exchanges(recent), unbroken=True),
        Section(_RECALLED, 0.08, [Item([line]) for line in recalled]),
        Section(_SUMMARY, 0.12, _summary(redact(conversation.summary), terms, shown)),
    ]


def _redacted(turns: Iterable[Turn]) -> list[Turn]:
    """Return turns without their secrets. A session keeps them for its owner, but a prompt is sent elsewhere."""
    redactor = Redactor()
    return [turn._replace(text=redactor.text(turn.text)) for turn in turns]


def _summary(summary: str, terms: Mapping[str, float], shown: str) -> list[Item]:
    """Return the sentence that set the task, then those on the topic, then the newest; less those `shown` elsewhere."""
    sentences = enumerate(line.partition(": ") for line in summary.splitlines())
    items = [Item([_spoken(role, text)], order=place) for place, (role, _, text) in sentences if text not in shown]
    return sorted(items, key=lambda item: (item.order > 0, -_share(item.lines[0].text, terms), -item.order))


def _from_match(text: str, terms: Mapping[str, float]) -> str:
    first = next(matching_spans(text, terms), (0,))[0]
    return "…" + text[first - 60 :] if first > 160 else text


def _exchanges(turns: Sequence[Turn]) -> list[Item]:
    """Return each question with its answers, newest first. Of a long run of answers, the last ones."""
    exchanges: list[list[Turn]] = []
    for turn in turns:
        if asks(turn.role) or not (exchanges and asks(exchanges[-1][0].role)):
            exchanges.append([])
        exchanges[-1].append(turn)
    return [
        Item([_spoken(turn.role, turn.text) for turn in (first, *rest[1 - _LONGEST_EXCHANGE :])], order=first.number)
        for first, *rest in reversed(exchanges)
    ]


def _spoken(role: str, text: str) -> Line:
    return Line(f"- **{markdown_text(role)}**: ", text)
