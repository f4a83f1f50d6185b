"""Which failures of one run share a cause. What cannot be told apart stays together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from orgmem.failures.symptoms import is_assertion, is_bland, is_stock, place_of, root_cause_of, shape_of
from orgmem.records.symptoms import Symptom, suite_of


def grouped(symptoms: Sequence[Symptom]) -> list[list[int]]:
    """Return the indexes of the symptoms in groups, the largest group first.

    Errors belong together if one function raised them, or if they say the same. A failed assertion does not say where
    the fault lies, so it joins an error from its own suite, or else the other assertions of its package.
    """
    groups = sorted(_error_groups(symptoms), key=len)
    largest_by_suite = {_suite_of(symptoms[index]): group for group in groups for index in group}
    other_assertions: dict[str, list[int]] = {}
    for index, symptom in enumerate(symptoms):
        if is_assertion(symptom):
            group = largest_by_suite.get(_suite_of(symptom)) or other_assertions.setdefault(symptom.task, [])
            group.append(index)
    filled = [sorted(group) for group in [*groups, *other_assertions.values()]]
    return sorted(filled, key=lambda group: (-len(group), group))


def _suite_of(symptom: Symptom) -> tuple[str, str]:
    return symptom.task, suite_of(symptom.test)


class _Group(NamedTuple):
    marks: set[str]  # an error with any of these joins the group
    members: list[int]


def _error_groups(symptoms: Sequence[Symptom]) -> list[list[int]]:
    """Group the errors that are no assertions. One that fits two groups joins them into one."""
    groups: list[_Group] = []
    for index, symptom in enumerate(symptoms):
        if is_assertion(symptom):
            continue
        marks = {f"{symptom.task} {place_of(symptom) or symptom.error_type} {root_cause_of(symptom)}"}
        if not (is_bland(symptom) or is_stock(symptom)):
            marks.add(f"{symptom.error_type} {shape_of(symptom)}")
        joined = [group for group in groups if group.marks & marks]
        groups = [group for group in groups if not group.marks & marks]
        members = [member for group in joined for member in group.members]
        groups.append(_Group(marks.union(*(group.marks for group in joined)), [*members, index]))
    return [group.members for group in groups]
