"""Git's merge driver for records: fields are merged, then a text is found that says so and keeps the comments."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from orgmem.editing.merge.sequences import merge_sequences
from orgmem.errors import InvalidRecordError
from orgmem.git.text_merge import merge_text
from orgmem.store.file_text import decode_file
from orgmem.store.layout import STORE

if TYPE_CHECKING:
    from orgmem.editing.merge.fields import Settle
    from orgmem.records.kinds import Flat

COMMENT = re.compile(r"(?<!\S)#.*\S")


class Merged(NamedTuple):
    """`conflict` says why the content holds markers; it is empty after a clean merge."""

    content: bytes
    conflict: str = ""


def merge_files(base: Path, ours: Path, theirs: Path, path: str, marker_size: int = 7) -> str:
    """Write the merge over `ours`, whole or not at all. Returns why it holds conflict markers, if it does."""
    sides = [file.read_bytes() for file in (base, ours, theirs)]
    try:
        merged = _merge(sides, path.rpartition(f"{STORE}/")[2], marker_size)
    except Exception as error:  # whatever went wrong, both sides must reach the file
        merged = Merged(_with_markers(sides, marker_size), f"the merge failed ({type(error).__name__})")
    draft = ours.with_name(f"{ours.name}.merged")
    try:
        draft.write_bytes(merged.content)
        os.replace(draft, ours)
    finally:
        draft.unlink(missing_ok=True)
    return merged.conflict


def _merge(sides: list[bytes], path: str, marker_size: int) -> Merged:
    from orgmem.editing.merge.fields import UndecidedError, refuse
    from orgmem.store.loading import parse_file

    try:
        texts = [decode_file(side) for side in sides]
        base = parse_file(path, texts[0]).record if sides[0] else None
        ours, theirs = (parse_file(path, text).record for text in texts[1:])
    except InvalidRecordError:
        content, clean = merge_text(sides, marker_size)
        return Merged(content, "" if clean else "one version is not a valid record")
    newline = "\r\n" if "\r\n" in texts[1] else "\n"
    texts = [text.replace("\r\n", "\n") for text in texts]
    try:
        text = merge_texts(texts, [base, ours, theirs], path, refuse)
        if text:
            return Merged(text.replace("\n", newline).encode())
        conflict = "the comments of both sides could not be kept"
    except UndecidedError as error:
        conflict = f"both sides changed {error}"
    except InvalidRecordError:
        conflict = "together, the changes do not make a valid record"
    return Merged(_with_markers([text.replace("\n", newline).encode() for text in texts], marker_size), conflict)


def merge_texts(texts: list[str], records: list[Flat | None], path: str, settle: Settle) -> str | None:
    """Merge base, ours and theirs, which are given as texts and as records.

    None if the comments of both sides cannot be kept.
    """
    from orgmem.editing.merge.fields import merge_records

    base, ours, theirs = records
    assert ours
    assert theirs
    record = merge_records(base, ours, theirs, settle)
    return next(
        (
            candidate
            for candidate in _candidates(texts, records, record, path)
            if _is_faithful(candidate, texts, record, path)
        ),
        None,
    )


def _candidates(texts: list[str], records: list[Flat | None], merged: Flat, path: str) -> Iterator[str]:
    from orgmem.store.yaml.writer import rewrite_record

    content, clean = merge_text([text.encode() for text in texts], 7)
    if clean:
        yield content.decode()
    # Once all three say the same, they differ only in comments and layout.
    base, ours, theirs = (
        rewrite_record(text, record, merged, path) if record else ""
        for text, record in zip(texts, records, strict=True)
    )
    lines = merge_sequences(base.split("\n"), ours.split("\n"), theirs.split("\n"))
    if lines:
        yield "\n".join(lines)
    yield _with_comments_from(theirs, ours, base)
    yield _with_comments_from(ours, theirs, base)


def _with_comments_from(source: str, text: str, base: str) -> str:
    """Return `text` with the comments that `source` added to `base`, and without those that it dropped.

    An added comment belongs to the YAML on its own line, or else to the next line of YAML. It goes to the nearest
    line of `text` that has the same YAML, or to the end if there is none.
    """
    base_comments = set(COMMENT.findall(base))
    known_comments = base_comments | set(COMMENT.findall(text))
    dropped_comments = base_comments - set(COMMENT.findall(source))

    lines = text.split("\n")
    numbers_by_yaml: dict[str, list[int]] = {}
    for number, line in enumerate(lines):
        numbers_by_yaml.setdefault(_yaml_on(line), []).append(number)
    source_lines = source.split("\n")
    source_numbers_with_yaml = [number for number, line in enumerate(source_lines) if _yaml_on(line)]

    comments_above: dict[int, list[str]] = {}
    for source_number, source_line in enumerate(source_lines):
        comment = COMMENT.search(source_line)
        if not comment or comment[0] in known_comments:
            continue
        candidates = []
        next_with_yaml = bisect_left(source_numbers_with_yaml, source_number)
        if next_with_yaml < len(source_numbers_with_yaml):
            commented_line = source_lines[source_numbers_with_yaml[next_with_yaml]]
            candidates = numbers_by_yaml.get(_yaml_on(commented_line), [])
        target = min(candidates, key=lambda number: abs(number - source_number), default=len(lines) - 1)
        follows_yaml = bool(_yaml_on(source_line))
        if candidates and follows_yaml and not COMMENT.search(lines[target]):
            lines[target] += f"  {comment[0]}"
        else:
            indent = len(source_line) - len(source_line.lstrip())
            comments_above.setdefault(target, []).append(" " * indent + comment[0])

    merged: list[str] = []
    for number, line in enumerate(lines):
        merged += comments_above.get(number, ())
        comment = COMMENT.search(line)
        if not comment or comment[0] not in dropped_comments:
            merged.append(line)
        elif _yaml_on(line):
            merged.append(line[: comment.start()].rstrip())
    return "\n".join(merged)


def _yaml_on(line: str) -> str:
    """Return a line without its indent and its comment."""
    return COMMENT.sub("", line).strip()


def _is_faithful(text: str, sides: list[str], record: Flat, path: str) -> bool:
    """Tell whether it reads as the record, and has each comment that a side added or both kept."""
    from orgmem.records.shapes import without_blanks
    from orgmem.store.loading import parse_file

    base, ours, theirs, kept = (set(COMMENT.findall(item)) for item in (*sides, text))
    with suppress(InvalidRecordError):
        same = without_blanks(parse_file(path, text).record) == without_blanks(record)
        return same and ((ours | theirs) - base) | (ours & theirs) <= kept
    return False


def _with_markers(sides: list[bytes], marker_size: int) -> bytes:
    """Return Git's own markers.

    Where lines merge though fields do not, the two sides are compared without their base.
    """
    content, clean = merge_text(sides, marker_size)
    return merge_text([b"", *sides[1:]], marker_size)[0] if clean else content
