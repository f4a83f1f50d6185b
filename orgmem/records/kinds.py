"""The vocabulary of records. Free of pydantic, so that a query need not import it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, get_args

from orgmem.errors import InvalidQueryError, did_you_mean
from orgmem.records.synonyms import MEANINGS

Flat = dict[str, Any]
"""A record in its flat, camelCase, JSON-ready shape."""

EpisodeType = Literal["failure", "success", "learning", "decision"]
Category = Literal["pattern", "anti-pattern", "best-practice", "constraint"]
Status = Literal["active", "superseded", "archived"]

EPISODE_TYPES: tuple[str, ...] = get_args(EpisodeType)
CATEGORIES: tuple[str, ...] = get_args(Category)
STATUSES: tuple[str, ...] = get_args(Status)

MAX_RECORD_BYTES = 1_000_000
MAX_DEPTH = 50


class Kind(NamedTuple):
    """One of the three kinds of record, under each name it goes by."""

    name: str  # the key that wraps it in YAML, and the word people see
    type: str  # its `type` in the flat shape
    folder: str
    prefix: str


EPISODE = Kind("episode", "episode", "episodes", "ep")
KNOWLEDGE = Kind("knowledge", "semantic", "semantic", "kn")
PROCEDURE = Kind("procedure", "procedural", "procedural", "pr")
KINDS = (EPISODE, KNOWLEDGE, PROCEDURE)

_KIND_BY_WORD = {word: kind for kind in KINDS for word in (kind.name, kind.name + "s", kind.type)}
_SEPARATORS = re.compile(r"[\s_\-\u200b\u2010-\u2015\ufeff]+")
_LIST_SEPARATORS = re.compile(r"[,;，；、\n]")
_folded: dict[str, str] = {}  # the same few keys are folded a hundred times for each record


def fold(word: object) -> str:
    """Return the form in which keys and enum values are compared: `root_cause` is `rootCause`."""
    if type(word) is str and (known := _folded.get(word)):
        return known
    text = str(word) if str(word).isascii() else unicodedata.normalize("NFKC", str(word))
    folded = _SEPARATORS.sub("", text).casefold()
    if type(word) is str and len(word) < 40 and len(_folded) < 2000:
        _folded[word] = folded
    return folded


def fold_value(word: object) -> str:
    """Return a value in its folded form. A value may also end as a sentence does."""
    return fold(word).rstrip(".。")


def find_kind(word: object) -> Kind | None:
    return _KIND_BY_WORD.get(fold(word))


def parse_kind(word: str) -> Kind:
    """Return the kind that a word names. Raises InvalidQueryError."""
    kind = find_kind(word)
    if kind:
        return kind
    hint = did_you_mean(word[:40], [kind.name for kind in KINDS])
    raise InvalidQueryError(f"{word[:40]!r} is not a kind of record: use episode, knowledge or procedure{hint}.")


def kind_of(record: Mapping[str, Any]) -> Kind:
    return _KIND_BY_WORD[record["type"]]


def subtype_of(record: Mapping[str, Any]) -> str:
    """Return the episode type or the category; procedures have neither."""
    key = {"episode": "episodeType", "semantic": "category"}.get(record["type"])
    return str(record[key]) if key else ""


def choose(word: object, choices: Iterable[str]) -> str:
    """Return the choice that `word` spells, in any case and with any separators, or is a synonym of.

    Raises ValueError.
    """
    choices, folded = list(choices), fold_value(word)
    for choice in choices:
        if folded in (fold(choice), fold(choice) + "s"):
            return choice
    meaning = MEANINGS.get(folded) or MEANINGS.get(folded.removesuffix("s"))
    if meaning in choices:
        return str(meaning)
    raise ValueError(f"{str(word)!r} is not one of {', '.join(choices)}{did_you_mean(str(word), choices)}")


def parse_truth(value: object) -> bool:
    """Return what a word such as `yes` means. Raises ValueError."""
    word = MEANINGS.get(fold_value(value), fold_value(value))
    if word not in ("true", "false") or str(value).startswith("-"):
        raise ValueError("expected true or false")
    return word == "true"


def split_words(text: str) -> list[str]:
    """Return tags or ids typed as one string, with Western or Chinese separators."""
    return [word for part in _LIST_SEPARATORS.split(text) if (word := part.strip())]
