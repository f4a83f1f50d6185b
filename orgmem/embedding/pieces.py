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

_Piece = tuple[str, Any, int]  # a row of `pieces`: its text, its score, and its id in the full model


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
        self._fixed: list[_Piece] = [tuple(piece) for piece in settings["fixed"]]
        self._before: list[int] = settings["before"]
        self._after: list[int] = settings["after"]
        self._added: list[str] = settings["added"]

    def ids(self, texts: Sequence[str], max_tokens: int) -> list[list[int]]:
        """Return each text's token ids in the full model, special tokens included, cut to `max_tokens`."""
        pieces = self._pieces_in(texts)
        self._tokenizer.model = self._small_model(pieces)
        # The small model numbers its pieces by their place in the list.
        full_ids = [id for _, _, id in pieces]
        room = max_tokens - len(self._before) - len(self._after)
        sequences = []
        for text in texts:
            places = self._tokenizer.encode(text).ids[:room]
            sequences.append([*self._before, *(full_ids[place] for place in places), *self._after])
        return sequences

    def _pieces_in(self, texts: Sequence[str]) -> list[_Piece]:
        """Return the pieces that every text needs, and then those that occur in these texts."""
        words = {word for text in texts for word in self._words(text)}
        if self._bpe is not None:
            # BPE drops a character that it lacks, such as NUL, and the neighbours may then merge.
            characters = {character for word in words for character in word}
            known = {character for character, _, _ in self._select("pieces", characters)}
            words |= {"".join(filter(known.__contains__, word)) for word in words}
        candidates = self._substrings(words).difference(text for text, _, _ in self._fixed)
        return [*self._fixed, *self._select("pieces", candidates)]

    def _small_model(self, pieces: list[_Piece]) -> models.Model:
        """Return a model that has only these pieces."""
        if self._bpe is None:
            return models.Unigram([(text, score) for text, score, _ in pieces], unk_id=0)
        ranked_merges = sorted(
            (rank, text[:left_length], text[left_length:])
            for text, merges_as_json, _ in pieces
            for rank, left_length in json.loads(merges_as_json)
        )
        vocabulary = {text: place for place, (text, _, _) in enumerate(pieces)}
        return models.BPE(vocabulary, [(left, right) for _, left, right in ranked_merges], **self._bpe)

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


def _pieces(model: dict[str, Any]) -> dict[str, _Piece]:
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
    """Return the row of the `setup` table: the settings of `PieceTokenizer`, its pipeline, and their checksum.

    The pipeline is the tokenizer with only the fixed pieces. Every text needs those, so they come first in each
    small model.
    """
    model, added_tokens = spec["model"], spec["added_tokens"]
    settings: dict[str, Any] = {}
    fixed: list[_Piece]
    small_model: dict[str, Any]
    if model["type"] == "BPE":
        no_merges = "[]"
        fixed = [(token["content"], no_merges, token["id"]) for token in added_tokens]
        small_model = {"vocab": {text: place for place, (text, _, _) in enumerate(fixed)}, "merges": []}
        settings["bpe"] = {"ignore_merges": bool(model.get("ignore_merges"))}
    else:
        texts = [text for text, _ in model["vocab"]]
        scores = [score for _, score in model["vocab"]]
        # An unknown character is scored relative to the worst piece, so that one is always present.
        worst_id = scores.index(min(scores))
        needed_ids = dict.fromkeys([model["unk_id"], *(token["id"] for token in added_tokens), worst_id])
        fixed = [(texts[id], scores[id], id) for id in needed_ids]
        small_model = {"unk_id": 0, "vocab": [(text, score) for text, score, _ in fixed]}

    # Any text shows which special tokens go before and after it. They belong to no sequence.
    probe = tokenizer.encode("a")
    text_places = [place for place, sequence in enumerate(probe.sequence_ids) if sequence is not None]
    settings |= {
        "fixed": fixed,
        "added": sorted((token["content"] for token in added_tokens), key=len, reverse=True),
        "before": probe.ids[: text_places[0]],
        "after": probe.ids[text_places[-1] + 1 :],
    }
    fixed_ids = [id for _, _, id in fixed]
    pipeline = spec | {
        "model": model | small_model,
        "added_tokens": [token | {"id": fixed_ids.index(token["id"])} for token in added_tokens],
        "post_processor": None,
        "truncation": None,
    }
    settings_json = json.dumps(settings).encode()
    pipeline_json = json.dumps(pipeline).encode()
    return settings_json, pipeline_json, zlib.crc32(settings_json + pipeline_json)
