"""Telling which new pages are old ones under another name."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path, PurePosixPath

from orgmem.import_export.departures import missing_files, renames
from orgmem.import_export.documents.drafts import Draft

_WORD = re.compile(r"[a-z0-9]+|\w")
_ALIKE = 0.6
_ALIKE_WITH_ONE_NAME = 0.35


def former_paths(project: Path, earlier: Mapping[str, list[Draft]], texts: Mapping[str, str]) -> dict[str, str]:
    """Return the old path of each renamed page among `texts`: by equal words, by git's account, then by likeness."""
    new = {path: text for path, text in texts.items() if path not in earlier}
    gone = sorted(missing_files(project, earlier)) if new else []
    if not gone:
        return {}
    olds = {path: _word_pairs(_text_of(earlier[path])) for path in gone}
    news = {path: _word_pairs(text) for path, text in new.items()}
    found: dict[str, str] = {}

    def take(old: str, path: str) -> None:
        if old in olds and path in news:
            found[path] = old
            del olds[old], news[path]

    twins: dict[frozenset[tuple[str, str]], list[str]] = {}
    for path, pairs in news.items():
        twins.setdefault(pairs, []).append(path)
    for old, pairs in list(olds.items()):
        if pairs and len(twins.get(pairs, ())) == 1:
            take(old, twins[pairs][0])
    for old, path in renames(project).items() if olds and news else ():
        take(old, path)
    ranked = []
    for old, before in olds.items():
        title = _text_of(earlier[old]).partition("\n")[0]
        for path, after in news.items():
            same_name = PurePosixPath(old).name == PurePosixPath(path).name
            same_title = title.startswith("#") and new[path].startswith(f"{title}\n")
            likeness = 2 * len(before & after) / (len(before) + len(after) or 1)
            if likeness >= (_ALIKE_WITH_ONE_NAME if same_name or same_title else _ALIKE):
                ranked.append((-likeness, not same_name, old, path))
    for *_, old, path in sorted(ranked):
        take(old, path)
    return found


def _text_of(drafts: list[Draft]) -> str:
    return "\n".join(draft.text for draft in [draft for draft in drafts if not draft.removed] or drafts)


def _word_pairs(text: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(_WORD.findall(text.casefold())))
