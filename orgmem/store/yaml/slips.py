"""Slips in typed YAML that have only one meaning: tabs, odd spaces, full-width colons, a Markdown fence.

Lines keep their numbers, and values are never altered: `注意：先备份` in a list or a paragraph stays text.
"""

from __future__ import annotations

import re

from orgmem.records.kinds import find_kind, fold

_ODD_SPACES = "\t\u00a0\u2002\u2003\u2009\u202f\u3000"
_SPACE = f"[ {_ODD_SPACES}]"
_AS_SPACES = str.maketrans(dict.fromkeys(_ODD_SPACES, " ") | {"\u3000": "  "})
_SUSPECT = re.compile(rf"[{_ODD_SPACES}：]|\n[ -]*+[\w-]++:[^\s/]|```|~~~")
_FENCED = re.compile(r"(\s*)(`{3,}|~{3,})[ \w]*(\r?\n.*\n)\2(\s*)", re.DOTALL)
_LEAD = re.compile(rf"({_SPACE}*)((?:-(?: +|{_SPACE}+|(?=\r?$)))*)")
_KEY = re.compile(rf"(\w[\w -]{{0,60}}?){_SPACE}*(：|:(?!//))({_SPACE}*)")
_NO_VALUE = re.compile(r"(?:[&!]\S*+\s*+)*+(?:#.*+)?\s*")
_STILL_QUOTED = {'"': re.compile(r'(?:[^"\\]|\\.?)*+'), "'": re.compile(r"(?:[^']|'')*+")}
# Where bare text is allowed too, only one of these keys shows that a mapping is meant.
_OPENING_KEYS = {
    "context": ("task", "agents", "requirements", "environment"),
    "event": ("description", "trigger", "outcome", "duration"),
    "trigger": ("condition", "type", "priority"),
    "rollback": ("condition", "action"),
    "source": ("by", "url", "path"),
    "guard": ("pattern", "paths"),
    "steps": ("step", "action"),
    "evidence": ("episode", "relevance", "support"),
    "procedures": ("name", "trigger"),
}
_ALWAYS_MAPPINGS = ("", "learning", "signal", "memory", "triggers")


def readings(text: str) -> list[str]:
    """Return the text with its slips mended: once, or once for each width of a tab if tabs and spaces
    both indent it.
    """
    if not _SUSPECT.search("\n" + text):
        return [text]
    fenced = _FENCED.fullmatch(text)
    if fenced:
        text = fenced[1] + fenced[3] + fenced[4]
    narrow = _Mender(tab=2)
    mended = narrow.mend(text)
    is_mixed = {" ", "\t"} <= narrow.indented_with
    return [mended, *(_Mender(tab).mend(text) for tab in (4, 8) if is_mixed)]


class _Mender:
    def __init__(self, tab: int) -> None:
        self._spaces = _AS_SPACES | {ord("\t"): " " * tab}
        self.indented_with: set[str] = set()
        self._keys: list[tuple[int, str]] = []  # the column and name of each key around this line
        self._owner: int | None = None  # lines indented past this column carry on a value
        self._margin: int | None = None  # where that value's first own line began
        self._quote = ""

    def mend(self, text: str) -> str:
        return "\n".join(map(self._line, text.split("\n")))

    def _line(self, line: str) -> str:
        lead = _LEAD.match(line)
        assert lead
        indent, rest = lead[1].translate(self._spaces), line[lead.end() :]
        if self._quote:
            self._follow_quote(self._quote + line)
            return line
        if not line.strip():
            return line if self._owner is not None and line.startswith(" ") else line.lstrip(_ODD_SPACES)
        if self._owner is not None and len(indent) > self._owner and not line.startswith("---"):
            return self._inside_value(line, lead[1], self._owner)
        self._owner = self._margin = None
        if line.startswith(("---", "...", "%")) or (rest.startswith("#") and not lead[2]):
            return indent + line[len(lead[1]) :]
        self.indented_with.update(lead[1][:1])
        dashes = lead[2].translate(_AS_SPACES)
        entry = self._entry(rest, len(indent), len(dashes))
        is_text = self._owner is not None and self._owner < len(indent) and not dashes
        return self._inside_value(line, lead[1], self._owner or 0) if is_text else indent + dashes + entry

    def _entry(self, text: str, indent: int, dashes: int) -> str:
        column = indent + dashes
        has_sibling = not dashes and any(index == column for index, _ in self._keys)
        self._keys = [(index, name) for index, name in self._keys if index < indent + bool(dashes)]
        key = _KEY.match(text)
        value = text[key.end() :] if key else text
        if key and key[2] == ":" and not value.strip():
            gap = key[3].translate(_AS_SPACES)
        elif key and key[2] == ":" and key[3].startswith(" "):
            gap, value = "", text[key.start(3) :]  # sound as it is, and a paragraph may open with wide spaces
        elif key and (has_sibling or self._opens_a_mapping(fold(key[1]))):
            gap = " " if value.strip() else ""
        else:
            self._start_value(text, indent if dashes else self._keys[-1][0] if self._keys else -1)
            return text
        self._keys.append((column, fold(key[1])))
        self._start_value(value.lstrip(" \t"), column)
        return f"{text[: key.start(2)]}:{gap}{value}"

    def _opens_a_mapping(self, key: str) -> bool:
        parent = self._keys[-1][1] if self._keys else ""
        if parent in _OPENING_KEYS:
            return key in _OPENING_KEYS[parent]
        return key.isascii() and (parent in _ALWAYS_MAPPINGS or find_kind(parent) is not None)

    def _start_value(self, value: str, owner: int) -> None:
        if not _NO_VALUE.fullmatch(value):
            self._owner = owner
            self._follow_quote(value)

    def _follow_quote(self, text: str) -> None:
        still_open = text[0] in _STILL_QUOTED and _STILL_QUOTED[text[0]].fullmatch(text, 1)
        self._quote = text[0] if still_open else ""

    def _inside_value(self, line: str, indent: str, owner: int) -> str:
        """Mend a line inside a value.

        Only the margin is mended; a tab beyond it belongs to the text, as in a Makefile.
        """
        if not indent[: owner + 1].strip(" "):
            return line
        self._margin = self._margin or len(indent.translate(self._spaces))
        margin = ""
        for length, space in enumerate(indent, 1):
            margin += space.translate(self._spaces)
            if len(margin) >= self._margin:
                return margin + line[length:]
        return margin + line[len(indent) :]
