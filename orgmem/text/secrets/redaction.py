"""Finding secrets in text and data, and taking them out."""

from __future__ import annotations

import os
import re
from bisect import bisect
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import accumulate
from typing import Any

from orgmem.text.secrets.colours import Uncoloured
from orgmem.text.secrets.commands import command_secrets
from orgmem.text.secrets.places import placed_secrets
from orgmem.text.secrets.spans import Secret
from orgmem.text.secrets.variables import secret_variables
from orgmem.text.secrets.vendors import vendor_tokens

__all__ = ["EXEMPTION", "REDACTED", "Redactor", "Secret", "redact"]

REDACTED = "[REDACTED]"
# On a line of a person's text, this says that the line holds no secret.
EXEMPTION = "orgmem:allow"
# Taking one secret out can lay bare another that was joined to it.
_PASSES = 5
_SHORTEST_SECRET = 8  # with its label
# Every label holds one of these.
_LABEL_WORDS = ("pass", "pw", "secret", "token", "key", "auth", "cred", "pat_", "pat=", "pat:", "pat ", 'pat"',
                "密", "口令", "秘钥", "令牌", "凭证")  # fmt: skip
_MOST_REMEMBERED = 1_000
_LONGEST_REMEMBERED = 20_000


def redact(text: str, *, log: bool = False) -> str:
    """Return `text` with `[REDACTED]` for each secret. Its lines stay as many, and a second call changes nothing."""
    return Redactor(log=log).text(text)


class Redactor:
    """Takes secrets out of texts, and collects in `kinds` what it has taken out. It reads the environment once.

    A machine's `log` is judged more strictly than a person's text, and cannot exempt its own lines.
    """

    def __init__(self, *, log: bool = False, environment: Mapping[str, str] = os.environ) -> None:
        self.kinds: dict[str, None] = {}
        self._log = log
        self._variables = secret_variables(environment)
        self._known_clean: set[str] = set()  # keys and tags come again, and a write checks a text twice

    def find(self, text: str, *, exempt: bool = True) -> list[Secret]:
        """Return the secrets of `text` in order. Without `exempt`, lines that are marked as allowed count too."""
        uncoloured = Uncoloured(text) if "[" in text or not text.replace("\n", "").isprintable() else None
        by_value = list(self._by_value(text))
        if uncoloured and uncoloured.had_codes:
            by_value += map(uncoloured.in_original, self._by_value(uncoloured.text))
            by_form = [uncoloured.in_original(secret) for secret in self._by_form(uncoloured.text)]
            by_form += vendor_tokens(uncoloured.blanked())  # a code may be all that parts a token from a word
        else:
            by_form = list(self._by_form(text))
        if by_form and exempt and not self._log and EXEMPTION in text:
            by_form = _not_exempted(text, by_form)
        return _merged(by_form + by_value)

    def text(self, text: str) -> str:
        """Return `text` with `[REDACTED]` for each secret."""
        if text in self._known_clean:
            return text
        for _ in range(_PASSES):
            secrets = self.find(text)
            if not secrets:
                self._remember_clean(text)
                break
            self.kinds.update(dict.fromkeys(secret.kind for secret in secrets))
            text = _replaced(text, secrets)
        return text

    def data(self, value: Any, key: str = "") -> Any:
        """Return a copy of nested data with keys and values redacted. A value is judged with its key as its label."""
        if isinstance(value, str):
            return self._labelled(key, value) if _may_label(key) and "\n" not in value else self.text(value)
        if isinstance(value, Mapping):
            # In `{name: DB_PASSWORD, value: …}`, the label of the value stands beside it.
            pair_name = value.get("name") or value.get("key") or ""
            return {
                self.data(name): self.data(item, str(pair_name if name == "value" else name))
                for name, item in value.items()
            }
        if isinstance(value, list | tuple):
            return [self.data(item, key) for item in value]
        return value

    def _remember_clean(self, text: str) -> None:
        if len(self._known_clean) >= _MOST_REMEMBERED:
            self._known_clean.clear()
        if len(text) <= _LONGEST_REMEMBERED:
            self._known_clean.add(text)

    def _labelled(self, key: str, value: str) -> str:
        """Redact `value` as if `key` were written before it."""
        label = f"{key}: " if " " in value or "=" in value else f"{key}="
        labelled = self.text(label + value)
        return labelled.removeprefix(label) if labelled.startswith(label) else self.text(value)

    def _by_form(self, text: str) -> Iterator[Secret]:
        """Find the secrets that show by their form or their surroundings. The larger finders load only when needed."""
        if len(text) < _SHORTEST_SECRET:
            return
        lower = text.lower()
        if "private key" in lower:
            from orgmem.text.secrets.private_keys import private_keys

            yield from private_keys(text)
        yield from vendor_tokens(text)
        if text.isascii() and text.replace("-", "").replace("_", "").isalnum():
            return  # an id or a tag has no room for both a label and a value
        yield from placed_secrets(text, lower)
        yield from command_secrets(text, lower)
        if any(word in lower for word in _LABEL_WORDS):
            from orgmem.text.secrets.labels import labelled_secrets

            yield from labelled_secrets(text, self._log)

    def _by_value(self, text: str) -> Iterator[Secret]:
        """Find the values of the environment's secret variables."""
        for value, name in self._variables.items():
            start = text.find(value)
            while start >= 0:
                yield Secret(start, start + len(value), f"value of ${name}")
                start = text.find(value, start + len(value))


@lru_cache(maxsize=1024)
def _may_label(key: str) -> bool:
    """Tell whether a mapping's key could name a secret."""
    assignment = f"{key.lower()}="
    return any(word in assignment for word in (*_LABEL_WORDS, "cookie", "sonar.login"))


def _not_exempted(text: str, secrets: list[Secret]) -> list[Secret]:
    """Return the secrets that start on a line without the exemption mark."""
    lines = text.split("\n")
    line_ends = list(accumulate(len(line) + 1 for line in lines))
    exempted = [EXEMPTION in line for line in lines]
    return [secret for secret in secrets if not exempted[bisect(line_ends, secret.start)]]


def _merged(secrets: list[Secret]) -> list[Secret]:
    """Sort the secrets, and join those that overlap into one of the first kind."""
    merged: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: secret.start):
        if merged and secret.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(secret.end, merged[-1].end))
        else:
            merged.append(secret)
    return merged


def _replaced(text: str, secrets: list[Secret]) -> str:
    """Put `[REDACTED]` in place of each line of each secret."""
    pieces = []
    position = 0
    for secret in secrets:
        pieces.append(text[position : secret.start])
        pieces.append(re.sub(r"[^\r\n]+", REDACTED, text[secret.start : secret.end]))
        position = secret.end
    return "".join(pieces) + text[position:]
