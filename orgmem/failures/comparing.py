"""How much the failures of two different tests have in common, in words that a report can give."""

from __future__ import annotations

import re

from orgmem.failures.symptoms import (
    is_assertion,
    is_bland,
    place_of,
    root_cause_of,
    same_error,
    same_test,
    shape_of,
    telling_words,
)
from orgmem.records.symptoms import Symptom, suite_of, words_of

_NEARLY_ALL, _MOST = 0.8, 0.6
_RICH_MESSAGE = 3  # telling words
_ALIKE = 0.87  # of a weight that is at most 1.9
_CASE_NUMBER = re.compile(r"(?<=\D)\d[a-z]?$|(?<=\d)[a-z]$|_\d$")
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\x00-\x7f]")


def same_cause_elsewhere(new: Symptom, old: Symptom) -> str:
    """Return why two tests fail for one reason, if that is as good as sure."""
    if new.origin != old.origin or new.error_type != old.error_type or not (new.test and old.test):
        return ""
    if root_cause_of(new) != root_cause_of(old):
        return ""
    if new.origin.endswith(":"):
        return f"the same error is raised in {new.origin[:-1]}" if place_of(new) == place_of(old) else ""
    if new.origin:
        alike = same_error(new, old) or _shared_words(new, old) >= _NEARLY_ALL
        return f"the same {new.error_type or 'error'} is raised in {new.origin}" if alike else ""
    if new.message and shape_of(new) == shape_of(old) and _stem(new.test) == _stem(old.test) and not is_bland(new):
        return "another case of the same test fails with the same error"
    if not same_error(new, old):
        return ""
    if new.site and new.site == old.site:
        return f"the same error at {new.site}, in a test of another name"
    if new.message and _stem(new.test) == _stem(old.test) and suite_of(new.test) == suite_of(old.test):
        return "another case of the same test fails with the same error"
    if len(telling_words(new)) >= _RICH_MESSAGE and _shared_names(new.test, old.test) >= _MOST:
        return "a test of nearly the same name fails with the same error"
    return ""


def is_kin(one: Symptom, other: Symptom) -> bool:
    return one.error_type == other.error_type and _shared_words(one, other) >= _MOST


def resemblance(new: Symptom, old: Symptom) -> tuple[float, str]:
    """Return a weight, which is 0 unless it is worth a look, and why."""
    if new.is_unread and same_test(new.test, old.test) and same_error(new, old):
        return 5, f"the same {'test' if new.test else 'command'} fails, but the output does not show its error"
    if new.test and same_test(new.test, old.test):
        if same_error(new, old):
            return 5, "the same test fails with the same error, which another bug could also give"
        return 2, "the same test fails with another error"
    names = _shared_names(new.test, old.test)
    if new.origin and new.origin == old.origin:
        return 2 + names, f"another error is raised in {new.origin.rstrip(':')}"
    comparable = new.error_type == old.error_type or (is_assertion(new) and is_assertion(old))
    words = 0 if not comparable else _shared_words(new, old) * (0.5 if is_bland(new) else 1)
    if not (new.test or old.test):
        return (words, "the error is nearly the same") if words >= _MOST else (0, "")
    same_suite = 0.3 if suite_of(new.test) == suite_of(old.test) else 0.0
    weight = names + 0.6 * words + same_suite
    return (weight, "an alike test fails with an alike error") if weight >= _ALIKE else (0, "")


def _stem(test: str) -> str:
    """Return a test's own name without its parameters or its number. A title of several words stays whole."""
    name = test.partition("[")[0]
    return name if " " in name else _CASE_NUMBER.sub("", "".join(words_of(name)[-1:]))


def _shared_names(one: str, other: str) -> float:
    """Return how alike two tests' names are, from 0 to 1. What both ids start with counts for little, so it is left
    out.
    """
    first, second = (
        set(map(str.lower, _NAME_PART.findall(test.removeprefix(suite_of(test))))) - {"test"} for test in (one, other)
    )
    return _shared(first, second) * (1 if suite_of(one) == suite_of(other) else 0.7)


def _shared_words(one: Symptom, other: Symptom) -> float:
    return (
        _shared(*(set(re.findall(r"\w+", shape_of(side))) for side in (one, other)))
        if one.message or other.message
        else 1
    )


def _shared(first: set[str], second: set[str]) -> float:
    return len(first & second) / max(1, len(first | second))
