"""Between the nested shape of files and the flat shape of the API. Both are read."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from pydantic import ValidationError

from orgmem.errors import InvalidRecordError, Problem, did_you_mean
from orgmem.records.cut_text import cut_warnings
from orgmem.records.document import Document, Place
from orgmem.records.fields import Model, as_list
from orgmem.records.kinds import EPISODE, KINDS, KNOWLEDGE, PROCEDURE, Flat, Kind, find_kind, fold, kind_of
from orgmem.records.models import MODELS, Episode
from orgmem.records.signals import Signal
from orgmem.records.text import title_of
from orgmem.records.view import DERIVED

_M = TypeVar("_M", bound=Model)

_ORDER = (
    *("id", "type", "episodeType", "category", "name", "version", "timestamp", "concept", "definition"),
    *("context", "event", "learning", "trigger", "steps", "rollback", "prerequisites", "applications"),
    *("evidence", "confidence", "statedConfidence", "lastValidated", "lastExecuted", "tags", "related"),
)
_RANK = {key: rank for rank, key in enumerate(_ORDER)} | {"body": 100, "recognisedBy": 101}
_TELLTALE_KEYS = {
    EPISODE: {"episodetype", "event", "learning"},
    KNOWLEDGE: {"concept", "definition", "category"},
    PROCEDURE: {"steps", "rollback", "prerequisites"},
}
NAMING_FIELD = {EPISODE: ("event", "description"), KNOWLEDGE: ("concept",), PROCEDURE: ("name",)}
_DERIVED_BY_KIND = {
    kind: {fold(key) for key in DERIVED if fold(key) in map(fold, MODELS[kind.type].model_fields)} for kind in KINDS
}
_KNOWN_KEYS = {key for model in (*MODELS.values(), Signal) for key in model.keys_by_fold().values()}
_FOLDED_RECORD_KEYS = {key for model in MODELS.values() for key in model.keys_by_fold()}
_MESSAGES = {
    "missing": "is required",
    "model_type": "expected a mapping of fields",
    "bool_parsing": "expected true or false",
    "bool_type": "expected true or false",
    "int_parsing": "expected a whole number",
}
NOT_A_RECORD = "not a record: expected `episode:`, `knowledge:` or `procedure:` at the top, or a `type`"


class Parsed(NamedTuple):
    """A valid record as its file states it, and the document of its fields."""

    record: Flat
    fields: Document
    warnings: list[Problem]
    model: Model

    @property
    def stated(self) -> Flat:
        """Only the fields that the data gave, without defaults."""
        given = self.model.model_dump(mode="json", by_alias=True, exclude_none=True, exclude_unset=True)
        lists = {key: self.record[key] for key, value in given.items() if isinstance(value, list)}
        return given | lists | {"type": self.record["type"]}


def wrapper_of(data: object) -> str | None:
    """Return the `episode`, `knowledge` or `procedure` key of the nested shape."""
    if not isinstance(data, Mapping) or find_kind(_get(data, "type")):
        return None
    return next((key for key, value in data.items() if find_kind(key) and isinstance(value, Mapping)), None)


def kind_in(data: object) -> Kind | None:
    """Return the kind that data says it is, by its wrapper or its `type`."""
    if not isinstance(data, Mapping):
        return None
    return find_kind(wrapper_of(data) or _get(data, "type"))


def parse_record(document: Document, *, kind: Kind | None = None, id: str = "") -> Parsed:
    """Validate a record in either shape. `kind` and `id` apply where the data does not say.

    Raises InvalidRecordError with every problem.
    """
    document.check_limits()
    fields, kind = _unwrap(document, kind or document.kind)
    data = _flatten(fields, kind)
    if id and not _get(data, "id"):
        data = {key: value for key, value in data.items() if fold(key) != "id"} | {"id": id}
    model = validate(MODELS[kind.type], fields._replace(data=data))
    record = {key: value for key, value in model.to_dict().items() if fold(key) not in _DERIVED_BY_KIND[kind]}
    warnings = [*misspelt_keys(model, fields), *_misspelt_outside(document, model), *cut_warnings(fields)]
    if not title_of(record):
        raise InvalidRecordError([fields.problem("is required", NAMING_FIELD[kind]), *warnings])
    return Parsed(dict(sorted(record.items(), key=lambda item: _RANK.get(item[0], 50))), fields, warnings, model)


def parse_signal(document: Document) -> Flat:
    if isinstance(document.data, Mapping) and (key := next((k for k in document.data if fold(k) == "signal"), None)):
        document = document.child(key)
    return validate(Signal, document).to_dict()


def validate(model: type[_M], document: Document) -> _M:
    try:
        return model.model_validate(document.data)
    except ValidationError as error:
        problems = [_problem(detail, document) for detail in error.errors(include_url=False)]
        raise InvalidRecordError(sorted(problems, key=lambda problem: problem.line or 0)) from None


def misspelt_keys(model: Model, document: Document, place: Place = ()) -> Iterator[Problem]:
    """Yield a warning for each misspelt key.

    Unknown keys are kept, but one that is nearly a known key was probably meant to be it.
    """
    for key in model.model_extra or ():
        hint = _hint(key, model)
        if hint:
            yield document.problem(f"unknown key{hint}", (*place, key), "warning")
    for name, value in vars(model).items():
        if not value or isinstance(value, str):
            continue
        for position, item in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if isinstance(item, Model):
                key = model.keys_by_fold()[fold(name)]
                step = (key,) if position is None else (key, position)
                yield from misspelt_keys(item, document, (*place, *step))


def _hint(key: str, model: Model) -> str:
    if isinstance(model, Episode):
        for part in ("event", "learning", "context"):
            inner = getattr(model, part).keys_by_fold().get(fold(key))
            if inner:
                return f" (did you mean '{part}.{inner}'?)"
    return _nearest(fold(key), tuple(model.keys_by_fold().values()))


@lru_cache(maxsize=1024)
def _nearest(key: str, names: tuple[str, ...]) -> str:
    """Return the known key that is nearest to a name.

    Every captured episode has the same few unknown keys in its `source`.
    """
    return did_you_mean(key, [name for name in names if name not in DERIVED])


def _misspelt_outside(document: Document, model: Model) -> Iterator[Problem]:
    """Yield a warning for each field outside the wrapper.

    Nothing reads a key beside the wrapper, so one that looks like a field is lost without a word.
    """
    if isinstance(document.data, Mapping) and (wrapper := wrapper_of(document.data)):
        for key in document.data:
            if key != wrapper and (hint := _hint(str(key), model)):
                yield document.problem(f"unknown key, outside `{wrapper}:`{hint}", (key,), "warning")


def to_nested(record: Flat) -> Flat:
    """Return the fields that go under the wrapper in a file."""
    fields = {}
    for key, value in record.items():
        if key == "episodeType":
            fields["type"] = value
        elif key == "confidence" and kind_of(record) is EPISODE:
            fields["learning"] = {**fields.get("learning", {}), "confidence": value}
        elif key != "type":
            fields[key] = value
    return fields


def without_blanks(record: Flat) -> Flat:
    """Return a record or signal less what need not be written: empty known fields, and flags at their default."""

    def prune(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: kept for key, item in value.items() if (kept := prune(item)) not in ("", [], {})}
        return [prune(item) for item in value] if isinstance(value, list) else value

    pruned = {key: prune(value) if key in _KNOWN_KEYS else value for key, value in record.items()}
    defaults = [("status", "active"), ("pinned", False), ("private", False)]
    return {
        key: value
        for key, value in pruned.items()
        if key not in _KNOWN_KEYS or (value not in ("", [], {}) and (key, value) not in defaults)
    }


def without_step_numbers(record: Flat) -> Flat:
    """Return a record less the numbers of its steps, if they only count from 1."""
    if kind_of(record) is not PROCEDURE or "steps" not in record:
        return record
    if any(step["step"] != position for position, step in enumerate(record["steps"], 1)):
        return record
    return record | {"steps": [{key: step[key] for key in step if key != "step"} for step in record["steps"]]}


def _get(data: Mapping[Any, Any], folded_key: str) -> Any:
    for key in data:
        if fold(key) == folded_key:
            return data[key]
    return None


def _unwrap(document: Document, expected: Kind | None) -> tuple[Document, Kind]:
    data = document.data
    if not isinstance(data, Mapping) or not data:
        raise InvalidRecordError([document.problem(NOT_A_RECORD if data else "is empty")])
    kind = kind_in(data)
    wrapper = wrapper_of(data)
    if wrapper:
        for key in data:
            if key != wrapper and (fold(key) in _FOLDED_RECORD_KEYS or find_kind(key)):
                message = f"stands outside `{wrapper}:`; indent it, or give it a file of its own"
                raise InvalidRecordError([document.problem(message, (key,))])
        document = document.child(wrapper)
    keys = set(map(fold, data))
    kind = kind or next((kind for kind in KINDS if keys & _TELLTALE_KEYS[kind]), None)
    if not kind and expected and keys & MODELS[expected.type].keys_by_fold().keys():
        kind = expected
    if not kind:
        hints = (did_you_mean(str(key), [kind.name for kind in KINDS]) for key in data)
        raise InvalidRecordError([document.problem(NOT_A_RECORD + next(filter(None, hints), ""))])
    return document, kind


def _flatten(fields: Document, kind: Kind) -> dict[Any, Any]:
    assert isinstance(fields.data, Mapping)
    left_out = {"type", *_DERIVED_BY_KIND[kind]}
    data = {key: value for key, value in fields.data.items() if fold(key) not in left_out}
    stated_type = _get(fields.data, "type")
    if stated_type and find_kind(stated_type) is not kind:
        if kind is not EPISODE or _get(data, "episodetype"):
            raise InvalidRecordError([fields.problem(f"should be {kind.type!r}, or left out", ("type",))])
        data["episodeType"] = stated_type
    if kind is not EPISODE:
        pending = _get(fields.data, "pendingevidence")
        # A record that was read and is written back keeps the verdicts its confidence rests on.
        if isinstance(pending, list) and pending:
            key = next((key for key in data if fold(key) == "evidence"), "evidence")
            data[key] = [*as_list(data.get(key)), *pending]
        return data
    for key, learning in list(data.items()):
        if fold(key) == "learning" and isinstance(learning, Mapping):
            data[key] = {name: value for name, value in learning.items() if fold(name) != "confidence"}
            confidence = _get(learning, "confidence")
            if confidence is not None:
                if str(_get(data, "confidence") or confidence) != str(confidence):
                    raise InvalidRecordError([fields.problem("differs from learning.confidence", ("confidence",))])
                data = {name: value for name, value in data.items() if fold(name) != "confidence"}
                data["confidence"] = confidence
    return data


def _problem(detail: Mapping[str, Any], document: Document) -> Problem:
    place: Place = detail["loc"][:1] if detail["loc"][:1] == ("source",) else detail["loc"]
    # Name the key as the file has it.
    nested = {("episodeType",): ("type",), ("confidence",): ("learning", "confidence")}.get(place)  # type: ignore[arg-type]
    if nested and nested in document.lines and (fold(place[0]),) not in document.lines:
        place = nested
    message = _MESSAGES.get(detail["type"], detail["msg"].removeprefix("Value error, "))
    if detail["type"] == "missing" and isinstance(detail["input"], Mapping):
        near = [key for key in detail["input"] if did_you_mean(str(key), [str(place[-1])])]
        message += f" (is {near[0]!r} misspelt?)" if near else ""
    return document.problem(message, place)
