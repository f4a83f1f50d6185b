"""YAML text to documents: quick, bounded, with line numbers, and with scalars left as typed.

Built on the parser's events, so that limits bite before anything large is made and no tag can build an object.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NoReturn

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from orgmem.errors import InvalidRecordError, Problem
from orgmem.records.document import TOO_DEEP, Document, Place
from orgmem.records.kinds import MAX_DEPTH, MAX_RECORD_BYTES, fold
from orgmem.records.scalars import Cut, Unquoted
from orgmem.store.yaml.slips import readings

_CONFLICT_MARKER = re.compile(r"^(?:<{7}|>{7})(?: .*)?\r?$", re.MULTILINE)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
# A comment has a space after its #, or is set off by several before it.
_REST, _NUMBER_FIRST = re.compile(r" #[^\s#][^\r\n]*"), re.compile(r" #\d[^\r\n]*")
_MAX_ALIASED_VALUES = 50_000


def read_documents(text: str, path: str = "") -> list[Document]:
    """Return every non-empty document in the text. Raises InvalidRecordError."""
    check_no_conflict(text, path)
    return _parse(mend_slips(text), path)


def mend_slips(text: str) -> str:
    """Return the YAML that was meant.

    If that depends on how wide a tab is, the text stays, for the parser to refuse.
    """
    candidates = readings(text)
    if len(candidates) == 1:
        return candidates[0]
    meanings: dict[str, str] = {}
    for candidate in candidates:
        with suppress(InvalidRecordError):
            meanings.setdefault(repr([document.data for document in _parse(candidate, "")]), candidate)
    return meanings.popitem()[1] if len(meanings) == 1 else text


def _parse(text: str, path: str) -> list[Document]:
    try:
        return list(_Builder(_quick_events(text), text, path).documents())
    except (YAMLError, ImportError, UnicodeError):
        # The C parser knows only YAML 1.1 and may be absent; the Python one has the last word.
        pass
    try:
        return list(_Builder(YAML(typ="safe", pure=True).parse(text), text, path).documents())
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        if isinstance(error, InvalidRecordError):
            raise
        raise InvalidRecordError([_syntax_problem(error, text, path)]) from None


def read_document(text: str, path: str = "") -> Document:
    """Return the one document in the text; its data is None if the text is empty."""
    documents = read_documents(text, path)
    if len(documents) > 1:
        raise InvalidRecordError([documents[1].problem("a second document starts here; give it a file of its own")])
    return documents[0] if documents else Document(None, path, {(): 1})


def check_no_conflict(text: str, path: str) -> None:
    marker = _CONFLICT_MARKER.search(text)
    if marker:
        line = text.count("\n", 0, marker.start()) + 1
        raise InvalidRecordError([Problem("has a merge conflict marker; resolve the conflict", path, line)])


def _quick_events(text: str) -> Iterator[Any]:
    from ruamel.yaml.cyaml import CParser  # type: ignore[attr-defined]

    return iter(CParser(text).get_event, None)


def _syntax_problem(error: Exception, text: str, path: str) -> Problem:
    mark = getattr(error, "problem_mark", None)
    if "end of stream" in str(error) or "could not find expected" in str(error):
        mark = getattr(error, "context_mark", None) or mark
    line = mark.line + 1 if mark else text.count("\n", 0, getattr(error, "position", 0)) + 1
    cause = str(getattr(error, "problem", None) or error).partition("\n")[0]
    if "'\\t'" in cause or re.match(r" *\t", "".join(text.split("\n")[line - 1 : line])):
        cause = "a tab is used to indent; use spaces"
    elif "mapping values are not allowed" in cause:
        cause += "; check the indentation, and put text that holds ': ' in quotes"
    return Problem(f"invalid YAML: {cause}", path, line)


class _Builder:
    def __init__(self, stream: Iterator[Any], text: str, path: str) -> None:
        self._events, self._text, self._path = stream, text, path

    def documents(self) -> Iterator[Document]:
        for event in self._events:
            if isinstance(event, events.DocumentStartEvent):
                self._lines: dict[Place, int] = {}
                self._anchors: dict[str, object] = {}
                self._aliased_values = self._aliased_characters = 0
                data = self._value(next(self._events), (), ())
                if data is not None:
                    yield Document(data, self._path, self._lines)

    def _value(self, event: Any, place: Place, spelt: Place) -> object:
        self._lines.setdefault(place, event.start_mark.line + 1)
        if isinstance(event, events.AliasEvent):
            return self._alias(event, spelt)
        value: object
        if isinstance(event, events.ScalarEvent):
            plain = not event.style and event.implicit[0]
            value = self._plain(event) if plain else event.value
        elif len(place) >= MAX_DEPTH:
            self._fail(TOO_DEEP, event, spelt[:2])
        elif isinstance(event, events.SequenceStartEvent):
            value = [self._value(item, (*place, n), (*spelt, n)) for n, item in enumerate(self._children())]
        else:
            value = self._mapping(place, spelt)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _plain(self, event: Any) -> Unquoted | None:
        rest = (_REST if event.value else _NUMBER_FIRST).match(self._text, event.end_mark.index)
        if not rest:
            return None if event.value in _NULLS else Unquoted(event.value)
        cut = Cut(event.value)
        cut.rest, cut.span = rest[0], (event.start_mark.index + (not event.value), rest.end())
        return cut

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), events.CollectionEndEvent):
            yield event

    def _mapping(self, place: Place, spelt: Place) -> dict[str, object]:
        mapping: dict[str, object] = {}
        for event in self._children():
            if not isinstance(event, events.ScalarEvent):
                self._fail("a key must be plain text; put text that starts with { or [ in quotes", event, spelt)
            key, inner = event.value, (*place, fold(event.value))
            if key in mapping:
                self._fail(f"duplicate key, first set on line {self._lines[inner]}", event, (*spelt, key))
            self._lines.setdefault(inner, event.start_mark.line + 1)
            mapping[key] = self._value(next(self._events), inner, (*spelt, key))
        merged = mapping.get("<<")
        bases = merged if isinstance(merged, list) else [merged]
        if all(isinstance(base, dict) for base in bases):
            del mapping["<<"]
            for base in bases:
                mapping = base | mapping  # type: ignore[operator]
        return mapping

    def _alias(self, event: Any, spelt: Place) -> object:
        if event.anchor not in self._anchors:
            self._fail(f"*{event.anchor} names no anchor; put text that starts with * in quotes", event, spelt)
        pending = [(self._anchors[event.anchor], len(spelt))]
        while pending:
            value, depth = pending.pop()
            self._aliased_values += 1
            self._aliased_characters += len(value) if isinstance(value, str) else 0
            if self._aliased_values > _MAX_ALIASED_VALUES or self._aliased_characters > MAX_RECORD_BYTES:
                self._fail("aliases expand past the size limit", event, spelt)
            if depth > MAX_DEPTH:
                self._fail(TOO_DEEP, event, spelt[:2])
            if isinstance(value, dict | list):
                pending.extend((item, depth + 1) for item in (value.values() if isinstance(value, dict) else value))
        return self._anchors[event.anchor]

    def _fail(self, message: str, event: Any, spelt: Place) -> NoReturn:
        raise InvalidRecordError([Problem(message, self._path, event.start_mark.line + 1, ".".join(map(str, spelt)))])
