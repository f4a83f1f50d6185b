"""Secrets that follow a label: find the name, read the syntax after it, and judge the value.

Each look around a name is bounded, so the time is linear in the text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from orgmem.text.secrets.links import Link, end_of_value, read_link
from orgmem.text.secrets.names import Label, label_of
from orgmem.text.secrets.rules import JUDGED_LENGTH
from orgmem.text.secrets.spans import Secret, Span
from orgmem.text.secrets.values import Tie, is_secret
from orgmem.text.secrets.wording import complaint_in, is_ordinary_name

_KIND = "password or key"
# A name from its telling word on. `_START_OF_NAME` then finds where it began.
_END_OF_NAME = (
    r"(?i:pass|pw|secret|token|key|auth|cred|pat(?![a-z]))[\w.-]{0,60}+(?<!\.)|密码|口令|密碼|密钥|秘钥|令牌|凭证|密鑰"
)
_START_OF_NAME = r"\\[nrt]|[^\w.-]"
_LOOK_AROUND = 60
_LONGEST_SETTER = 250
_LONGEST_QUOTED = 10_000
# A command whose next two arguments are a setting and its value: `npm config set //host/:_authToken VALUE`.
_SETTER = r"(?:\b(?:config(?:ure)? set|(?:npm|git|pdm|yarn) (?:set|config)|setx|setenv)|\bENV)(?: -[\w=-]+)* \S*$"
# What follows a value that ends its line or its clause.
_END_OF_CLAUSE = r"""[.!]?[ \t]*(?:$|[\r\n#|]|\\[nr]|[^\x00-\x7f])|[.,;)}\]"'`]+(?:\s|$)| +(?:-|\(|\w+[=:])"""
# What follows a value in a sentence that goes on to say where or when it holds.
_CIRCUMSTANCE = r" (?:for|on|in|at|and|but|from|with|until|when|then|as|since|to log|to sign|was rejected)\b"
# What precedes the word "password" in a sentence that has just named the account: "log in as admin with password".
_ACCOUNT = r"(?i)\b(?:(?:with|using|as) user(?:name)?|in as) (?!name |id )\S+(?:,| and| with) (?:the )?$"


class _Name(NamedTuple):
    """A name that could label a secret."""

    text: str
    label: Label
    before: str  # the text that precedes it
    end: int
    is_argument: bool  # it is an option, or a setting that a command sets


def labelled_secrets(text: str, log: bool) -> Iterator[Secret]:
    """Find the values of names such as `password`. In a `log`, even a short word that ends the line counts."""
    end_of_last = 0
    for found in re.finditer(_END_OF_NAME, text, re.ASCII):
        if found.start() < end_of_last:
            continue
        name = _read_name(text, found)
        value = _secret_after(text, name, log) if name else None
        if value:
            yield Secret(value.start, value.end, _KIND)
            end_of_last = value.end
    if "|" in text and "--" in text:
        yield from _in_columns(text)


def _read_name(text: str, found: re.Match[str]) -> _Name | None:
    """Return the whole name whose end was `found`, if it names a secret."""
    start = found.start()
    if found[0].isascii():
        preceding = text[max(start - _LOOK_AROUND, 0) : start]
        start -= len(re.split(_START_OF_NAME, preceding, flags=re.ASCII)[-1])
    name = text[start : found.end()]
    before = text[max(start - _LOOK_AROUND, 0) : start]
    is_second_word = name.lower() == "key" and before.endswith(" ")  # as in "API key"
    label = label_of(before[-20:] + name if is_second_word else name)
    if not label:
        return None
    if name.lower() == "pwd" and before.endswith(";"):
        label = "password"  # in a connection string, it cannot mean the working directory
    is_argument = name.startswith("-") or _follows_setter(text, start)
    return _Name(name, label, before, found.end(), is_argument)


def _follows_setter(text: str, start: int) -> bool:
    line = text[max(start - _LONGEST_SETTER, 0) : start].rpartition("\n")[2]
    return any(word in line for word in ("config", "set", "ENV")) and bool(re.search(_SETTER, line))


def _secret_after(text: str, name: _Name, log: bool) -> Span | None:
    """Return the place of the value that follows `name`, if that is a secret."""
    if not name.is_argument and _is_prose(text[name.end : name.end + _LOOK_AROUND]):
        return None
    link = read_link(text, name.end)
    if not link:
        return None
    in_shell = _is_shell_word(text, name, link)
    end = end_of_value(text, link, JUDGED_LENGTH, in_shell=in_shell)
    value = text[link.end : end]
    after = text[end + len(link.quote) : end + _LOOK_AROUND]
    if not _can_be_value(value, link, after) or _is_identifier(name, link, value):
        return None
    if not is_secret(value, name.label, _tie(name, link, value, after, log), link.is_quoted):
        return None
    limit = _LONGEST_QUOTED if link.quote else len(text)
    return Span(link.end, end_of_value(text, link, limit, in_shell=in_shell))


def _is_prose(after: str) -> bool:
    """Tell whether a short plain word follows the name, as in "the token expired". This spares compiling patterns."""
    if not after.startswith(" "):
        return not after
    word = after[1:].partition(" ")[0].rstrip(".,")
    return word.isalpha() and word.islower() and len(word) < 14 and word not in ("is", "was", "to", "for", "of")


def _is_shell_word(text: str, name: _Name, link: Link) -> bool:
    """Tell whether an unquoted value runs to the next space, and not only to the next parameter of a URL or a list."""
    if link.kind != "equals" or link.quote:
        return False
    if link.text.startswith("=") and name.text.isupper() and not name.before.endswith((";", "?", "&", ",", "(", "{")):
        return not link.text.startswith("=>")
    # What is too short for a password goes on past its `;` or `&`.
    return name.label == "password" and 0 < end_of_value(text, link, JUDGED_LENGTH, in_shell=False) - link.end < 4


def _can_be_value(value: str, link: Link, after: str) -> bool:
    """Tell whether `value` is a value at all, and not the next argument, a nested key or a Chinese sentence."""
    if not value or (link.kind == "space" and value.startswith("-")):
        return False
    if link.kind == "space" and not link.quote and re.match(r"[a-z_]+=\w", value):
        return False
    if link.is_below and (after.startswith(":") or " " in value):
        return False
    return value.isascii() or (link.kind == "equals" and link.is_quoted)


def _is_identifier(name: _Name, link: Link, value: str) -> bool:
    """Tell whether a vague name means no secret here: a `key` is often a digest or a path, and `PASS:` a result."""
    if name.label not in ("key", "pass"):
        return False
    if name.text.lower() == "pass":
        return link.kind in ("space", "verb") or (name.text == "PASS" and link.kind == "colon")
    if name.text.lower() not in ("key", "keys") or name.before.endswith(("?", "&")):
        return False
    return bool(re.search(r"[0-9a-f]{16}|/.*\.", value))


def _tie(name: _Name, link: Link, value: str, after: str, log: bool) -> Tie:
    """Return how firmly the syntax and the sentence tie `value` to `name`."""
    if link.kind == "pair" or (link.kind == "equals" and link.is_quoted):
        return "assigned"
    if link.kind in ("equals", "tag"):
        return _tie_of_assignment(name, link, after, log)
    if link.kind == "colon":
        return _tie_after_colon(name, link, value, after, log)
    if name.text.startswith("-") or (name.is_argument and link.kind == "space"):
        quoted_word = link.is_quoted and " " not in value
        ends_logged_line = log and name.label == "password" and _ends_line(after)
        return "assigned" if quoted_word or ends_logged_line else "given"
    if link.kind in ("verb", "space"):
        return _tie_in_sentence(name, link, value, after)
    return "told" if link.kind == "cell" and after.lstrip(" ").startswith("|") else "stated"


def _tie_of_assignment(name: _Name, link: Link, after: str, log: bool) -> Tie:
    passes_variable = name.text.islower() and name.before.endswith(("(", ", ")) and not log  # `f(password=word)`
    if passes_variable:
        return "stated"
    if link.text == link.text.strip():
        return "assigned"
    is_code = name.text.startswith(("self.", "this."))
    return "given" if _ends_line(after) and not is_code else "stated"


def _tie_after_colon(name: _Name, link: Link, value: str, after: str, log: bool) -> Tie:
    """Tell a field and its value from a message that has the name before its colon."""
    complaint = complaint_in(name.before)
    if complaint == "failure" or (complaint and name.label != "password"):
        return "reported"
    if link.is_quoted and " " not in value:
        return "assigned"
    if link.is_below and not link.is_quoted:
        return "told" if name.label == "password" and value.isalpha() and _ends_line(after) else "mentioned"
    if after.startswith(": "):
        return "reported"  # one of a chain of reasons, as in "acquire token: E1234: no such client"
    ends_clause = bool(re.match(_END_OF_CLAUSE, after))
    if complaint:
        return "told" if ends_clause and value.isalpha() else "reported"
    if _ends_line(after):
        is_logged_password = log and name.label == "password" and not is_ordinary_name(value, surely=True)
        return "assigned" if is_logged_password else "given"
    return "told" if ends_clause or re.match(_CIRCUMSTANCE, after) else "stated"


def _tie_in_sentence(name: _Name, link: Link, value: str, after: str) -> Tie:
    if link.is_quoted and link.kind == "space" and name.text == "PASSWORD" and " " not in value:
        return "assigned"  # SQL
    if name.label != "password":
        return "mentioned"
    says_what_it_is = link.kind == "verb" and not link.text.rstrip(" \"'`").endswith(" to")
    follows_account = bool(re.search(_ACCOUNT, name.before))
    if link.is_quoted:
        return "told" if link.kind == "verb" or follows_account else "stated"
    is_whole_answer = re.match(_END_OF_CLAUSE, after) or re.match(_CIRCUMSTANCE, after)
    is_long_answer = is_whole_answer and value.isalpha() and len(value) >= 8
    return "told" if is_long_answer and (says_what_it_is or follows_account) else "mentioned"


def _ends_line(after: str) -> bool:
    """Tell whether the line ends here, or goes on only with an option."""
    return not after or after.startswith(("\r", "\n", " -"))


def _in_columns(text: str) -> Iterator[Secret]:
    """Find the secrets in Markdown tables, where a heading labels its whole column."""
    labels: list[Label | None] = []
    previous_line = ""
    line_start = 0
    for line in text.split("\n"):
        if "|" not in line:
            labels = []
        elif "--" in line and not line.strip("|-: \r"):
            labels = [label_of(heading[:_LOOK_AROUND].strip()) for heading in previous_line.split("|")]
        else:
            yield from _in_row(line, line_start, labels)
        previous_line = line
        line_start += len(line) + 1


def _in_row(row: str, row_start: int, labels: list[Label | None]) -> Iterator[Secret]:
    cell_start = row_start
    for label, cell in zip(labels, row.split("|"), strict=False):
        value = cell.strip(" `*\r")
        if label and value and value.isascii() and is_secret(value[:JUDGED_LENGTH], label, "told"):
            start = cell_start + cell.index(value)
            yield Secret(start, start + len(value), _KIND)
        cell_start += len(cell) + 1
