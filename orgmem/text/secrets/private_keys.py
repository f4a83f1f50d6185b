"""Private key blocks, whole or cut off at either end, with any prefix on their lines or with `\\n` for line ends."""

from __future__ import annotations

import re
from collections.abc import Iterator

from orgmem.text.secrets.spans import Secret, Span

# A header or a footer.
_ARMOUR = re.compile(r"-{4,5} ?(?P<edge>BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}")
# A run of base64 characters. An escaped line end is matched first, so that its letter joins no run.
_RUN = re.compile(r"\\[nr]|(?P<base64>[A-Za-z0-9+/=]+)")
_LINE_END = re.compile(r"""[ \t"',]{0,4}(?:[\r\n]|\\[nr]|$)""")
# Room for a log's line prefix, or the headers of an encrypted key.
_MAX_GAP = 120


def private_keys(text: str) -> Iterator[Secret]:
    """Find each header and footer with the base64 next to it. A header with no body is prose about keys, and stays."""
    marks = list(_ARMOUR.finditer(text))
    for before, after in zip([None, *marks], [*marks, None], strict=True):
        header = Span(*before.span()) if before and before["edge"] == "BEGIN" else None
        footer = Span(*after.span()) if after and after["edge"] == "END" else None
        if header or footer:
            between = Span(before.end() if before else 0, after.start() if after else len(text))
            for part in _key_parts(text, between, header, footer):
                yield Secret(part.start, part.end, "private key")


def _key_parts(text: str, between: Span, header: Span | None, footer: Span | None) -> list[Span]:
    """Return the lines of the key that lies between two marks, and its marks."""
    runs = [Span(*run.span()) for run in _RUN.finditer(text, between.start, between.end) if run["base64"]]
    body: set[Span] = set()
    if header:
        body.update(_chain(text, runs, between.start))
    if footer:
        body.update(_chain(text, runs[::-1], between.end))
    if not body:
        return []
    last_line = _last_line(text, runs, max(body), has_footer=footer is not None)
    return [*sorted(body), *last_line, *(mark for mark in (header, footer) if mark)]


def _chain(text: str, runs: list[Span], edge: int) -> list[Span]:
    """Return the encoded runs that follow one another from `edge`, in either direction."""
    body = []
    for run in runs:
        if min(abs(run.start - edge), abs(run.end - edge)) > _MAX_GAP:
            break
        if _is_encoded(text[run.start : run.end]):
            body.append(run)
            edge = run.end if run.start >= edge else run.start
    return body


def _is_encoded(run: str) -> bool:
    """Tell whether `run` is base64, which has far more capitals than a path, a class name or a hash."""
    return len(run) >= 16 and sum(map(str.isupper, run)) >= len(run) / 5


def _last_line(text: str, runs: list[Span], last_encoded: Span, *, has_footer: bool) -> Iterator[Span]:
    """Find the last line of a body, which may be too short to look encoded."""
    for run in runs:
        if run.start < last_encoded.end:
            continue
        if run.start - last_encoded.end > _MAX_GAP:
            return
        follows_at_once = not text[last_encoded.end : run.start].replace("\\n", "").strip()
        ends_line = bool(_LINE_END.match(text, run.end))
        if (follows_at_once and ends_line) or (has_footer and (follows_at_once or ends_line)):
            yield run
