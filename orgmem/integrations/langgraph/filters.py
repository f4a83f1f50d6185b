"""LangGraph's conditions on values and on namespaces."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from typing import Any

from langgraph.store.base import MatchCondition

from orgmem.errors import InvalidQueryError

Test = Callable[[Any], bool]

_OPERATORS = {f"${name}": getattr(operator, name) for name in ("eq", "ne", "gt", "lt")} | {
    "$gte": operator.ge,
    "$lte": operator.le,
}


def value_test(wanted: Any) -> Test:
    """Return the test for a filter's value.

    A mapping holds operators or tests of fields; anything else must be equal.
    """
    if not isinstance(wanted, Mapping):
        return _comparison("$eq", wanted)
    tests = [
        _comparison(name, part) if str(name).startswith("$") else _field_test(str(name), value_test(part))
        for name, part in wanted.items()
    ]
    return lambda value: all(test(value) for test in tests)


def namespace_fits(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    size = len(condition.path)
    end = namespace[:size] if condition.match_type == "prefix" else namespace[len(namespace) - size :]
    return size <= len(namespace) and all(
        wanted in ("*", label) for wanted, label in zip(condition.path, end, strict=True)
    )


def _comparison(name: str, operand: Any) -> Test:
    if name not in _OPERATORS:
        raise InvalidQueryError(f"The filter has no operator {name!r}. Use {', '.join(_OPERATORS)}.")
    operand = list(operand) if isinstance(operand, tuple) else operand

    def test(value: Any) -> bool:
        try:
            return bool(_OPERATORS[name](value, operand))
        except TypeError:  # the field is missing, or of another type
            return False

    return test


def _field_test(name: str, test: Test) -> Test:
    return lambda value: test(_field(value, name))


def _field(value: Any, name: str) -> Any:
    """Return a field of that very name, else the one that a dotted path leads to."""
    if not isinstance(value, dict):
        return None
    first, _, rest = name.partition(".")
    return value.get(name) if name in value or not rest else _field(value.get(first), rest)
