"""A signal in just the form that orgmem writes, checked without pydantic. The result is the model's, key for key."""

from __future__ import annotations

import math
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from typing import Any

from orgmem.records.ids import check_id
from orgmem.records.kinds import Flat, fold
from orgmem.records.scalars import Unquoted
from orgmem.store.yaml.plain import NotPlainError

_KINDS = ("seen", "fixed", "flaky", "supported", "contradicted", "executed")
_OF_A_SOURCE = ("by", "url", "path", "updatedBy")
_FOLDED = frozenset(map(fold, _OF_A_SOURCE))
_MAX_DEPTH = 20


def plain_signal(fields: Any) -> Flat:
    """Return a signal's checked fields.

    Raises NotPlainError for what `records.signals.Signal` would respell, convert or refuse.
    """
    if type(fields) is not dict:
        raise NotPlainError
    try:
        signal: Flat = {key: read(fields[key]) if key in fields else [] for key, read in _readers(tuple(fields))}
    except (ValueError, TypeError):
        raise NotPlainError from None
    kind = signal["kind"]
    if kind in ("supported", "contradicted") and not ("episode" in signal or "run" in signal):
        raise NotPlainError
    if kind not in _KINDS or signal.get("support", "positive") not in ("positive", "negative"):
        raise NotPlainError
    return signal


def plain_source(fields: Any) -> Flat:
    """Return a source's checked fields. Raises NotPlainError."""
    if type(fields) is not dict:
        raise NotPlainError
    known, others = _source_keys(tuple(fields))
    source: Flat = {key: _text(fields[key]) for key in known}
    for key in others:
        value = fields[key]
        source[key] = _typed(value) if type(value) is Unquoted else _data(value)
    return source


@lru_cache(maxsize=256)
def _readers(keys: tuple[str, ...]) -> list[tuple[str, Callable[[Any], Any]]]:
    if not {"record", "kind", "timestamp"} <= set(keys) <= _FIELDS.keys():
        raise NotPlainError
    return [(key, read) for key, read in _FIELDS.items() if key in (*keys, "commits", "subjects", "closes")]


@lru_cache(maxsize=256)
def _source_keys(keys: tuple[str, ...]) -> tuple[list[str], list[str]]:
    others = [key for key in keys if key not in _OF_A_SOURCE]
    if _FOLDED.intersection(map(fold, others)):
        raise NotPlainError
    return [key for key in _OF_A_SOURCE if key in keys], others


def _text(value: Any) -> str:
    if not (isinstance(value, str) and value):
        raise NotPlainError
    return str(value)


def _word(value: Any) -> str:
    text = _text(value)
    if text != text.strip() or "，" in text or "、" in text:
        raise NotPlainError
    return text


@lru_cache(maxsize=16384)
def _id(value: Any) -> str:
    return check_id(_text(value))


def _time(value: Any) -> str:
    text = _text(value)
    if datetime.fromisoformat(text).isoformat() != f"{text[:-1]}+00:00" or text[-1] != "Z" or text[0] != "2":
        raise NotPlainError
    return text


def _share(value: Any) -> float:
    share = float(value)
    if type(value) is bool or not 0 <= share <= 1:
        raise NotPlainError
    return share


def _texts(value: Any) -> list[str]:
    if type(value) is not list:
        raise NotPlainError
    return list(map(_text, value))


def _words(value: Any) -> list[str]:
    return list(dict.fromkeys(map(_word, _texts(value))))


def _flag(value: Any) -> bool:
    flag = _data(value)
    if type(flag) is not bool:
        raise NotPlainError
    return flag


def _mapping(value: Any) -> Any:
    if type(value) is not dict:
        raise NotPlainError
    return _data(value)


_typed = lru_cache(maxsize=4096)(Unquoted.typed)


def _data(value: Any, depth: int = 0) -> Any:
    kind = type(value)
    if kind is Unquoted:
        return _typed(value)
    if kind in (str, int, bool) or (kind is float and math.isfinite(value)):
        return value
    if kind is dict and depth < _MAX_DEPTH:
        return {key: _data(item, depth + 1) for key, item in value.items()}
    if kind is list and depth < _MAX_DEPTH:
        return [_data(item, depth + 1) for item in value]
    raise NotPlainError


_FIELDS: dict[str, Callable[[Any], Any]] = {
    "record": _id,
    "kind": _text,
    "timestamp": _time,
    "episode": _word,
    "run": _word,
    "support": _text,
    "relevance": _share,
    "commits": _words,
    "subjects": _texts,
    "lines": _texts,
    "closes": _words,
    "tests": _texts,
    "paths": _texts,
    "recognisedBy": _mapping,
    "afterLesson": _flag,
    "source": plain_source,
}
