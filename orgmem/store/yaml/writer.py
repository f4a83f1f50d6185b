"""Records to YAML text. An update changes the lines of the fields it changes, and no others."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.emitter import RoundTripEmitter
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.resolver import VersionedResolver

from orgmem.errors import InvalidRecordError, Problem
from orgmem.records.document import TOO_BIG, Document
from orgmem.records.kinds import MAX_RECORD_BYTES, Flat, fold, kind_of
from orgmem.records.shapes import parse_record, to_nested, without_blanks, without_step_numbers, wrapper_of
from orgmem.store.yaml.line_merge import carry_over
from orgmem.store.yaml.moves import with_items_moved
from orgmem.store.yaml.plain import NotPlainError, read_plain
from orgmem.store.yaml.plain_writer import write_plain
from orgmem.store.yaml.reader import read_document
from orgmem.store.yaml.tree import expand_aliases, patch_mapping, to_node

_HEADER = re.compile(r"(?:(?:[ \t]*#.*|%.*|[ \t]*)\n)*---[ \t]*(?:#.*)?\n")
_FOOTER = re.compile(r"^(?:\.\.\.|---)[ \t]*(?:\n[ \t]*(?:#.*)?)*\Z", re.MULTILINE)


class _TextResolver(VersionedResolver):
    """Leaves every scalar as text, so that `1.10` and dates are written back exactly as they were."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is ScalarNode and value:
            return self.DEFAULT_SCALAR_TAG
        return super().resolve(kind, value, implicit)


class _Emitter(RoundTripEmitter):
    def expect_block_sequence_item(self, first: bool = False) -> None:
        # ruamel leaves this set after `- {a: b}  # comment`, and then joins two lines of the next item.
        if not first:
            self.no_newline = False
        super().expect_block_sequence_item(first)


def render_record(record: Flat, path: str = "") -> str:
    """Yield a new file's text. Raises InvalidRecordError if it is too big."""
    fields = {kind_of(record).name: to_nested(without_blanks(record))}

    def attempts() -> Iterator[str]:
        yield render(fields)
        yield _dump(_editor(), to_node(fields, quote=True))

    return _first_faithful(attempts(), record, path)


def render(data: Mapping[str, Any]) -> str:
    try:
        return write_plain(dict(data))
    except NotPlainError:
        return _dump(_editor(), to_node(data))


def rewrite_record(text: str, old: Flat, new: Flat, path: str) -> str:
    """Return `text`, which reads as `old`, changed to read as `new`; comments, order and unknown keys stay."""
    newline = "\r\n" if "\r\n" in text else "\n"
    text = text.replace("\r\n", "\n")
    match = _HEADER.match(text)
    header = match[0] if match else ""
    match = _FOOTER.search(text, len(header))
    footer = match[0] if match else ""
    body = text[len(header) : len(text) - len(footer)].removesuffix("\n") + "\n"
    before, after = without_blanks(old), without_blanks(new)

    def attempts() -> Iterator[str]:
        if "#" in body:
            tree = _load(_editor(body), body)
            wrapper = wrapper_of(tree)
            fields = tree[wrapper] if wrapper else tree
            moved, reordered = with_items_moved(body, fields, before, after)
            if moved != body:
                with suppress(YAMLError):  # an alias may now come before its anchor
                    yield from _patched(moved, reordered, after)
        yield from _patched(body, before, after)

    return _first_faithful(((header + attempt + footer).replace("\n", newline) for attempt in attempts()), new, path)


def _patched(body: str, before: Flat, after: Flat) -> Iterator[str]:
    """Yield ways to make the change, the least intrusive first."""
    editor = _editor(body)
    tidy = _dump(editor, _load(editor, body))
    for cautious in (False, True):
        tree = _load(editor, body)
        if cautious:
            expand_aliases(tree, set())
        wrapper = wrapper_of(tree)
        fields = tree[wrapper] if wrapper else tree
        patch_mapping(fields, _as_in(fields, before, wrapper), _as_in(fields, after, wrapper), quote=cautious)
        patched = _dump(editor, tree)
        yield from dict.fromkeys([carry_over(body, tidy, patched), patched])


def _as_in(fields: CommentedMap, record: Flat, wrapper: str | None) -> Flat:
    """Return the record shaped as in this file: steps numbered or not, an episode's type and confidence
    where they are.
    """
    if "episodeType" not in record:
        steps = fields.get("steps")
        numbered = not isinstance(steps, list) or any(isinstance(step, Mapping) and "step" in step for step in steps)
        return record if numbered else without_step_numbers(record)
    shaped, keys = dict(record), {fold(key): key for key in fields}
    learning = fields.get(keys.get("learning"))
    in_learning = isinstance(learning, Mapping) and "confidence" in map(fold, learning)
    if in_learning or (wrapper and "confidence" not in keys):
        shaped["learning"] = {**record.get("learning", {}), "confidence": shaped.pop("confidence")}
    if "episodetype" not in keys and fold(fields.get(keys.get("type"))) != "episode":
        shaped["type"] = shaped.pop("episodeType")
    return shaped


def _editor(like: str = "") -> YAML:
    """Return a round-trip editor that indents as the given text does."""
    editor = YAML()
    editor.Resolver, editor.Emitter = _TextResolver, _Emitter
    editor.preserve_quotes = True
    editor.width = 4 * MAX_RECORD_BYTES
    mapping, dash = _indent_below_key(like, r"[^\s#-]") or 2, _indent_below_key(like, "- ")
    dash = mapping if dash is None else dash
    editor.indent(mapping=mapping, sequence=dash + 2, offset=dash)
    return editor


def _indent_below_key(text: str, opening: str) -> int | None:
    for match in re.finditer(rf"^( *)\w+: *(?:#.*)?\n(?: *(?:#.*)?\n)*\1( *)(?={opening})", text, re.MULTILINE):
        if match[2] or opening == "- ":
            return len(match[2])
    return None


def _load(editor: YAML, text: str) -> Any:
    try:
        return editor.load(text)
    except (AttributeError, LookupError, TypeError, ValueError) as error:  # a value that does not fit its tag
        raise YAMLError(error) from error


def _dump(editor: YAML, tree: object) -> str:
    stream = io.StringIO()
    editor.dump(tree, stream)
    return stream.getvalue()


def _read(text: str, path: str) -> Document:
    try:
        return Document(read_plain(text.encode()), path)
    except NotPlainError:
        return read_document(text, path)


def _first_faithful(attempts: Iterator[str], record: Flat, path: str) -> str:
    """Return the first text that reads as the record. No text reaches a file unless it reads back as the record."""
    with suppress(YAMLError):
        for text in attempts:
            if len(text.encode()) > MAX_RECORD_BYTES:
                raise InvalidRecordError([Problem(f"the record is {TOO_BIG}", path)])
            with suppress(InvalidRecordError):
                read = parse_record(_read(text, path), kind=kind_of(record), id=record["id"]).record
                if read == record or without_blanks(read) == without_blanks(record):
                    return text
    Document({"wrapper": to_nested(record)}, path).check_limits()  # a file is one level deeper than its flat record
    raise InvalidRecordError([Problem("this cannot be written without altering other fields; use `orgmem edit`", path)])
