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
        """Return the next line of the text, mended."""
        lead = _LEAD.match(line)
        assert lead
        typed_indent, typed_dashes = lead.groups()
        indent = typed_indent.translate(self._spaces)
        rest = line[lead.end() :]
        if self._quote:
            self._follow_quote(self._quote + line)
            return line
        if not line.strip():
            is_part_of_value = self._owner is not None and line.startswith(" ")
            return line if is_part_of_value else line.lstrip(_ODD_SPACES)
        if self._owner is not None and len(indent) > self._owner and not line.startswith("---"):
            return self._inside_value(line, typed_indent, self._owner)

        # Any value that ran over the lines above has ended.
        self._owner = self._margin = None
        is_comment = rest.startswith("#") and not typed_dashes
        if is_comment or line.startswith(("---", "...", "%")):
            return indent + line[len(typed_indent) :]
        self.indented_with.update(typed_indent[:1])
        dashes = typed_dashes.translate(_AS_SPACES)
        entry = self._entry(rest, len(indent), len(dashes))
        # `_entry` has set the owner anew. One further left means that this line starts the value of a key above.
        if self._owner is not None and self._owner < len(indent) and not dashes:
            return self._inside_value(line, typed_indent, self._owner)
        return indent + dashes + entry

    def _entry(self, text: str, indent: int, dashes_width: int) -> str:
        """Return what follows a line's indent and dashes, with the colon after its key mended.

        It also notes which keys enclose the next line, and whether a value has begun.
        """
        column = indent + dashes_width
        is_list_item = dashes_width > 0
        has_sibling = not is_list_item and any(key_column == column for key_column, _ in self._keys)
        # A list's dashes may stand in the same column as its key.
        last_enclosing_column = indent if is_list_item else indent - 1
        self._keys = [(key_column, name) for key_column, name in self._keys if key_column <= last_enclosing_column]

        key = _KEY.match(text)
        if not key:
            return self._bare_text(text, indent, is_list_item)
        name, colon, spaces = key.groups()
        value = text[key.end() :]
        if colon == ":" and not value.strip():
            gap = spaces.translate(_AS_SPACES)
        elif colon == ":" and spaces.startswith(" "):
            gap, value = "", spaces + value  # sound as it is, and a paragraph may open with wide spaces
        elif has_sibling or self._opens_a_mapping(fold(name)):
            gap = " " if value.strip() else ""
        else:
            return self._bare_text(text, indent, is_list_item)
        self._keys.append((column, fold(name)))
        self._start_value(value.lstrip(" \t"), column)
        before_colon = text[: key.start(2)]
        return f"{before_colon}:{gap}{value}"

    def _bare_text(self, text: str, indent: int, is_list_item: bool) -> str:
        """Return text that has no key as it is, and note that it starts the value of its dash or of the key above."""
        if is_list_item:
            owner = indent
        elif self._keys:
            owner, _ = self._keys[-1]
        else:
            owner = -1
        self._start_value(text, owner)
        return text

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
