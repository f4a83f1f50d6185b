"""The pages of a Confluence space, as its HTML export holds them."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

SUFFIX = ".html"
_MARKS = (b'id="breadcrumb-section"', b'id="main-content"')
_START = 50_000
_DAY = re.compile(r"\b(?:[A-Z][a-z]{2} \d\d?, \d{4}|\d\d? [A-Z][a-z]{2},? \d{4})")


def is_confluence_page(file: Path) -> bool:
    """Tell a page of an export from other HTML, and from the export's list of pages."""
    if file.suffix.lower() == SUFFIX and file.name != "index.html":
        with suppress(OSError), file.open("rb") as stream:
            start = stream.read(_START)
            return all(mark in start for mark in _MARKS)
    return False


def as_markdown(html: str) -> str:
    """Return a page's title, date and content, without the space's navigation."""
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(html, "html.parser")
    heading, byline, content = (page.select_one(place) for place in ("#title-text", ".page-metadata", "#main-content"))
    space, _, title = " ".join(heading.get_text().split()).partition(" : ") if heading else ("", "", "")
    day = _DAY.search(byline.get_text()) if byline else None
    converter = MarkdownConverter(heading_style="atx", bullets="-", escape_underscores=False, table_infer_header=True)
    text = converter.convert_soup(content) if content else ""
    if re.search(r"(?m)^# ", text):
        text = re.sub(r"(?m)^(#{1,5} )", r"#\1", text)  # below the title
    return "\n\n".join([f"# {title or space}", *([f"Updated: {day[0]}"] if day else []), text.strip()])
