"""The syntax that links a name to its value, in code, configuration, markup and sentences."""

from __future__ import annotations

import re
from typing import NamedTuple

_QUOTE = r"""(?:\\{0,3}["']|&quot;|`)"""
# What may stand between a name and its value. The first kind that fits counts.
_LINK = rf"""(?ix)
(?P<close>(?:{_QUOTE}|\*\*|\]){{0,3}}+)
(?:
    # name: NAME, value: x
    (?P<pair> (?:</\w{{1,10}}>)? [\s,{{]{{1,40}}+ (?:{_QUOTE}|<)? (?:(?:parameter)?value|default|string) {_QUOTE}?
        [ ]?[:=>] | </\w{{1,10}}><(?:value|string)> )
    # NAME = x, perhaps with a type
  | (?P<equals> (?::[ ]?[\w\[\]|&]{{2,30}}[ ])? [ \t]{{0,40}}+ (?:=>|[:?]?=(?!=)|%3D) (?:[ ]?\[(?=["']))? )
    # NAME: x, or NAME for staging: x, perhaps with x on the next line
  | (?P<colon> (?:[ ](?:for|of)[ ][\w@.' -]{{1,40}}?|[ ]\([\w ]{{1,20}}\))? [ \t]{{0,20}}+ (?:是|为|[ ]is)?(?::(?!:)|：)
        (?:\*\*(?!\*))? (?:[ ][>|][-+]?\r?\n | (?P<below>\r?\n(?=[ ])))? )
    # <NAME>x, ("NAME", "x"), NAME("x") and | NAME | x |
  | (?P<tag> > ) | (?P<comma> , ) | (?P<call> \( ) | (?P<cell> [ ]{{0,40}}+\| )
    # NAME is x
  | (?P<verb> (?:[ ](?:for|of)[ ][\w@. -]{{1,40}}?)? [ ](?:is|was|to)(?:[ ]now)?[ ] | [ ]?(?:是|[改置]?为) )
  | (?P<space> [ \t] )
)
[ \t]{{0,40}}+ (?P<quote>(?:[bfnr](?=["']))?{_QUOTE}|\*\*(?=\w))?"""
_KINDS = ("pair", "equals", "colon", "tag", "comma", "call", "cell", "verb", "space")
# Unquoted, a value is printable ASCII up to a quote, a backslash or the next parameter. A range that left out
# only Chinese would take milliseconds to compile.
_BARE = r"""(?:[!#-%(-+\--:=-\[\]-_a-~]|<(?!/|br)|[&;,](?![\s"']|$|quot;|[\w. -]{1,40}[=:]))++"""
# In a shell, it goes on to a space, a closing quote or an escaped line end.
_SHELL_WORD = r"""(?:[!#-&(-\[\]-_a-~]|["'](?=\w)|\\(?![nrt"'\\\s]))++"""


class Link(NamedTuple):
    """All that stands between a name and its value."""

    kind: str  # one of `_KINDS`
    text: str
    quote: str  # what opens the value, and will close it
    is_below: bool  # the value is on the next line
    end: int

    @property
    def is_quoted(self) -> bool:
        """Tell whether the value is a string literal. Markdown's backticks and asterisks may also hold code."""
        return self.quote not in ("", "`", "**")


def read_link(text: str, position: int) -> Link | None:
    """Return the link that starts at `position`, or None if no value can follow there."""
    match = re.compile(_LINK, re.ASCII).match(text, position)
    if not match:
        return None
    kind = next(kind for kind in _KINDS if match[kind])
    quote = (match["quote"] or "").lstrip("bfnrBFNR")
    if kind in ("comma", "call") and not quote:
        return None
    if kind == "comma" and not match["close"]:
        return None
    return Link(kind, match[0], quote, bool(match["below"]), match.end())


def end_of_value(text: str, link: Link, limit: int, *, in_shell: bool) -> int:
    """Return where the value after `link` ends, reading at most `limit` characters."""
    start = link.end
    if link.quote:
        inside = re.compile(rf"(?:(?!{re.escape(link.quote)})\\?.)*+").match(text, start, start + limit)
        return inside.end() if inside else start
    bare = re.compile(_SHELL_WORD if in_shell else _BARE).match(text, start, start + limit)
    return start + len(bare[0].rstrip(".,;:)}]|")) if bare else start
