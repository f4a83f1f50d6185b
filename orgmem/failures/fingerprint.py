"""The fingerprint by which a failure is recognised when it returns."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from orgmem.failures.logs.reader import LogSummary
from orgmem.failures.logs.text import LONGEST_LINE
from orgmem.failures.normalise import stable_message, stable_name

if TYPE_CHECKING:
    from orgmem.failures.junit import FailedTest


def fingerprint(log: LogSummary | None, failed: Sequence[FailedTest], fallback: str) -> str:
    """Return 16 hex digits, from the failed tests if there are any, else from the log's errors.

    `fallback`, the command or job, counts only when neither says anything specific.
    """
    parts = {_identity(test) for test in failed}
    # Some runners report a whole program as one test without a message; then only the log knows why.
    if log and not any(test.message for test in failed) and (log.signature.specific or not failed):
        parts.update(log.signature.lines)
    if not failed and not (log and log.signature.specific):
        parts.add(stable_name(fallback[:LONGEST_LINE]))
    return hashlib.sha256("\n".join(sorted(parts - {""})).encode(errors="replace")).hexdigest()[:16]


def _identity(test: FailedTest) -> str:
    reason = test.message.strip().partition("\n")[0]
    return f"{stable_name(test.name[:LONGEST_LINE])}\t{stable_message(reason[:LONGEST_LINE])}"
