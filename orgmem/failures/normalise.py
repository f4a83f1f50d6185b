"""Removes from a line whatever differs between two runs of the same failure."""

import re

_LENGTH = 240
_HTTP_STATUS = frozenset(map(str, [*range(400, 419), 421, 422, 423, 424, 426, 428, 429, 431, 451, *range(500, 512)]))

_URL = re.compile(r"\b([a-z]{2,12})://(?:[^\s/@]*@)?([^\s/:'\"]*)(?::\d+)?([^\s?#'\"]*)[^\s'\"]*")
_PATH = re.compile(r"(\b(?:in|from|directory|at) ['\"`]?)?(?<![\w./~-])((?:[A-Za-z]:|~|\.\.)?(?:/+[\w.@+~%-]+)+)")
_SECRET = re.compile(
    r"(?i)((?:token|secret|passw(?:or)?d|api.?key|access.?key)\w{0,20}+['\"]?(?:=|: ?(?=\S{8}))"
    r"|bearer |basic (?=\S{12}))\S+"
    r"|\b(?:gh[pousr]_|github_pat_|glpat-|xox.-|sk[-_]|eyJ|A[KS]IA)[\w.-]{12,}"
)
_KEY = re.compile(r"(?<![\w+/.-])(?!/[a-z]{3,}/|/Users/)[A-Za-z0-9+/_-]{20,}+=*+(?!\.\w)")
_TOKEN = re.compile(r"[A-Za-z0-9]{8,}")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_WORD = re.compile(r"(?![^aeiouyAEIOUY]{4})[A-Za-z](?:[aeiouy]|[b-df-hj-np-tv-z]{1,3}(?![b-df-hj-np-tv-z])){2,}+")
_HEX = re.compile(
    r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|0x[0-9a-fA-F]+|(?<=\w@)[0-9a-f]{4,8}\b"
    r"|(?<![A-Za-z0-9])[0-9a-f]{7,}(?:-[a-z0-9]{5})?(?![A-Za-z0-9])"
)
_INCIDENTAL = re.compile(
    r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b,? |\b(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec) +(?=\d)"
    r"|\d{4}-\d\d-\d\d[T ]?|\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:Z| [AP]M)?|\b\d+(?:\.\d+){3}(?::\d+)?|(?<=\w)(?::\d+)+"
    r"|\(?\b(?:\d[\d.]* ?(?:[nµum]?s|m|h|min|(?:milli)?sec(?:ond)?s?|minutes?|[kKMG]i?B|bytes)(?![a-z]))+\)?"
    r"|\b(?i:line|port|pid|process|thread|worker|attempt|run|job|build|gw)[ =:#_-]*\d+|[\[(]\d+, ?\d+[\])]"
    r"|##\[error\]|\d{5,}"
)
_NUMBER = re.compile(r"(?<![A-Za-z\d])(?<![A-Za-z]_)\d+(?:\.\d+)*")
_STATUS_CONTEXT = re.compile(r"(?i)http|status|code|response|return|assert|expect|got|error:? \d|\d{3}:? [A-Z][a-z]")


def stable_name(name: str) -> str:
    """Return a name without what differs between runs.

    A test's name keeps its small numbers, since they tell its cases apart.
    """
    text = _URL.sub(r"\1:\2\3", name.replace("\\", "/"))
    text = _KEY.sub(_unless_key, _SECRET.sub(r"\1*", text))
    text = _HEX.sub("*", _PATH.sub(_file_name, text))
    return " ".join(_INCIDENTAL.sub("", _TOKEN.sub(_unless_random, text)).split())


def stable_message(message: str) -> str:
    # What is left of a value that a test runner abbreviated depends on its length.
    text = stable_name(" ".join(word for word in message.split() if "..." not in word.strip(".")))
    kept = _HTTP_STATUS if _STATUS_CONTEXT.search(text) else frozenset()
    text = _NUMBER.sub(lambda number: number[0] if number[0] in kept else "*", text)
    # A hash may happen to be all digits, so numbers and random words must leave the same trace: none.
    return " ".join(text.replace("*", " ").split())[:_LENGTH]


def _file_name(match: re.Match[str]) -> str:
    """Return what is kept of a path.

    Of an absolute path only the file's name is the same on every machine, and not even that if it is temporary.
    """
    lead, (folder, _, name) = match[1] or "", match[2].rstrip(".").rpartition("/")
    stem, dot, suffix = name.partition(".")
    temporary = folder.lower().endswith(("/tmp", "/temp", "/_temp", "/t")) and not (dot and _is_word(stem))
    if temporary or name.lstrip(".").startswith("tmp") or (lead and not dot):
        return f"{lead}*"
    return lead + (stem if dot else stem.rstrip("0123456789")) + dot + suffix


def _is_word(text: str) -> bool:
    return text.islower() and text.replace("_", "").replace("-", "").isalpha()


def _unless_key(match: re.Match[str]) -> str:
    """Return a token, or `*` if it is a key.

    A key in Base64 has slashes or dashes of its own, so it must be recognised whole.
    """
    token = match[0]
    capitals = sum(map(str.isupper, token))
    return "*" if 0.12 < capitals / len(token) < 0.8 and _is_random(token) else token


def _unless_random(match: re.Match[str]) -> str:
    return "*" if _is_random(match[0]) else match[0]


def _is_random(token: str) -> bool:
    """Tell whether a token is random.

    Names are made of words; random text changes between cases and digits every few characters.
    """
    pieces = _PIECE.findall(token)
    changes = len(pieces) - 1 - sum(map(token.count, "_-/"))
    if changes < 3 or "test" in token or "Test" in token:
        return False
    in_words = sum(len(piece) for piece in pieces if len(piece) > 2 and not piece.isdigit() and _WORD.fullmatch(piece))
    # Chance spells a few words too, but no long name has so many short pieces, or so many numbers.
    choppy = changes >= 12 and changes > len(token) / 3
    numbers = sum(map(str.isdigit, pieces))
    return choppy or (token.isalnum() and numbers > 3) or in_words < 0.55 * len(token)
