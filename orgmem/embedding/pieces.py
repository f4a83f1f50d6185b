"""A Unigram or byte-level BPE tokenizer that starts in a few milliseconds.

Loading 200,000 pieces takes about a second. But only a piece that occurs in a text can be chosen
for it, so a model made of just those splits it the same way. The pieces wait in SQLite.
"""

from __future__ import annotations

import json
import os
import re
import sqlite3
import weakref
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer, models

# `starts` holds the length of the longest piece that begins with each pair of characters. Without
# it, text with no spaces would need sixteen look-ups for each character. A BPE piece's `score`
# lists the merges that make it, each as its rank and the length of its left part.
_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE pieces (text TEXT PRIMARY KEY, score REAL, id INTEGER) WITHOUT ROWID;
CREATE TABLE starts (text TEXT PRIMARY KEY, longest INTEGER) WITHOUT ROWID;
CREATE TABLE setup (settings BLOB, pipeline BLOB, checksum INTEGER);
"""
_PARAMETERS = 999  # The most that every SQLite build accepts.


class PieceTokenizer:
    """Raises `sqlite3.Error`, on opening or in use, if the file is absent or damaged. Not thread-safe."""

    def __init__(self, path: Path) -> None:
        if not os.path.isfile(path):
            raise sqlite3.OperationalError(f"{path} does not exist")
        self._db = sqlite3.connect(path, check_same_thread=False)
        self.close = weakref.finalize(self, self._db.close)
        try:
            settings, self._tokenizer = self._read_setup()
        except Exception as error:  # tokenizers raises plain Exception.
            self.close()
            raise sqlite3.DatabaseError(f"{path} is damaged") from error
        self._bpe: dict[str, Any] | None = settings.get("bpe")
        self._fixed: list[tuple[str, Any, int]] = [tuple(piece) for piece in settings["fixed"]]
        self._before: list[int] = settings["before"]
        self._after: list[int] = settings["after"]
        self._added: list[str] = settings["added"]

    def ids(self, texts: Sequence[str], max_tokens: int) -> list[list[int]]:
        words = {word for text in texts for word in self._words(text)}
        if self._bpe is not None:  # it drops a character that it lacks, such as NUL, and the neighbours may merge
            known = {piece[0] for piece in self._select("pieces", set().union(*words))}
            words |= {"".join(filter(known.__contains__, word)) for word in words}
        candidates = self._substrings(words).difference(text for text, _, _ in self._fixed)
        pieces = [*self._fixed, *self._select("pieces", candidates)]
        if self._bpe is None:
            self._tokenizer.model = models.Unigram([(text, score) for text, score, _ in pieces], unk_id=0)
        else:
            merges = sorted(
                (rank, text[:index], text[index:]) for text, own, _ in pieces for rank, index in json.loads(own)
            )
            vocabulary = {text: place for place, (text, _, _) in enumerate(pieces)}
            self._tokenizer.model = models.BPE(vocabulary, [merge[1:] for merge in merges], **self._bpe)
        room = max_tokens - len(self._before) - len(self._after)
        return [
            [*self._before, *(pieces[n][2] for n in self._tokenizer.encode(text).ids[:room]), *self._after]
            for text in texts
        ]

    def _read_setup(self) -> tuple[dict[str, Any], Tokenizer]:
        settings, pipeline, checksum = self._db.execute("SELECT * FROM setup").fetchone()
        if zlib.crc32(settings + pipeline) != checksum:
            raise ValueError("wrong checksum")
        return json.loads(settings), Tokenizer.from_buffer(pipeline)

    def _words(self, text: str) -> Iterator[str]:
        """Yield what the model will be asked to split. A literal `<s>` starts a new word."""
        normalizer = self._tokenizer.normalizer
        for part in {text, *self._between_added(text)}:
            normal = part if normalizer is None else normalizer.normalize_str(part)
            # Some added tokens are recognised after normalising as well.
            for span in {normal, *self._between_added(normal)}:
                yield from (word for word, _ in self._tokenizer.pre_tokenizer.pre_tokenize_str(span))

    def _between_added(self, text: str) -> list[str]:
        present = [re.escape(token) for token in self._added if token in text]  # a pattern of all is slow to compile
        return re.split("|".join(present), text) if present else [text]

    def _substrings(self, words: set[str]) -> set[str]:
        pairs = {word[i : i + 2] for word in words for i in range(len(word) - 1)}
        longest = dict(self._select("starts", pairs))
        return {
            word[i : i + length]
            for word in words
            for i in range(len(word))
            for length in range(1, min(longest.get(word[i : i + 2], 1), len(word) - i) + 1)
        }

    def _select(self, table: str, texts: Iterable[str]) -> Iterator[Any]:
        ordered = sorted(texts)
        for first in range(0, len(ordered), _PARAMETERS):
            some = ordered[first : first + _PARAMETERS]
            yield from self._db.execute(f"SELECT * FROM {table} WHERE text IN ({','.join('?' * len(some))})", some)


def write_pieces(tokenizer: Tokenizer, path: Path) -> None:
    """Save `tokenizer` for `PieceTokenizer`, if it is of a kind that can be run that way.

    The file appears whole or not at all, so parallel writers only repeat each other's work.
    """
    if not isinstance(tokenizer.model, models.Unigram | models.BPE):
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not from tokenizer.json: the library parses some scores a last bit off, and that decides ties.
    spec = json.loads(tokenizer.to_str())
    if not _is_supported(spec):
        return
    pieces = _pieces(spec["model"])
    longest = {text[:2]: len(text) for text in sorted(pieces, key=len) if len(text) > 1}
    temporary = path.with_name(f"{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        with closing(sqlite3.connect(temporary)) as db:
            db.executescript(_SCHEMA)
            db.executemany("INSERT INTO pieces VALUES (?, ?, ?)", (pieces[text] for text in sorted(pieces)))
            db.executemany("INSERT INTO starts VALUES (?, ?)", sorted(longest.items()))
            db.execute("INSERT INTO setup VALUES (?, ?, ?)", _setup(tokenizer, spec))
            db.commit()
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def _pieces(model: dict[str, Any]) -> dict[str, tuple[str, Any, int]]:
    if model["type"] == "Unigram":
        return {text: (text, score, n) for n, (text, score) in enumerate(model["vocab"])}
    merges: dict[str, list[str]] = {}
    for rank, (left, right) in enumerate(model["merges"]):
        merges.setdefault(left + right, []).append(f"[{rank},{len(left)}]")
    return {text: (text, f"[{','.join(merges.get(text, ()))}]", n) for text, n in model["vocab"].items()}


def _is_supported(spec: dict[str, Any]) -> bool:
    model = spec["model"]
    if model.get("byte_fallback") or spec["pre_tokenizer"] is None:
        return False
    if model["type"] == "BPE":
        affixes = ("dropout", "unk_token", "continuing_subword_prefix", "end_of_word_suffix")
        return not any(model.get(key) for key in affixes) and all(
            isinstance(merge, list) for merge in model["merges"][:1]
        )
    return model["unk_id"] is not None and all(
        token["id"] < len(model["vocab"]) and not token["single_word"] for token in spec["added_tokens"]
    )


def _setup(tokenizer: Tokenizer, spec: dict[str, Any]) -> tuple[bytes, bytes, int]:
    """Return the tokenizer with only the pieces that every text needs, which then come first in each small model."""
    model, added = spec["model"], spec["added_tokens"]
    settings: dict[str, Any] = {}
    if model["type"] == "BPE":
        fixed = [[token["content"], "[]", token["id"]] for token in added]
        small: dict[str, Any] = {"vocab": {text: place for place, (text, _, _) in enumerate(fixed)}, "merges": []}
        settings["bpe"] = {"ignore_merges": bool(model.get("ignore_merges"))}
    else:
        # An unknown character is scored relative to the worst piece, so that one is always present.
        worst = min(range(len(model["vocab"])), key=lambda n: model["vocab"][n][1])
        needed = dict.fromkeys([model["unk_id"], *(token["id"] for token in added), worst])
        fixed = [[*model["vocab"][n], n] for n in needed]
        small = {"unk_id": 0, "vocab": [piece[:2] for piece in fixed]}
    probe = tokenizer.encode("a")
    content = [place for place, sequence in enumerate(probe.sequence_ids) if sequence is not None]
    settings |= {
        "fixed": fixed,
        "added": sorted((token["content"] for token in added), key=len, reverse=True),
        "before": probe.ids[: content[0]],
        "after": probe.ids[content[-1] + 1 :],
    }
    ids = [piece[2] for piece in fixed]
    pipeline = spec | {
        "model": model | small,
        "added_tokens": [token | {"id": ids.index(token["id"])} for token in added],
        "post_processor": None,
        "truncation": None,
    }
    encoded = json.dumps(settings).encode(), json.dumps(pipeline).encode()
    return *encoded, zlib.crc32(b"".join(encoded))
