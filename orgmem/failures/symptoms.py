"""From a failure as it was printed to its symptom, and what two symptoms have in common."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePosixPath

from orgmem.failures.model import CAUSED_BY, Failure, Frame
from orgmem.failures.normalise import stable_message, stable_name
from orgmem.records.symptoms import GAP, Symptom, words_of
from orgmem.text.lines import shorten, storable
from orgmem.text.secrets.redaction import redact

_MAX_MESSAGE = 1_000
_BUILT_NAME = re.compile(
    r"(?<=\w[-.])(?![A-Z]?[a-z]+\.|[a-z]+[-_][a-z]+\.)(?:[\w-]{8}|[0-9a-f]{8,32})(?=(?:\.chunk|\.min)?\.(?:m?js|css|wasm)\b)"
    # Kubernetes draws from consonants and digits, so that no word comes out.
    r"|(?<=[a-z0-9]-)(?:(?:[b-df-hj-np-tv-z2-9]{6,10}|(?=[a-z]*\d[a-z]*\d)[a-z0-9]{8,10})-[a-z0-9]{5}"
    r"|(?=[a-z]*\d)[b-df-hj-np-tv-z2-9]{5}|(?!https|xhtml|smtps|pgsql|mssql)[b-df-hj-np-tvwxz]{5})(?![\w-])"
    r"|\bpytest-\d+|\bpopen-gw\d+|\bgoroutine \d+"
)
# After these words, an ending of five that mixes letters and digits is random too.
_POD_NAME = re.compile(r"(?i)(\b(?:pods?|containers?|job)[ /:=\"']+[a-z0-9-]+-)(?=[a-z]*\d+[a-z])[a-z0-9]{5}(?![\w-])")
# Rust says these of any such slip, wherever it is.
_STOCK_PANIC = re.compile(
    r"called `Option::unwrap\(\)`|index out of bounds|attempt to |explicit panic|not (?:yet )?impl"
)
_ROOT_CAUSE = re.compile(rf"(?:{CAUSED_BY}|\b(?:[a-z]\w*\.){{2,}}(?=\w+(?:Exception|Error)\b))(.*)")
_ASSERTION = re.compile(r"Assert|Comparison|Expectation|Fail|^$")
_GUARD = re.compile(
    r"_*(?:check|assert|require|ensure|verify|throw|raise|fail|invariant)(?![a-z])|.*(?:Error|Exception|_error)$"
)
_BLAND = re.compile(
    r"(?i)\b(?:assert\w*|expect\w*|received|actual|left|right|but|was|were|is|are|not|to|be|deeply|strictly|equal|got"
    r"|want|values?|should|the|expression|evaluated|a|fals\w*|tru\w*|none|null|nil|undefined|failed|equality|to[A-Z]\w*"
    r"|object|[012])\b"
)


def symptom_of(failure: Failure) -> Symptom:
    # A function that only checks or raises serves many causes, so its caller is the origin.
    frames = [frame for frame in failure.frames if not _GUARD.match(frame.function)] or failure.frames
    top = frames[0] if frames else None
    top = failure.frames[0] if top and top.in_test else top
    origin = f"{_name_of(top)}:{top.function}" if top and not top.in_test else ""
    in_test = [frame for frame in failure.frames if frame.in_test]
    site = f"{_name_of(in_test[-1])}:{in_test[-1].line}" if in_test else ""
    if origin.endswith(":") and top and not site:
        site = f"{origin}{top.line}"
    is_unread = not (origin or re.search(r"\w", failure.error))
    message = stable_text(failure.message)
    return Symptom(stable_test(failure.test), failure.error_type, message, origin, site, failure.task, is_unread)


def root_cause_of(symptom: Symptom) -> str:
    """Return the errors that a symptom's own wraps, if it wraps any."""
    found = _ROOT_CAUSE.search(shape_of(symptom))
    return found[1] if found else ""


def place_of(symptom: Symptom) -> str:
    """Return where an error was raised, as far as that tells causes apart.

    A file alone says little, so there the message must agree too, or the line if any slip gives that message.
    """
    if not symptom.origin.endswith(":"):
        return symptom.origin
    return f"{symptom.origin}{symptom.site if is_stock(symptom) else ''} {shape_of(symptom)}"


def is_stock(symptom: Symptom) -> bool:
    return symptom.origin.endswith(":") and bool(_STOCK_PANIC.match(symptom.message))


def _without_built_names(line: str) -> str:
    return _POD_NAME.sub(r"\1*", _BUILT_NAME.sub("*", line))


def stable_errors(lines: Iterable[str]) -> str:
    """Return a build's error lines as one message.

    Parallel jobs print them in any order, and their numbers are places.
    """
    clean = (redact(storable(line), log=True) for line in lines)
    return "\n".join(sorted({stable_message(_without_built_names(line)) for line in clean} - {""}))


def stable_test(test: str) -> str:
    """Return a test's id without what differs between runs.

    Only a test's parameters can hold an address or a temporary path.
    """
    name, bracket, parameters = storable(test[:300]).partition("[")
    return name + bracket + (parameters and stable_text(parameters))


@lru_cache(maxsize=1024)
def stable_text(text: str) -> str:
    lines = redact(storable(shorten(text, 3 * _MAX_MESSAGE, at="word")), log=True).split("\n")
    # What is left of a word that the runner cut depends on the terminal's width.
    lines = [re.sub(r"(?<!\S)\S*?(?:\.\.\.|…)\S*", GAP, _without_built_names(line)) for line in lines]
    stable = " ".join(filter(None, map(stable_name, lines)))
    return stable if len(stable) <= _MAX_MESSAGE else f"{stable[:_MAX_MESSAGE].rpartition(' ')[0]} {GAP}"


def same_test(one: str, other: str) -> bool:
    """Tell whether two ids name one test. A log may leave out the package or the file that a report puts first."""
    shorter, longer = sorted([words_of(one), words_of(other)], key=len)
    return longer[len(longer) - len(shorter) :] == shorter if shorter else not longer


def same_error(one: Symptom, other: Symptom) -> bool:
    """Tell whether two errors are the same, as far as both are known.

    An assertion's numbers are its finding; another error's are mostly chance.
    """
    if one.origin and other.origin and one.origin != other.origin:
        return False
    if one.error_type != other.error_type and all(side.error_type or GAP not in side.message for side in (one, other)):
        return False
    if is_assertion(one) and is_assertion(other):
        return _fits(one.message, other.message) or _fits(other.message, one.message)
    return _fits(shape_of(one), shape_of(other)) or _fits(shape_of(other), shape_of(one))


def is_assertion(symptom: Symptom) -> bool:
    return bool(symptom.test) and not symptom.origin and bool(_ASSERTION.search(symptom.error_type))


def is_bland(symptom: Symptom) -> bool:
    """Tell whether any bug could give it, as with `assert 1 == 0`."""
    finding, _, details = symptom.message.partition(" + where ")
    telling = re.search(r"\w", _BLAND.sub("", finding)) or re.search("Error|Exception", details)
    return not (symptom.origin or telling)


def shape_of(symptom: Symptom) -> str:
    return _without_numbers(symptom.message)


@lru_cache(maxsize=4096)
def _without_numbers(message: str) -> str:
    """Return a message with its numbers made 0. HTTP's statuses stay, since they name a cause."""
    return re.sub(r"(?<![A-Za-z_\d])(?![45]\d\d\b)\d+(?:\.\d+)*", "0", message)


def _fits(cut: str, whole: str) -> bool:
    if cut == whole or GAP not in cut:
        return cut == whole
    first, *middle, last = (piece.strip() for piece in cut.split(GAP))
    offset = len(first)
    for piece in middle:
        offset = whole.find(piece, offset)
        if offset < 0:
            return False
        offset += len(piece)
    return whole.startswith(first) and whole[offset:].endswith(last)


def _name_of(frame: Frame) -> str:
    return PurePosixPath(frame.file.replace("\\", "/")).name


def telling_words(symptom: Symptom) -> set[str]:
    return set(re.findall(r"\w+", _BLAND.sub("", shape_of(symptom))))
