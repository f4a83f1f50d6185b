"""The patches of the `apply_patch` tool, which Codex and Copilot share."""

from __future__ import annotations

import re

from orgmem.agents.events import Edit, FileTouched, Patched

_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)$", re.MULTILINE)
_MOVE = re.compile(r"^\*\*\* Move to: (.+)$", re.MULTILINE)
_HUNK = re.compile(r"^@@.*$", re.MULTILINE)


def read_patch(patch: str) -> Patched:
    pieces, files = _FILE.split(patch.replace("\r\n", "\n")), []
    for verb, name, body in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        sides = ((_side(hunk, "-"), _side(hunk, "+")) for hunk in _HUNK.split(body))
        edits = tuple(Edit(old, new, "file" if verb == "Add" else "part") for old, new in sides if old != new)
        moved = _MOVE.search(body)
        files.append(FileTouched((moved[1] if moved else name).strip(), edits))
    return Patched(tuple(files))


def _side(hunk: str, sign: str) -> str:
    return "\n".join(line[1:] for line in hunk.strip("\n").split("\n") if line[:1] in (sign, " ", ""))
