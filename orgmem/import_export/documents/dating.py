"""The day that a page is about."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from orgmem.import_export.documents.page import Page
from orgmem.records.dates import format_time, parse_time

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
DAY = re.compile(
    r"(?<!\d)(?:\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{4} ?年 ?\d{1,2} ?月 ?\d{1,2} ?[日号]?|\d{1,2}[-/.]\d{1,2}[-/.]\d{4}"
    rf"|{_MONTH} {_DAY},? \d{{4}}|{_DAY}[ -](?:of )?{_MONTH},?[ -]\d{{4}}|(?:19|20)\d\d[01]\d[0-3]\d)(?!\d)",
    re.IGNORECASE,
)


def first_date(page: Page, texts: Iterable[str]) -> str | None:
    """Return the first date in these texts that can be read. One that cannot is noted, never guessed."""
    faults = []
    for text in texts:
        found = DAY.search(unicodedata.normalize("NFKC", text))
        if found:
            try:
                return format_time(parse_time(found[0]))
            except ValueError as error:
                faults.append(f"imported without a date, since {error}")
    page.notes += faults[:1]
    return None
