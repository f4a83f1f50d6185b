"""Ordered steps, as a list or as running text."""

from __future__ import annotations

import re
from typing import NamedTuple

from orgmem.inbox.extraction.cues import role_of, without_opening

_NUMBER = re.compile(r"(?:^|(?<=[\s:：;；，。]))(?:step )?\(?(\d{1,2})(?:[.:] |[)、）] ?)", re.IGNORECASE)
_FIRST = re.compile(
    r"(?:^|[:：,，.。] ?|\byou )first(?:ly)?\b,? |首先，?|第一步[，:：]?|(?<![优事原预领])先(?![前后生进])", re.I
)
_NEXT = re.compile(
    r"(?:[,;.] (?:and )?| and )(?:then|next|after that|afterwards|finally|lastly|second(?:ly)?|third(?:ly)?)\b,? "
    r"|[，；。,] ?(?:然后再?|接着|其次|之后|最后再?|再|第[二三四五六七八九]步)[，:：]?",
    re.IGNORECASE,
)
_PURPOSE = re.compile(r"((?:how )?to [^,:]{3,80})[,:] |([^:：\n]{2,80})(?:: |：)", re.IGNORECASE)
_NARRATED = re.compile(
    r"^(?:(?:i|we|it|they) )?(?:\w{2,}[^e\W]ed|ran|went|saw|got|took)\b|^i\b|^我[^们]|了$|^\d\d?:\d\d", re.I
)
_ASKING = re.compile(
    r"^(?:how (?:do|can|should) (?:i|we|you)|how to|to|(?:here(?: is|['’]s) )?how(?: you| we| to)"
    r"|(?:what are )?the steps to"
    r"|请问|怎么|如何)\s*|(?:的?(?:步骤|流程)(?:如下|是什么|是))?[\s?？:：,，.。]*$",
    re.IGNORECASE,
)
_NO_NAME = re.compile(
    r"(?:(?:do|follow|try|here are|sure|like|as)\b.{0,12}(?:this|these|steps|following|follows)"
    r"|steps|sure|步骤|.{0,4}如下)?",
    re.I,
)


class Steps(NamedTuple):
    lead: str
    actions: list[str]


def steps_in(text: str) -> Steps | None:
    """Return the steps of a text such as "First…, then…" or "1) … 2) …", unless it tells what somebody did."""
    found = _numbered(text) or _worded(text)
    if not found:
        return None
    actions = [action for piece in found.actions if (action := piece.strip(" ,;.，；。"))]
    return Steps(found.lead, actions) if are_instructions(actions) else None


def are_instructions(actions: list[str]) -> bool:
    told = sum(bool(_NARRATED.search(action)) or role_of(action) in ("failure", "cause") for action in actions)
    return len(actions) > 1 and told * 2 < len(actions)


def name_from(lead: str) -> str:
    """Return a procedure's name.

    "How do I rotate the key?" names the procedure "Rotate the key"; "Do this:" names none.
    """
    name = _ASKING.sub("", without_opening(lead.strip()[:300]))
    return "" if _NO_NAME.fullmatch(name) else name[:1].upper() + name[1:]


def _numbered(text: str) -> Steps | None:
    lead, *rest = _NUMBER.split(text)
    counts = len(rest) > 2 and all(int(number) == index for index, number in enumerate(rest[::2], 1))
    return Steps(lead, rest[1::2]) if counts else None


def _worded(text: str) -> Steps | None:
    head, *rest = _NEXT.split(text)
    if rest and (first := _FIRST.search(head)):
        return Steps(head[: first.start()], [head[first.end() :], *rest])
    if rest and (purpose := _PURPOSE.match(head)):
        return Steps(purpose[0], [*re.split(r"[,;] |[，；]", head[purpose.end() :]), *rest])
    return None
