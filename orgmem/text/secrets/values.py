"""Whether a labelled value is a secret, or only looks like one. Callers pass a few hundred characters at most."""

from __future__ import annotations

import re
from typing import Literal

from orgmem.text.secrets.names import Label
from orgmem.text.secrets.variables import PATH
from orgmem.text.secrets.wording import is_ordinary_name, is_passphrase

# How firmly the text ties a value to its label, from the firmest to the loosest.
Tie = Literal[
    "assigned",  # `name=x`, `name: "x"`
    "given",  # `--name x`, or `name: x` with nothing after it
    "told",  # `name: x for the admin`, `the name is x.`
    "stated",  # `name: x` where the sentence goes on, `f(name=x)`
    "reported",  # `cannot read name: x`, where x is usually the reason
    "mentioned",  # `name x`, `name is x` where the sentence goes on
]

_REFERENCE = r"""(?x)
    ^(?: \\?\$ (?:[A-Z_][A-Z_\d]* | [a-z_][A-Za-z_:]*\d? | \d) (?:$|[^\w$])  # $TOKEN, $env:token, $1
       | \\?\$[{(]                                                          # ${TOKEN}, $(command)
       | %\w+% | %[s(]                                                      # %TOKEN%, %s
       | [\#@]?\{[\w.:!\[\]]*(?:\}|$)                                       # {token}
       | [<\[(][A-Za-z_ ./-]*(?:[>\])]|$)                                   # <your token>
       | !\w+$                                                              # a YAML tag
       | (?:env|file|vault|op):                                             # where to look it up
    ) | \$\{ | \{\{"""
# A mask, a manual's sample, or one character repeated.
_PLACEHOLDER = r"(?i)xxxx|\*\*\*|\.\.\.|…|redacted|placeholder|example|^your|[-_]your[-_]|[-_]here$|^(.)\1*$"
_STAND_INS = (
    "true false yes none null nil undefined empty required optional missing invalid expired hidden masked string "
    "pass passwd password pwd secret token value prompt stdin changeme failed passed skipped error incorrect wrong "
    "denied unset unknown disabled enabled changed updated accepted rejected mismatch instead option flag argument"
)
_CALL = r"[A-Za-z_][\w.:>-]*(?:[(\[<](?:[\w.,=$/()\[\]<>-]*))"
_ATTRIBUTE = r"[A-Za-z_]\w{0,30}(?:(?:\??\.|::|->)[A-Za-z_]{1,40}+(?:\d{1,3}[A-Za-z_]{0,40}+)?)+(?:@[0-9a-f]+)?"
_CONSTANT = r"[A-Z]+(?:_[A-Z\d]+)+"
_SECRET_NAME = r"(?i:pass|pwd|secret|token|(?:^|[_.-])(?:pw|key|creds?)(?:$|[_.-]))|[a-z](?:Pw|Key)"
# Words run together as in a password, and not as in a variable's name: `topsecret`, `TopSecret`.
_RUN_TOGETHER = r"(?!(?:my|new|old|the|some)?pass(?:word|wd)?$)(?:[a-z]+|(?:[A-Z][a-z]+)+)"
_LOCATOR = "|".join(
    [
        PATH,
        r"(?:ep|kn|pr)-\d{8}-\d+(?:-\w{5})?",  # a record's id
        r"(?:sha\d+|md5)[:-].*",  # a digest
        r"\d{4}-\d\d-\d\d(?:T.*)?",  # a date
        r"[\w./-]+\.(?:pem|key|json|ya?ml|txt|jks|py|java|js|ts)(?::.*)?",  # a file, perhaps with a line
    ]
)
# A version, a duration, `8-character`, or a ticket's number.
_MEASURE = r"[~^v<>=]*\d+(?:\.\d+)+[\w.+-]*|\d+-?[a-z]{1,2}|\d+-[a-z-]+|[A-Z]+-\d+"
# The name of an encoding or an algorithm.
_TERM = r"(?i)(?:base|sha|aes|rsa|utf|md|pbkdf|argon|oauth|x|hs|rs|pkcs|ed)-?\d+(?:id|url)?(?:[-_][a-z\d]+)*"
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
# `db2-credentials`, or the name of an exception.
_IDENTIFIER = r"[A-Za-z]+\d*(?:[_./:-][A-Za-z\d]+)+|\w+(?:Exception|Error)\d*"
# `E11000`, `HTTP401`, `0x80070005`, `errno=25`, `401Unauthorized`.
_ERROR_CODE = r"[A-Z]+_?\d+|0x[0-9A-Fa-f]{1,8}|[a-z]+=\d+|\d{3}[_:-]?[A-Za-z]+"
# From this length on, letters that are not an ordinary word are a secret even in the middle of a sentence.
_LONG_WORD = 14


def is_placeholder(value: str) -> bool:
    """Tell whether `value` stands for a secret without being one: `$TOKEN`, `<password>`, `****`."""
    if value.lower() in _STAND_INS.split():
        return True
    return bool(re.search(_REFERENCE, value) or re.search(_PLACEHOLDER, value))


def is_random(value: str, shortest: int = 8) -> bool:
    """Tell whether `value` holds a run that changes between digits, capitals and small letters more than words do."""
    for run in re.findall(rf"[A-Za-z0-9+/]{{{shortest},}}", value):
        pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", run)
        numbers = sum(map(str.isdigit, pieces))
        if len(pieces) < 4 or (not numbers and len(run) < 14):
            continue
        letters_in_words = sum(len(piece) for piece in pieces if len(piece) > 3 and re.fullmatch("[A-Z]?[a-z]+", piece))
        if letters_in_words < len(run) * (0.85 if numbers > 2 else 0.5):
            return True
    return False


def is_secret(value: str, label: Label, tie: Tie, quoted: bool = False) -> bool:
    """Tell whether `value` is a secret, given what its label names and how firmly the two are tied."""
    if is_placeholder(value) or re.fullmatch(_LOCATOR, value):
        return False
    if " " in value:
        return label == "password" and _is_secret_phrase(value, tie, quoted)
    if not quoted and _is_code(value):
        return False
    if _is_variable(value, label):
        return False
    if label == "key":
        return tie != "mentioned" and len(value) >= 20 and is_random(value, 16)
    if label == "token":
        return _is_token(value, tie)
    if label == "password" and tie == "assigned":
        return len(value) >= 4
    return _has_marks_of_a_password(value, label, tie) or _is_password_of_letters(value, label, tie)


def _is_secret_phrase(value: str, tie: Tie, quoted: bool) -> bool:
    """Tell whether a value with spaces is a password, and not a message."""
    if value != value.strip():
        return False
    if tie == "assigned":
        return True
    return quoted and (is_random(value, 16) or (tie in ("given", "told") and is_passphrase(value)))


def _is_code(value: str) -> bool:
    """Tell whether `value` is like `get_token()` or `self.token`, and not a secret with a bracket or a dot in it."""
    if not re.fullmatch(f"{_CALL}|{_ATTRIBUTE}", value):
        return False
    head = re.split(r"[(\[<@]", value)[0]
    return not (is_random(value, 16) or is_random(head))


def _is_variable(value: str, label: Label) -> bool:
    """Tell whether `value` is a name such as `DB_URL`, `db_pw` or `accessToken`."""
    if re.fullmatch(_CONSTANT, value):
        return True
    if label == "password" and re.fullmatch(_RUN_TOGETHER, value):
        return False
    return bool(re.search(_SECRET_NAME, value) and re.fullmatch(r"[A-Za-z_.-]+", value)) and not is_random(value)


def _is_token(value: str, tie: Tie) -> bool:
    if tie == "mentioned":
        return is_random(value, 16)
    if re.fullmatch(_UUID, value):
        return True
    if tie == "reported":
        return len(value) >= 12 and is_random(value)
    if is_random(value):
        return True
    if re.fullmatch(_MEASURE, value) and len(value) < 16:
        return False
    long_and_assigned = tie == "assigned" and len(value) >= 16
    if re.fullmatch(_IDENTIFIER, value):
        return long_and_assigned and not re.fullmatch("[a-z_]+", value)
    if long_and_assigned or _is_long_word(value):
        return True
    return len(value) >= 8 and _has_marks_of_a_password(value, "pass", tie)


def _has_marks_of_a_password(value: str, label: Label, tie: Tie) -> bool:
    """Tell whether `value` shows itself as a password by a digit, a symbol or its random letters."""
    shortest = 8 if tie == "mentioned" else 6
    if len(value) < shortest or re.fullmatch(_MEASURE, value) or re.fullmatch(_TERM, value):
        return False
    if tie == "reported" and re.fullmatch(_ERROR_CODE, value):
        return False
    if not re.search("[A-Za-z]", value):
        return value.isdigit() and label == "password" and tie != "mentioned"
    if tie == "mentioned" and re.search("-[a-z]{4,}$", value):  # as in "the token is base64-encoded"
        return is_random(value)
    return bool(re.search(r"\d|\w[!@#$%^&*+]+\w", value)) or is_random(value)


def _is_password_of_letters(value: str, label: Label, tie: Tie) -> bool:
    """Tell whether `value` is made of words, and is a password all the same."""
    if _is_long_word(value):
        return True
    if label != "password" or tie in ("reported", "mentioned"):
        return False
    if not value.isalpha():
        return tie != "stated" and is_passphrase(value)
    shortest = _LONG_WORD if tie == "stated" else 6
    return len(value) >= shortest and not is_ordinary_name(value, surely=tie == "given")


def _is_long_word(value: str) -> bool:
    return len(value) >= _LONG_WORD and value.isalpha() and value.islower() and not is_ordinary_name(value)
