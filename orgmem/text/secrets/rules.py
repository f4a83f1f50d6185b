"""A rule is a pattern for the surroundings of a secret, and a check of the value that stands there.

Every command loads the rules, so a pattern stays text until one of its keywords is seen. It must match in linear time:
a repeat that can fail is bounded, or cannot run past the start of the next match.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from orgmem.text.secrets.spans import Secret
from orgmem.text.secrets.vendors import is_issued

# What a value must be to count. The less certain the place, the more the value has to show.
Check = Literal[
    "literal",  # anything but a placeholder
    "issued",  # anything but a manual's sample
    "word",  # a password, or a word that is not ordinary English
    "password",  # something with a digit or a symbol, or too long for a word
    "encoded",  # base64 or a token
    "token",
    "cookie",  # a list of cookies with a token among them
    "random",
]
# A value is judged by this many characters at its start.
JUDGED_LENGTH = 300


class Rule(NamedTuple):
    kind: str
    keywords: str  # in lower case and parted by spaces; a text without any of them cannot match
    check: Check
    pattern: str  # with a group named `secret`


class Rules:
    """A list of rules that are applied together."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._by_keyword = [(keyword, rule) for rule in rules for keyword in rule.keywords.split()]

    def find(self, text: str, lower: str) -> Iterator[Secret]:
        """Find what the rules match in `text`, of which `lower` is the lower case."""
        for rule in dict.fromkeys([rule for keyword, rule in self._by_keyword if keyword in lower]):
            for match in re.finditer(rule.pattern, text, re.ASCII):
                if passes(rule.check, match["secret"]):
                    yield Secret(*match.span("secret"), rule.kind)


def passes(check: Check, value: str) -> bool:
    """Tell whether `value` is what `check` asks for."""
    from orgmem.text.secrets.values import is_placeholder, is_random, is_secret

    value = value[:JUDGED_LENGTH]
    if check == "issued":
        return is_issued(value)
    if is_placeholder(value):
        return False
    match check:
        case "literal":
            return True
        case "word":
            return is_secret(value, "password", "given", quoted=True)
        case "password":
            return is_secret(value, "password", "stated", quoted=True)
        case "encoded":
            return value.endswith("=") or is_secret(value, "token", "stated")
        case "token":
            return is_secret(value, "token", "stated")
        case "cookie":
            cookies = (cookie.rpartition("=")[2] or cookie for cookie in value.split(";"))
            return is_random(value) or any(is_secret(cookie, "token", "assigned") for cookie in cookies)
        case "random":
            return is_random(value)
