"""Applying a partial update to a flat record."""

from __future__ import annotations

import copy
import re
from collections.abc import Mapping
from typing import Any, get_args

from orgmem.errors import InvalidQueryError, InvalidRecordError, did_you_mean
from orgmem.records.document import Document, Place
from orgmem.records.fields import Model
from orgmem.records.kinds import EPISODE, Flat, find_kind, fold, kind_of, split_words
from orgmem.records.models import MODELS
from orgmem.records.shapes import parse_record, without_step_numbers, wrapper_of
from orgmem.records.view import DERIVED

_WORD_LISTS = ("tags", "related", "agents", "requirements")


def apply_changes(record: Flat, changes: Mapping[str, Any], where: Document) -> tuple[Flat, bool]:
    """Return the record with `changes` merged in and validated, and whether they set its confidence.

    `where` locates problems in its file.
    Keys may be dotted (`steps.0.action`). Mappings merge, lists are replaced, None removes. A key ending
    in `+` adds to a list and one ending in `-` takes from it.
    """
    if not isinstance(changes, Mapping):
        raise InvalidQueryError(f"updates: must map fields to values, not be {type(changes).__name__}.")
    Document(changes, where.path).check_limits()
    wrapper = wrapper_of(changes)
    if wrapper and len(changes) == 1:
        changes = changes[wrapper]
    changed = copy.deepcopy(without_step_numbers(record))  # so that steps are renumbered as others come and go
    del changed["confidence"]
    for key, value in changes.items():
        steps = _flat_steps(str(key), value, record)
        if steps[0] in DERIVED and "id" in changes:
            continue  # a whole record that was read, changed and handed back
        _set(changed, MODELS[record["type"]], steps, value, where, ())
    pending = changes.get("pendingEvidence")
    if pending:
        changed["pendingEvidence"] = pending  # its confidence rests on them, so they go into the file too
    if kind_of(record) is EPISODE and "confidence" in changed.get("learning", {}):
        changed["confidence"] = changed["learning"].pop("confidence")
    for fixed in ("id", "type"):
        if changed.get(fixed) != record[fixed] and not (fixed == "type" and _same_kind(changed, record)):
            raise InvalidRecordError([where.problem("cannot change; add a new record instead", (fixed,))])
    sets_confidence = "confidence" in changed and "statedConfidence" not in changes
    return parse_record(where._replace(data={"confidence": record["confidence"]} | changed)).record, sets_confidence


def _same_kind(changed: Flat, record: Flat) -> bool:
    return find_kind(changed.get("type")) is kind_of(record)


def _flat_steps(key: str, value: object, record: Flat) -> list[str]:
    """Return a dotted key as steps into the flat shape, though it may be spelt as in the file."""
    steps = re.sub(r"\[(\d+)\]", r".\1", key.strip()).split(".")
    if len(steps) > 1 and find_kind(steps[0]):
        steps = steps[1:]
    if kind_of(record) is EPISODE and list(map(fold, steps)) == ["type"] and not find_kind(value):
        return ["episodeType"]
    return steps


def _set(parent: Any, model: type[Model] | None, steps: list[str], value: Any, where: Document, place: Place) -> None:
    """Change, in place, the field that `steps` lead to from `parent`, by the rules of `apply_changes`.

    `parent` is a mapping or a list at `place` in the record. `model` describes it, or its items.
    """
    step, *later_steps = steps
    is_list_edit = not later_steps and step.endswith(("+", "-"))
    operation = step[-1] if is_list_edit else ""
    key = _key_in(parent, model, step.removesuffix(operation), where, place)
    child_place = (*place, key)
    if isinstance(key, int):
        child_model, present = model, parent[key]
    else:
        child_model, present = _model_of(model, key), parent.get(key)

    if is_list_edit:
        if not isinstance(present, list):
            raise InvalidRecordError([where.problem(f"is not a list, so use = and not {operation}=", child_place)])
        parent[key] = _edit_list(present, operation, value, words=key in _WORD_LISTS)
    elif later_steps:
        if not isinstance(present, dict | list):
            if child_model is None:
                raise InvalidRecordError([where.problem("has no fields inside it", child_place)])
            parent[key] = {}
        _set(parent[key], child_model, later_steps, value, where, child_place)
    elif isinstance(value, Mapping) and isinstance(present, dict):
        for name, inner_value in list(value.items()):
            _set(present, child_model, [str(name)], inner_value, where, child_place)
    elif value is not None:
        parent[key] = value
    elif present is not None:
        del parent[key]


def _key_in(parent: Any, model: type[Model] | None, step: str, where: Document, at: Place) -> str | int:
    if isinstance(parent, list):
        if step.isascii() and step.isdigit() and len(step) < 10 and int(step) < len(parent):
            return int(step)
        message = f"has {len(parent)} items, counted from 0; {step!r} is not one of them"
        raise InvalidRecordError([where.problem(message, at)])
    if model is None:
        return step
    known = {folded: key for folded, key in model.keys_by_fold().items() if key not in DERIVED}
    if at == ("learning",):
        known["confidence"] = "confidence"
    if fold(step) in known or step in parent:
        return known.get(fold(step), step)
    nested = [f"{key}.{name}" for key in known.values() for name in _keys_of(_model_of(model, key))]
    inside = [path for path in nested if did_you_mean(step, [path.partition(".")[2]])]
    hint = did_you_mean(step, known.values()) or (f" (did you mean {inside[0]!r}?)" if inside else "")
    message = f"unknown field{hint}" if hint else f"unknown field; these exist: {', '.join(known.values())}"
    raise InvalidRecordError([where.problem(message, (*at, step))])


def _keys_of(model: type[Model] | None) -> list[str]:
    return list(model.keys_by_fold().values()) if model else []


def _model_of(model: type[Model] | None, key: str) -> type[Model] | None:
    """Return the model of a field, or of its items."""
    fields = model.model_fields.values() if model else ()
    pending = [field.annotation for field in fields if field.alias == key]
    while pending:
        annotation = pending.pop()
        if isinstance(annotation, type) and not get_args(annotation) and issubclass(annotation, Model):
            return annotation
        pending.extend(get_args(annotation))
    return None


def _edit_list(present: list[Any], operation: str, value: Any, *, words: bool) -> list[Any]:
    items = [item for item in (value if isinstance(value, list) else [value]) if item is not None]
    if words:
        items = [word for item in items for word in split_words(str(item))]
    if operation == "+":
        return [*present, *(item for item in items if item not in present)]
    return [item for item in present if item not in items]
