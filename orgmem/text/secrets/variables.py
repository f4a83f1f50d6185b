"""The environment variables whose values are secrets."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache

# A POSIX path, a Windows path, a URL or an AWS resource name.
PATH = r"(?:~|\.{1,2})?/[a-z._][a-z\d._-]*(?:/.*)?|[A-Za-z]:\\.*|[a-z][a-z\d+]*://.*|arn:.*"
_SECRET_WORDS = (
    "TOKEN",
    "SECRET",
    "SECRETS",
    "PASSWORD",
    "PASSWD",
    "PASSPHRASE",
    "CREDENTIAL",
    "CREDENTIALS",
    "APIKEY",
)
_SECRET_ENDINGS = ("KEY", "PASS", "PWD", "PAT", "AUTH", "COOKIE", "DSN", "WEBHOOK", "JWT")
_ABOUT_A_SECRET = ("FILE", "PATH", "DIR", "URL", "URI", "ENDPOINT", "NAME", "USER", "USERNAME", "TYPE", "SOURCE", "ID")
_OPEN_KEYS = ("PUBLIC", "CACHE", "PROJECT", "GPG", "SORT", "PARTITION", "PRIMARY", "ISSUE")
_SHORTEST_VALUE = 8
_SHORTEST_WORD = 12


def secret_variables(environment: Mapping[str, str]) -> dict[str, str]:
    """Return the names of the secret variables by their values.

    A short or ordinary value is left out, because it would be blanked in every sentence.
    """
    names = {}
    for name in filter(_names_a_secret, environment):
        value = environment[name].strip()
        if len(value) >= _SHORTEST_VALUE and not _is_ordinary(value):
            names[value] = name
    return names


@lru_cache(maxsize=1024)
def _names_a_secret(name: str) -> bool:
    words = name.upper().replace("-", "_").split("_")
    *others, last = words
    if words[-2:] == ["WEBHOOK", "URL"]:
        return True
    if last in _ABOUT_A_SECRET:
        return False
    if last == "KEY" and any(word in _OPEN_KEYS for word in others):
        return False
    if others and last in _SECRET_ENDINGS:
        return True
    return any(word.endswith(_SECRET_WORDS) for word in words)


def _is_ordinary(value: str) -> bool:
    """Tell whether `value` is a short word or number, a path, or the mark that replaces secrets."""
    if len(value) < _SHORTEST_WORD and (value.isalpha() or value.isdigit()):
        return True
    if value.strip("[]") == "REDACTED":
        return True
    return not value.startswith("http") and bool(re.fullmatch(PATH, value))
