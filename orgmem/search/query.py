"""What to look for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from datetime import date, datetime
from typing import Any, NamedTuple

from orgmem.errors import InvalidQueryError, did_you_mean
from orgmem.records.dates import parse_bound
from orgmem.records.kinds import CATEGORIES, EPISODE_TYPES, STATUSES, choose, find_kind, fold, split_words
from orgmem.text.lines import storable

MAX_QUERY_CHARACTERS = 100_000

Moment = datetime | date | str
Words = str | Iterable[str]


class _UnsaidText(str):
    """A default, which a preference may replace. The same value, once given, is a plain `str` and stands."""


class _UnsaidNumber(int):
    """As `_UnsaidText`."""


_ANY_TYPE, _BY_RELEVANCE, _TEN = _UnsaidText("all"), _UnsaidText("relevance"), _UnsaidNumber(10)


@dataclass(frozen=True)
class MemoryQuery:
    """A search. Every field is optional; with no text or keywords it lists what the filters let through.

    The user's preferences stand in for a `type`, `limit` or `sort_by` that is not given.
    """

    text: str = ""
    """Plain words in any language, never a query syntax."""
    type: str = _ANY_TYPE
    """`episode`, `knowledge` (or `semantic`), `procedure` (or `procedural`), or `all`."""
    keywords: Words = ()
    """A record must hold at least one."""
    tags: Words = ()
    """A record must have at least one, and those with more come first."""
    all_tags: bool = False
    time_range: Mapping[str, Moment | None] | tuple[Moment | None, Moment | None] | None = None
    """`{"start": ..., "end": ...}` or a pair, both ends included. `since` and `until` say the same."""
    since: Moment | None = None
    until: Moment | None = None
    context: str = ""
    """What you are doing. It ranks, and never filters."""
    min_confidence: float = 0.0
    category: str | None = None
    episode_type: str | None = None
    paths: Words = ()
    """Files or folders, relative to the project; a record's `paths` must match one."""
    status: str = "active"
    """`active`, `superseded`, `archived` or `all`."""
    limit: int | None = _TEN
    """None means every match."""
    sort_by: str = _BY_RELEVANCE
    """`relevance`, `recency` or `confidence`."""
    mode: str = "hybrid"
    """`hybrid`, `keyword` or `vector`."""
    rank: str = "hybrid"
    """`hybrid`, or `spec` for the tag-and-confidence formula."""


class Search(NamedTuple):
    """A query with every value checked and in one spelling. An empty filter lets everything through."""

    text: str
    type: str
    keywords: list[str]
    tags: list[str]
    all_tags: bool
    since: datetime | None
    until: datetime | None
    context: str
    min_confidence: float
    category: str
    episode_type: str
    paths: list[str]
    status: str
    limit: int | None
    sort_by: str
    mode: str
    rank: str
    listed_tags: tuple[str, ...] = ()
    """The texts that were split into several of `tags`."""

    @property
    def question(self) -> str:
        """What ranks first: the text, else the keywords."""
        return self.text or " ".join(self.keywords)

    @property
    def is_filtered(self) -> bool:
        """Whether a record could answer the question and still be left out."""
        narrowing = (self.type, self.tags, self.since, self.until, self.category, self.episode_type, self.paths)
        needs_keywords = bool(self.text and self.keywords)
        return any(narrowing) or needs_keywords or self.min_confidence > 0 or self.status not in ("active", "all")

    @property
    def is_for_records_only(self) -> bool:
        """Whether it has a filter or a rank that no commit could meet."""
        filters = (self.type, self.tags, self.keywords, self.category, self.episode_type, self.min_confidence)
        return any(filters) or self.status not in ("active", "all") or self.rank == "spec"

    @property
    def background(self) -> str:
        """What ranks second, and never filters by score."""
        return " ".join([self.context, *(self.keywords if self.text else ())]).strip()


def given_fields(query: str | MemoryQuery | Mapping[str, Any] | None, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return what a query and keyword arguments say, whose names may be camelCase. Raises InvalidQueryError."""
    own = vars(query) if isinstance(query, MemoryQuery) else {}
    values = {name: value for name, value in own.items() if not isinstance(value, _UnsaidText | _UnsaidNumber)}
    names = {fold(field.name): field.name for field in fields(MemoryQuery)}
    names |= {"sort": "sort_by", "path": "paths", "tag": "tags", "keyword": "keywords"}
    if not isinstance(query, str | MemoryQuery | Mapping | None):
        raise InvalidQueryError(f"A query is text, a MemoryQuery or a mapping, not {type(query).__name__}.")
    first = {"text": query} if isinstance(query, str) else query if isinstance(query, Mapping) else {}
    for name, value in (*first.items(), *given.items()):
        if fold(name) not in names:
            raise InvalidQueryError(f"{name!r} is not a field of a query{did_you_mean(name, names.values())}.")
        if value is not None or name == "limit":
            values[names[fold(name)]] = value
    return values


def make_search(query: str | MemoryQuery | Mapping[str, Any] | None, given: Mapping[str, Any], now: datetime) -> Search:
    """Merge a query and keyword arguments over the defaults. Raises InvalidQueryError."""
    defaults = vars(MemoryQuery())
    values = defaults | given_fields(query, given)

    time_range = values.pop("time_range") or (None, None)
    start, end = _read("time_range", _ends, time_range)
    values["since"] = values["since"] or start
    values["until"] = values["until"] or end

    # The tags are needed both split into words and as they were given, and an iterator can be read only once.
    tags_as_given = _read("tags", _items, values["tags"])
    values["tags"] = tags_as_given
    listed_tags = tuple(text.casefold() for text in tags_as_given if len(split_words(text)) > 1)

    readers: dict[str, Callable[[Any], Any]] = _READERS | {
        "since": lambda value: parse_bound(value, now) if value else None,
        "until": lambda value: parse_bound(value, now, end=True) if value else None,
    }
    checked = {name: _read(name, readers[name], value) for name, value in values.items()}
    search = Search(**checked, listed_tags=listed_tags)
    if search.since and search.until and search.since > search.until:
        raise InvalidQueryError(f"since: {search.since:%Y-%m-%d} is after until, {search.until:%Y-%m-%d}.")
    return search


def _read(name: str, reader: Callable[[Any], Any], value: object) -> Any:
    try:
        return reader(value)
    except (ValueError, TypeError) as error:
        raise InvalidQueryError(f"{name.replace('_', '-')}: {error}.") from None


def _ends(value: Any) -> tuple[Any, Any]:
    if isinstance(value, Mapping):
        if not value.keys() <= {"start", "end"}:
            raise ValueError("takes only `start` and `end`")
        return value.get("start"), value.get("end")
    start, end = value
    return start, end


def _text(value: object) -> str:
    text = str(value)
    if len(text) > MAX_QUERY_CHARACTERS:
        raise ValueError(f"is longer than the limit of {MAX_QUERY_CHARACTERS:,} characters")
    return storable(text).strip()


def _items(value: Any) -> list[str]:
    return [text for item in ([value] if isinstance(value, str) else value) if (text := _text(item))]


def _words(value: Any) -> list[str]:
    return list(dict.fromkeys(word for item in _items(value) for word in split_words(item)))


def _type(value: object) -> str:
    kind = find_kind(value)
    if kind:
        return kind.type
    choose(value, ("episode", "knowledge", "procedure", "all"))
    return ""


def _share(value: Any) -> float:
    text = str(value).strip()
    try:
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise ValueError(f"must be a number from 0 to 1, not {text!r}") from None
    if not 0 <= share <= 1:
        raise ValueError(f"must be from 0 to 1, not {text}")
    return share


def _limit(value: Any) -> int | None:
    try:
        limit = None if value is None else int(value)
    except (ValueError, OverflowError):
        raise ValueError(f"must be a whole number, not {value!r}") from None
    if limit and limit < 0:
        raise ValueError(f"must not be negative, but is {value}")
    return limit


def _choice(*choices: str) -> Callable[[Any], str]:
    return lambda value: choose(value, choices) if value else ""


_READERS: dict[str, Callable[[Any], Any]] = {
    "text": _text,
    "type": _type,
    "keywords": _words,
    "tags": lambda value: list(dict.fromkeys(tag.casefold() for tag in _words(value))),
    "all_tags": bool,
    "context": _text,
    "min_confidence": _share,
    "category": _choice(*CATEGORIES),
    "episode_type": _choice(*EPISODE_TYPES),
    "paths": _items,
    "status": _choice(*STATUSES, "all"),
    "limit": _limit,
    "sort_by": _choice("relevance", "recency", "confidence"),
    "mode": _choice("hybrid", "keyword", "vector"),
    "rank": _choice("hybrid", "spec"),
}
