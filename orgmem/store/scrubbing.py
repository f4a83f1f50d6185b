"""Secrets in records and in their files: finding them by line, and writing a file without them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from orgmem.errors import InvalidRecordError, Problem
from orgmem.records.document import Document
from orgmem.records.kinds import Flat
from orgmem.records.shapes import parse_record, parse_signal, without_blanks
from orgmem.store import folded
from orgmem.store.files import Store
from orgmem.store.loading import Loaded, load, parse_file
from orgmem.store.yaml.reader import read_document
from orgmem.text.secrets.redaction import EXEMPTION, Redactor, Secret

_COMMENTS = r"(?<!\S)#.*(?:\n[ \t]*#.*)*"


def scrub_record(redactor: Redactor, record: Flat) -> Flat:
    """Return the record with its secrets redacted. One in the id, which is also the file's name, is refused."""
    found = redactor.find(record["id"])
    if found:
        raise InvalidRecordError([Problem(f"holds a secret ({found[0].kind}); choose another id", field="id")])
    clean = redactor.data(record)
    return record if clean == record else parse_record(Document(clean)).record


def scrub_file(redactor: Redactor, path: str, text: str, record: Flat) -> str:
    """Return `text`, which reads as the scrubbed `record`, without secrets in comments or other places that no field
    reads.
    """
    if not secrets_in_file(redactor, path, text):
        return text
    for attempt in (redactor.text(text), re.sub(_COMMENTS, lambda comment: redactor.text(comment[0]), text)):
        with suppress(InvalidRecordError):
            same = without_blanks(parse_file(path, attempt).record) == without_blanks(record)
            if same and not secrets_in_file(redactor, path, attempt):
                return attempt
    from orgmem.store.yaml.writer import render_record

    return render_record(record)


def shown_file(redactor: Redactor, path: str, text: str) -> str:
    """Return a record's file as saving it would leave it. A broken one is redacted as plain text."""
    from orgmem.store.yaml.writer import rewrite_record

    try:
        written = parse_file(path, text).record
        record = scrub_record(redactor, written)
        rewritten = text if record == written else rewrite_record(text, written, record, Store.shown(path))
        return scrub_file(redactor, path, rewritten, record)
    except InvalidRecordError:
        return redactor.text(text)


def scrub_signal_file(redactor: Redactor, path: str, text: str) -> str:
    """Return a sound file of one signal, or of folded ones, without its secrets.

    Its layout is kept where it can be. The same file gives the same text, so two branches that redact it agree.
    """
    from orgmem.store.yaml.writer import render

    written = load(path, text.encode())
    wanted = Loaded(
        signal=written.signal and _scrub_signal(redactor, written.signal),
        folded={name: _scrub_signal(redactor, signal) for name, signal in written.folded.items()},
    )
    for attempt in (text, redactor.text(text)):
        if load(path, attempt.encode()) == wanted and not secrets_in_file(redactor, path, attempt):
            return attempt
    if wanted.signal:
        return render({"signal": without_blanks(wanted.signal)})
    return folded.one_file(wanted.folded).decode()


def _scrub_signal(redactor: Redactor, signal: Flat) -> Flat:
    clean = redactor.data(signal)
    return signal if clean == signal else parse_signal(Document(clean))


def secrets_in_file(redactor: Redactor, path: str, text: str) -> list[Problem]:
    """Return an error for each line with a secret; a private key counts once."""
    # An exemption in a YAML comment does not cover the value beside it, which the next write would redact.
    found = redactor.find(text) or (redactor.find(text, exempt=False) if EXEMPTION in text else [])
    problems = list(_by_line(found, Store.shown(path), text))
    return problems if problems and not _only_in_the_quoting(redactor, text) else []


def _by_line(found: list[Secret], shown: str, text: str) -> Iterator[Problem]:
    line, position, last = 1, 0, (0, "")
    for start, _, kind in found:
        line, position = line + text.count("\n", position, start), start
        if kind != last[1] or line > last[0] + (kind == "private key"):
            yield Problem(f"holds a secret ({kind}); remove it, and revoke it if it was ever pushed", shown, line)
        last = (line, kind)


def _only_in_the_quoting(redactor: Redactor, text: str) -> bool:
    """Tell whether a finding is only due to quoting.

    YAML's quotes and escapes can make harmless text look like an assignment.
    """
    try:
        data = read_document(text, "").data
    except InvalidRecordError:
        return False
    return bool(redactor.data(data) == data) and not redactor.find("\n".join(re.findall(_COMMENTS, text)))
