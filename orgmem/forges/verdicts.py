"""A run's verdicts, as files that carry them from the job that tests to the job that comments.

The project's code could have written these files, so they hold plain text, and whoever shows it escapes it.
"""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from orgmem.forges.payloads import Data
from orgmem.text.lines import one_line

_MAX_FILES, _MAX_BYTES, _MAX_ROWS, _MAX_TEXT = 256, 1_000_000, 20, 400


class FailureNote(NamedTuple):
    """What is known of one failure: a heading, and rows of a label and a text."""

    job: str
    heading: str
    rows: Sequence[tuple[str, str]]


def write_verdicts(folder: Path, verdicts: Sequence[FailureNote]) -> None:
    """Write a run's verdicts into a new file.

    A green run leaves a file too, so that its artifact replaces that of a red attempt.
    """
    items = [
        {"job": job, "heading": heading, "rows": [{"label": label, "text": text} for label, text in rows]}
        for job, heading, rows in verdicts
    ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{os.urandom(8).hex()}.json").write_text(json.dumps(items), encoding="utf-8")


def read_verdicts(folder: Path) -> tuple[list[FailureNote], list[str]]:
    """Return the verdicts by job, and the names of the files that were left out.

    A folder that is not there has none.
    """
    files = [] if folder.is_symlink() else sorted(folder.glob("*.json"))
    verdicts: list[FailureNote] = []
    left_out = [file.name for file in files[_MAX_FILES:]]
    for file in files[:_MAX_FILES]:
        try:
            verdicts += _read(file)
        except (OSError, ValueError, RecursionError):
            left_out.append(file.name)
    return sorted(verdicts, key=lambda verdict: verdict.job), left_out


def _read(file: Path) -> list[FailureNote]:
    from orgmem.text.secrets.redaction import redact

    def text(item: Data, key: str) -> str:
        return one_line(redact(item.text(key)), _MAX_TEXT)

    def rows(item: Data) -> list[tuple[str, str]]:
        return [(text(row, "label"), text(row, "text")) for row in (item / "rows").items()[:_MAX_ROWS]]

    if file.is_symlink() or not file.is_file() or file.stat().st_size > _MAX_BYTES:
        raise ValueError(file.name)
    items = Data(json.loads(file.read_bytes())).items()
    return [FailureNote(text(item, "job"), text(item, "heading"), rows(item)) for item in items if item.text("heading")]
