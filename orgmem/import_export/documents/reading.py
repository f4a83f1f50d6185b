"""From a file to its drafts."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

from orgmem.editing.merge.lists import pair_up
from orgmem.errors import InvalidRecordError, Problem
from orgmem.import_export import confluence
from orgmem.import_export.departures import OUTSIDE
from orgmem.import_export.documents.drafts import Draft
from orgmem.import_export.documents.identity import digest, page_id, rule_id
from orgmem.import_export.documents.page import Page, is_restructured
from orgmem.import_export.documents.recognition import is_marked_private, is_rule_file, reason_to_skip
from orgmem.import_export.documents.rules import rule_words, split_rules
from orgmem.import_export.encodings import Decoder
from orgmem.records.kinds import MAX_RECORD_BYTES
from orgmem.store.files import read_bounded

_CONFLICT = re.compile(r"^<{7} .*\n(?:(?!<{7} ).*\n)*?={7}\n(?:(?!<{7} ).*\n)*?>{7} ", re.MULTILINE)


def refusal(reason: str, line: int | None = None) -> InvalidRecordError:
    return InvalidRecordError([Problem(reason, "", line)])


def read_text(file: Path, shown: str, decoder: Decoder) -> str:
    """Return the text, the same whatever its encoding and line ends. Raises InvalidRecordError."""
    try:
        text = decoder.text(read_bounded(file, "", MAX_RECORD_BYTES), shown)
    except OSError as error:
        raise refusal(f"cannot be read: {error.strerror}") from error
    if "\0" in text:
        raise refusal("is not text")
    if file.suffix.lower() == confluence.SUFFIX:
        text = confluence.as_markdown(text)
    text = re.sub(r"\r\n?", "\n", text).strip()
    fences = offset = 0
    for conflict in _CONFLICT.finditer(text):
        fences, offset = fences + text.count("```", offset, conflict.start()), conflict.start()
        if fences % 2 == 0:  # in a code block it is an example
            raise refusal(
                "has merge conflict markers; resolve them and import it again", text.count("\n", 0, offset) + 1
            )
    return text


def drafts_of(path: str, text: str, kind: str | None, earlier: list[Draft], scrub: Callable[[str], str]) -> list[Draft]:
    """Return every draft of one source as it is now, given those of its last import. Raises InvalidRecordError."""
    text = scrub(text)
    kind = kind or next((draft.forced_kind for draft in earlier if not draft.removed), None)
    id = next((draft.id for draft in earlier if not draft.is_rule), page_id(path))
    whole = Draft(id, path, text, digest(text), kind)
    same = {draft.id: draft for draft in earlier if _says_the_same(draft, whole)}
    if whole.id in same:
        return [same[whole.id], *_removed(earlier, set(same))]
    if is_marked_private(whole.page):
        raise refusal("is marked private, and pages are imported for the whole team; use `orgmem add --private`")
    if kind == "rules" and is_restructured(whole.page.path):
        raise refusal("is reStructuredText, and only Markdown is split into rules; leave out `--as rules`")
    if kind == "rules" or (not kind and is_rule_file(whole.page.path)):
        drafts = _rules(whole, [draft for draft in earlier if draft.is_rule])
        if not drafts and not earlier:
            raise refusal("holds no rules of its own")
    elif reason := reason_to_skip(whole.page):
        raise refusal(reason)
    elif any(_is_namesake(draft, whole) for draft in earlier):
        raise refusal(f"another file from outside the project was imported as {path}; rename one, or copy it in")
    else:
        drafts = [whole]
    return drafts + _removed(earlier, {draft.id for draft in drafts})


def _says_the_same(old: Draft, new: Draft) -> bool:
    keys = ("id", "digest", "forced_kind", "globs", "reader")
    return not old.removed and all(getattr(old, key) == getattr(new, key) for key in keys)


def _is_namesake(old: Draft, new: Draft) -> bool:
    """Tell whether a draft is of another page with the same path.

    Only the end of an outside file's path is kept, so an unrelated page could take another's record.
    """
    if not new.path.startswith(OUTSIDE) or old.page.title == new.page.title:
        return False
    return SequenceMatcher(None, old.text.split()[:2000], new.text.split()[:2000]).ratio() < 0.5


def _removed(earlier: list[Draft], kept: set[str]) -> list[Draft]:
    return [draft if draft.removed else replace(draft, removed=True) for draft in earlier if draft.id not in kept]


def _rules(whole: Draft, earlier: list[Draft]) -> list[Draft]:
    """Return a draft for each rule of a file. A rule keeps its id when it moves or is reworded."""
    path, texts = whole.path, [text.strip() for text in split_rules(whole.page)]
    words = [rule_words(Page(text, path)) for text in texts]
    kept = {index: earlier[old] for old, index in _paired(earlier, texts, words).items()}
    taken, drafts = {draft.id for draft in earlier}, []
    repeats: Counter[str] = Counter()
    for index, text in enumerate(texts):
        while index not in kept and rule_id(path, words[index], repeats[words[index]]) in taken:
            repeats[words[index]] += 1
        id = kept[index].id if index in kept else rule_id(path, words[index], repeats[words[index]])
        draft = Draft(id, path, text, digest(text), whole.forced_kind, globs=tuple(whole.page.scope))
        taken.add(draft.id)
        drafts.append(kept[index] if index in kept and _says_the_same(kept[index], draft) else draft)
    return drafts


def _paired(earlier: list[Draft], texts: list[str], words: list[str]) -> dict[int, int]:
    """Pair the earlier rules with the new ones.

    Untouched rules pair first: the same words may stand under two headings.
    """
    places: dict[str, list[int]] = {}
    for index, text in enumerate(texts):
        places.setdefault(digest(text), []).append(index)
    pairs = {old: places[draft.digest].pop(0) for old, draft in enumerate(earlier) if places.get(draft.digest)}
    olds = [old for old in range(len(earlier)) if old not in pairs]
    news = sorted(index for left in places.values() for index in left)
    reworded = pair_up([rule_words(earlier[old].page) for old in olds], [words[index] for index in news])
    return pairs | {olds[old]: news[index] for old, index in reworded.items()}
