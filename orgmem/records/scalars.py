"""Scalars as they were typed."""

from __future__ import annotations

import math
import re

_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,17})")
_DECIMAL = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[+-]?[0-9]+)?")


class Unquoted(str):
    """A scalar written without quotes. The field decides its type, so `1.10` and `no` can stay text."""

    __slots__ = ()

    def typed(self) -> bool | int | float | str:
        """Return the value for a key with no schema: a number only where that loses no digit."""
        if self.lower() in ("true", "false"):
            return self.lower() == "true"
        if _INTEGER.fullmatch(self):
            return int(self)
        if _DECIMAL.fullmatch(self):
            number = float(self)
            if math.isfinite(number) and repr(number) == self:
                return number
        return str(self)


class Cut(Unquoted):
    """Text that YAML ended at a `#` which was probably part of it, as in `PR #412 broke login`."""

    rest: str
    span: tuple[int, int]  # of the text and its rest, in the YAML
