"""Telling the words of a message from a password that is made of letters.

There is no dictionary here. A word counts as ordinary if messages and manuals often put it after "password", or if
it has the ending of an inflected or abstract word.
"""

from __future__ import annotations

import re
from typing import Literal

# What the words before a label say: that the value is refused, or that something else went wrong.
Complaint = Literal["refusal", "failure"]

_GRAMMAR = (
    "a an the this that these those it its you your we our is are was were be been has have had do does did not no "
    "must may can cannot could should would will shall of for to in on at by as or and but if too with without from "
    "before after again against always never either neither unless until because between within inside outside "
    "through via here there below above please sorry only also already first later twice once when where which "
    "whether while nothing something anything whatever another other others same none some any more less than then "
    "elsewhere somewhere nowhere anywhere everywhere"
)
_STATES = (
    "absent blank broken clear cleartext plaintext plain common complex custom default different done empty error "
    "expiry failure false forbidden found given good hidden illegal incomplete incorrect insecure insufficient "
    "invalid known lost long short mandatory mismatch missing null obsolete okay optional present private public "
    "random ready right safe secure sensitive simple stale strong success successful temporary timeout true unknown "
    "unsafe unset valid weak written wrong forgotten chosen shown taken unique necessary identical bad pending "
    "warning fatal panic traceback overflow interrupt conflict internal external corrupt duplicate inactive busy"
)
_THINGS = (
    "access account argument array authentication bcrypt scrypt argon boolean buffer bytes callback certificate char "
    "character characters client command config context credential credentials data database details digest "
    "entropy environment exception field file flag format function handshake hash header input integer kerberos "
    "keychain keyring keystore length letters login lowercase uppercase manager maximum message method minimum "
    "network number numbers object option parameter parameters password passwords passphrase permission policy "
    "prompt property provider request response result schema server service setting settings socket status str "
    "string strength support syntax text type username validator value varchar variable vault whitespace "
    "bitwarden keepass lastpass plugin mechanism mechanisms identifier deadlock minlength maxlength"
)
_ACTIONS = (
    "ask change check choose click confirm contact contains create enter expect expects expires fails follow "
    "generate leave lookup match matches needs provide read refer remove repeat replace require requires reset "
    "retry retype return returns rotate run see select send set specify store supply try update use verify"
)
_ORDINARY_WORDS = frozenset(f"{_GRAMMAR} {_STATES} {_THINGS} {_ACTIONS}".split())
# Hardly any password has one of the first endings. Some have one of the others, as "lightning" does.
_SURE_ENDINGS = ("ed", "tion", "tions", "able", "ible", "ally", "ously", "ently", "ctly", "tely")
_LIKELY_ENDINGS = (*_SURE_ENDINGS, "ing", "ly", "sion", "ment", "ments", "ness", "less", "ity", "ities", "ive", "ous",
                   "ent", "ant", "ance", "ence", "ary", "ory", "al", "ful", "ic", "ure", "ate",
                   "ize", "ise")  # fmt: skip
_LONGEST_ENGLISH = 16

# Both stand at the end of what precedes a label, and leave room for the "API" of "invalid API token".
_QUALIFIERS = r"(?:(?!with|using|and)[\w-]+ ){0,2}"
_REFUSAL = rf"(?i)(?:\b(?:invalid|incorrect|wrong|bad|weak|expired) {_QUALIFIERS}|(?:无效|错误|不正确)的? ?)$"
_FAILURE = rf"""(?ix)
    (?: \b(?: unexpected | expected | unrecogni[sz]ed | unknown | illegal | unsupported | unterminated | offending
            | malformed | missing | empty | enter
            | (?:failed|unable)[ ]to[ ]\w+ | (?:cannot|can't|could[ ]not|couldn't)[ ]\w+
            | (?:error|failed|while):?[ ]\w+ing
          ) [ ] (?-x:{_QUALIFIERS})
      | (?: 意外 | 未知 | 非法 | 缺少 | 无法 | 不能 | 未能 | 请输入 ) [^\x00-\x7f，。：；]{{0,4}} [ ]?
    ) $"""


def is_ordinary(word: str, *, surely: bool = False) -> bool:
    """Tell whether `word` is likely to be a word of a message. With `surely`, doubtful endings do not count."""
    lower = word.lower()
    if lower in _ORDINARY_WORDS:
        return True
    return len(lower) <= _LONGEST_ENGLISH and lower.endswith(_SURE_ENDINGS if surely else _LIKELY_ENDINGS)


def is_ordinary_name(value: str, *, surely: bool = False) -> bool:
    """Tell whether `value` is an ordinary word, or a compound such as `AccessDenied` or `case-sensitive`."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", value)
    if len(words) < 2:
        return is_ordinary(value, surely=surely)
    if max(map(len, words)) < 4 and len(words) > 3:
        return False  # letters in random case, which spell a short word by chance
    if words[-1].lower() in ("password", "passphrase"):
        return words[0].lower() in _ORDINARY_WORDS
    return is_ordinary(words[-1], surely=True) or (len(words[0]) > 2 and is_ordinary(words[0], surely=True))


def is_passphrase(value: str) -> bool:
    """Tell whether `value` is three or more words, none of which a message would use."""
    words = re.split("[ -]", value)
    return len(words) >= 3 and all(word.isalpha() and not is_ordinary(word, surely=True) for word in words)


def complaint_in(before: str) -> Complaint | None:
    """Return what the text just before a label complains of, as "invalid" and "cannot read the" do."""
    if re.search(_FAILURE, before):
        return "failure"
    return "refusal" if re.search(_REFUSAL, before) else None
