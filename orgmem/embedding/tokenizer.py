"""Text to token ids, by the quickest tokenizer that gives the model's own."""

from __future__ import annotations

import os
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from orgmem.embedding.pieces import PieceTokenizer, write_pieces
from orgmem.embedding.recipe import Recipe


class Tokens:
    """Prefers the cached pieces, and writes them whenever it had to do without."""

    def __init__(self, recipe: Recipe, cache_dir: Path, *, bulk: bool = False) -> None:
        self._recipe = recipe
        self._path = cache_dir / "tokenizers" / f"{recipe.key}.v1.sqlite"
        self._lock = threading.Lock()
        self._tokenizer: PieceTokenizer | Tokenizer
        try:
            self._tokenizer = PieceTokenizer(self._path)
        except sqlite3.Error:
            self._tokenizer = self._rebuild()
        if bulk and isinstance(self._tokenizer, PieceTokenizer):
            self._tokenizer.close()
            self._tokenizer = load_tokenizer(recipe)

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        """Return the ids of each text, special tokens included, cut to the model's window."""
        with self._lock:
            if isinstance(self._tokenizer, PieceTokenizer):
                try:
                    return self._tokenizer.ids(texts, self._recipe.max_tokens)
                except sqlite3.Error:
                    self._tokenizer.close()  # Windows cannot replace an open file.
                    self._tokenizer = self._rebuild()
            whole: Tokenizer = self._tokenizer
            # One at a time: a batch would start a thread pool, which warns after a later fork.
            return [whole.encode(text).ids for text in texts]

    def _rebuild(self) -> Tokenizer:
        tokenizer = load_tokenizer(self._recipe)
        # A cache that cannot be written only costs time.
        with suppress(OSError, sqlite3.Error):
            write_pieces(tokenizer, self._path)
        return tokenizer


def load_tokenizer(recipe: Recipe) -> Tokenizer:
    """Return the whole tokenizer, set up as sentence-transformers would have it."""
    source, base = recipe.source, recipe.modules[0].path
    path = source.folder / base / "tokenizer.json"
    if not path.exists() and (older := path.with_name("vocab.txt")).exists():
        path = older
    config = source.read_json(os.path.join(base, "tokenizer_config.json"), optional=True)
    with source.reading(path.name):
        tokenizer = _from_vocabulary(path) if path.suffix == ".txt" else Tokenizer.from_buffer(path.read_bytes())
        normalizer = tokenizer.normalizer
        named_class = config.get("tokenizer_class") or "BertTokenizer"
        if isinstance(normalizer, normalizers.BertNormalizer) and named_class.startswith("Bert"):
            # transformers lets this file overrule tokenizer.json.
            normalizer.lowercase = config.get("do_lower_case", normalizer.lowercase)
            normalizer.strip_accents = config.get("strip_accents", normalizer.strip_accents)
            normalizer.handle_chinese_chars = config.get("tokenize_chinese_chars", normalizer.handle_chinese_chars)
        if recipe.lower_case:
            steps = [normalizers.Lowercase(), *([] if normalizer is None else [normalizer])]
            tokenizer.normalizer = normalizers.Sequence(steps)
        tokenizer.no_padding()
        tokenizer.enable_truncation(recipe.max_tokens)
        return tokenizer


def _from_vocabulary(path: Path) -> Tokenizer:
    """Return BERT's original tokenizer, for models older than tokenizer.json."""
    tokenizer = Tokenizer(models.WordPiece.from_file(str(path), unk_token="[UNK]"))
    tokenizer.add_special_tokens(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"])
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(
        *((token, tokenizer.token_to_id(token)) for token in ("[SEP]", "[CLS]"))
    )
    return tokenizer
