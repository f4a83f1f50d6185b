"""OpenAPI schemas of the library's results, derived from the fields that `plain` serialises."""

import sys
from dataclasses import is_dataclass
from functools import reduce
from inspect import get_annotations
from operator import or_
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, create_model

import orgmem
from orgmem.records.plain import camel_case

_DESCRIBED: dict[type, type["Result"]] = {}


class Result(BaseModel):
    model_config = ConfigDict(alias_generator=camel_case)


def schema_of(result: type, *, base: Any = Result, **changes: Any) -> type[Result]:
    """Return a result's schema.

    `changes` are the fields that the result's `to_dict` adds or alters; None is one that it leaves out.
    """
    # A module may import the types that it names for the type checker alone.
    names = {name: getattr(orgmem, name) for name in dir(orgmem)} | vars(sys.modules[result.__module__])
    declared = {name: kind for owner in reversed(result.__mro__) for name, kind in get_annotations(owner).items()}
    kept = {name: kind for name, kind in declared.items() if name not in changes}
    fields = get_type_hints(type("Kept", (), {"__annotations__": kept}), names)
    _DESCRIBED[result] = schema(result.__name__, base, **fields, **changes)
    return _DESCRIBED[result]


def schema(name: str, base: type[Result] = Result, /, **fields: Any) -> type[Result]:
    """Return a new schema. Each field is given by its type, or as (type, default)."""
    given = {key: kind if isinstance(kind, tuple) else (kind, ...) for key, kind in fields.items() if kind}
    definitions: dict[str, Any] = {key: (_serialised(kind), default) for key, (kind, default) in given.items()}
    return create_model(name, __base__=base, **definitions)


def _serialised(annotation: Any) -> Any:
    """Return the type that a value of this type has in a JSON reply.

    A named tuple or dataclass becomes its schema, also within a list or a union, and `tuple[X, ...]` becomes a list.
    """
    origin, arguments = get_origin(annotation), get_args(annotation)
    is_named_tuple = hasattr(annotation, "_fields")
    if is_named_tuple or is_dataclass(annotation):
        return _DESCRIBED.get(annotation) or schema_of(annotation)
    if origin is list or (origin is tuple and arguments[-1] is Ellipsis):
        item_type = _serialised(arguments[0])
        return list.__class_getitem__(item_type)  # list[item_type], which a type checker refuses for a variable
    if origin in (Union, UnionType):
        return reduce(or_, map(_serialised, arguments))  # A | B | ...
    return annotation
