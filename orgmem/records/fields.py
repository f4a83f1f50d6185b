"""Field types and the base model. They read values the way people type them."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Mapping
from datetime import date, datetime
from functools import cache
from typing import Annotated, Any, ClassVar, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, PlainSerializer, model_validator
from pydantic.alias_generators import to_camel

from orgmem.records.dates import format_time, parse_time
from orgmem.records.ids import check_id
from orgmem.records.kinds import choose, fold, parse_truth, split_words
from orgmem.records.scalars import Unquoted
from orgmem.text.quoting import quoted_start

_SURROGATE = re.compile("[\ud800-\udfff]")


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | int | float | date):
        return _SURROGATE.sub("\ufffd", str(value))
    shape = "mapping; put text that holds ': ' in quotes" if isinstance(value, Mapping) else "list"
    raise ValueError("expected text, found " + ("nothing" if value is None else f"a {shape}"))


def _prose(value: object) -> str:
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return "\n".join(map(_text, value))
    return _text(value)


def as_list(value: object) -> list[object]:
    """Return a value as a list. A lone value stands for a list of one; empty items are dropped."""
    items = value if isinstance(value, list | tuple | set | frozenset) else [value]
    return [item for item in items if item is not None and item != ""]


def _words(value: object) -> object:
    if isinstance(value, list):  # to YAML, `[a，b]` is a list of one
        value = [word for item in value for word in (split_words(item) if _is_run_on(item) else [item])]
    return as_list(split_words(value) if isinstance(value, str) else value)


def _is_run_on(item: object) -> bool:
    return isinstance(item, Unquoted) and ("，" in item or "、" in item)


def _distinct(words: list[str]) -> list[str]:
    return list(dict.fromkeys(word.strip() for word in words if word.strip()))


def parse_share(value: object) -> float:
    """Return a number from 0 to 1, given as `0.95`, `0,95` or `95%`. Raises ValueError."""
    text = unicodedata.normalize("NFKC", str(value)).strip().replace(",", ".")
    try:
        share = round(float(text[:-1]) / 100, 10) if text.endswith("%") else float(text)
    except ValueError:
        raise ValueError(f"expected a number from 0 to 1, found {quoted_start(str(value), 40)}") from None
    if not 0 <= share <= 1:
        hint = "" if text.endswith("%") else _scale_hint(share)
        raise ValueError(f"must be from 0 to 1, not {text}{hint}")
    return share


def _scale_hint(number: float) -> str:
    """Return a hint for a number that is too large.

    A small number is more often marks out of five or ten than a percentage.
    """
    if 1 < number <= 10:
        marks = [f"{number / top:g} for {number:g} out of {top}" for top in (5, 10) if number <= top]
        return f"; write {', '.join(marks)}, or {number:g}% if you mean that"
    return f"; write {number / 100:g} or {number:g}%" if 10 < number <= 100 else ""


def one_of(literal: Any) -> BeforeValidator:
    return BeforeValidator(lambda value: choose(value, get_args(literal)))


Text = Annotated[str, BeforeValidator(_prose)]
Word = Annotated[str, BeforeValidator(lambda value: _text(value).strip())]
Id = Annotated[Word, AfterValidator(lambda id: id and check_id(id))]
Texts = Annotated[list[Annotated[str, BeforeValidator(_text)]], BeforeValidator(as_list)]
Words = Annotated[list[Word], BeforeValidator(_words), AfterValidator(_distinct)]
Flag = Annotated[bool, BeforeValidator(parse_truth)]
Share = Annotated[float, BeforeValidator(parse_share)]
Time = Annotated[datetime, BeforeValidator(parse_time), PlainSerializer(format_time, when_used="json")]


def _json_ready(value: object) -> object:
    """Return the value of an unknown key. With no schema to say otherwise, YAML's own typing applies."""
    if isinstance(value, Mapping):
        return {_text(key): _json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_json_ready(item) for item in value]
    if isinstance(value, Unquoted):
        return value.typed()
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return _SURROGATE.sub("\ufffd", str(value))


Data = Annotated[Any, BeforeValidator(_json_ready)]


class Model(BaseModel):
    """snake_case in Python, camelCase in files; any spelling of a key is read, and unknown keys are kept."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, extra="allow", defer_build=True)
    bare_field: ClassVar[str] = ""  # the field that a string in this model's place stands for

    @classmethod
    @cache
    def keys_by_fold(cls) -> dict[str, str]:
        """Return the model's camelCase keys, by their folded spelling."""
        return {fold(name): field.alias or name for name, field in cls.model_fields.items()}

    @model_validator(mode="before")
    @classmethod
    def _respell_keys(cls, data: object) -> object:
        if isinstance(data, str) and cls.bare_field:
            data = {cls.bare_field: data}
        if not isinstance(data, Mapping):
            return data
        known, respelt, spellings = cls.keys_by_fold(), {}, dict[str, object]()
        for key, value in data.items():
            name = known.get(fold(key))
            if name is None:
                respelt[_text(key)] = _json_ready(value)
            elif spellings.setdefault(name, key) != key:
                raise ValueError(f"{spellings[name]!r} and {key!r} are the same key; keep one")
            elif value is not None and value != "":
                respelt[name] = value
        return respelt

    def to_dict(self) -> dict[str, Any]:
        """Return the flat, camelCase, JSON-ready shape."""
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)
