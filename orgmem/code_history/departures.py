"""The functions, classes, constants, flags and files that a commit takes out of the code, and their new names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from orgmem.code_history.index import Departure
from orgmem.code_history.recognition import DEFINITION, kind_of
from orgmem.git.diffs import Section

_CONSTANT = (
    r"(?:(?:export|pub|public|private|static|final|const) )*(?:\w+ )?([A-Z][A-Z0-9]*_[A-Z0-9_]+)(?::[^=\n]*)? *=[^=]"
)
_DEFINES = rf"[ \t]*+(?=[\w<])(?:{DEFINITION}|{_CONSTANT})"
_REMOVED_DEFINITION, _ADDED_DEFINITION = re.compile(rf"\n-{_DEFINES}"), re.compile(rf"\n\+{_DEFINES}")
_FLAG = re.compile(
    r"""(?i)(?:option|argument|flag)\w*\((?:["']-\w["'], *)?["'](--[a-z][\w-]+)|^[-+]\s*["'](--[a-z][\w-]+)["'],$"""
)
_HUNK = re.compile(r"\n@@[^\n]*")
_MAX_BODY = 200_000


def departures_in(commit: str, sections: Sequence[Section]) -> Iterator[Departure]:
    """Yield what a commit's patch removes and does not define again. Whether it lives on elsewhere is not known."""
    for section in sections:
        if section.old_path:
            is_certain = not re.search(r"similarity index [0-6]\d%", section.header)
            yield Departure(section.old_path, commit, section.old_path, section.path, is_certain)
        elif "deleted file mode" in section.header:
            yield Departure(section.path, commit, section.path)
    code = [section for section in sections if kind_of(section.path) != "other"]
    removed = [(section, _names_in(section.body, _REMOVED_DEFINITION, "-")) for section in code]
    if not any(names for _, names in removed):
        return
    added = {name for section in code for name in _names_in(section.body, _ADDED_DEFINITION, "+")}
    new_names = added.difference(*(names for _, names in removed))
    for section, names in removed:
        for name in names - added:
            successor = _renamed_to(name, section.body, new_names) if new_names else ""
            yield Departure(name, commit, section.old_path or section.path, successor, bool(successor))


def _names_in(body: str, definition: re.Pattern[str], sign: str) -> set[str]:
    """Return the names that the lines with this sign define."""
    first_hunk = max(0, body.find("\n@@"))
    if f"\n{sign}" not in body[first_hunk:]:
        return set()
    names = {"".join(groups) for groups in definition.findall(body, 0, _MAX_BODY)}
    if '"--' in body or "'--" in body:
        lines = (line for line in body[:_MAX_BODY].split("\n") if line.startswith(sign) and "--" in line)
        names |= {"".join(groups) for line in lines for groups in _FLAG.findall(line[:300])}
    return names


def _renamed_to(name: str, body: str, new_names: set[str]) -> str:
    """Return the new name if one hunk replaces a definition by a line that differs in nothing else."""
    for hunk in _HUNK.split(body[:_MAX_BODY]):
        if name not in hunk:
            continue
        lines = hunk.split("\n")
        removed = [line for line in lines if line.startswith("-")]
        added = [line for line in lines if line.startswith("+")]
        if len(removed) != len(added):
            continue  # the body has changed too, so it may be another thing in the same place
        for old, new in zip(removed, added, strict=True):
            before, found, after = old[1:].partition(name)
            if found and name in _names_in(f"\n{old}\n", _REMOVED_DEFINITION, "-"):
                candidate = new[1:].removeprefix(before).removesuffix(after)
                if candidate in new_names:
                    return candidate
    return ""
