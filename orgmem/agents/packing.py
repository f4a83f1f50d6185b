"""Fitting items into a token budget as Markdown lists, saying nothing twice."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from orgmem.text.lines import one_line
from orgmem.text.markdown import markdown_prose
from orgmem.text.tokens import estimate_tokens
from orgmem.text.wording import Wording, say_the_same

_LENGTHS = (2_000, 1_000, 500, 240, 120, 60, 30)  # in characters; a line is cut to each in turn until its item fits
_USUAL_LENGTHS = _LENGTHS[:4]
_SHORTEST_LENGTHS = _LENGTHS[-2:]
_LIST_MARK = re.compile(r"^(\d*)([-+=.)*](?=[-= ]|$)|(?<!\d)[>#\[])")
_FEWEST_TELLING_WORDS = 4
_REPEAT = "(says what another item here says)"


class Line(NamedTuple):
    """`lead` and `tail` are Markdown; `text` is stored text, which may be shortened."""

    lead: str
    text: str
    tail: str = ""

    def render(self, length: int) -> str:
        text = markdown_prose(one_line(self.text, length))
        return self.lead + (_LIST_MARK.sub(r"\1\\\2", text) if self.lead.endswith("- ") else text) + self.tail + "\n"


class Item(NamedTuple):
    """Lines that go in together or not at all, printed by `order` and otherwise as chosen.

    A record has an `id`, and `says` more than its lines show.
    """

    lines: Sequence[Line]
    id: str = ""
    says: Sequence[str] = ()
    order: int = 0


class Section(NamedTuple):
    """Items, most wanted first. Earlier sections leave this one its `share` of the budget, if it needs that much.

    An `unbroken` section ends at the first item that does not fit. In a `distinct` one, no item is checked for
    repeating another.
    """

    title: str
    share: float
    items: Sequence[Item]
    unbroken: bool = False
    distinct: bool = False

    @property
    def heading(self) -> str:
        return f"## {self.title}\n\n"


class Packer:
    """Fills sections in the order given, so of two items that say the same, that of the earlier section stays."""

    def __init__(self, sections: Sequence[Section], budget: int) -> None:
        self.texts: dict[str, str] = {}
        self.ids: list[str] = []
        self.left_out = 0
        self._said: list[Wording] = []
        self._shown: set[tuple[str, ...]] = set()
        claims = [_claim(section, int(budget * section.share)) for section in sections]
        for place, section in enumerate(sections):
            text = self._fill(section, budget - sum(claims[place + 1 :]), budget)
            if text:
                self.texts[section.title] = text
                budget -= estimate_tokens(text)

    def _fill(self, section: Section, room: int, budget_left: int) -> str:
        """Return a section's Markdown with the items that fit in `room` tokens, or "" if none does.

        Rather than stay empty, a section shortens its best item further than it would the others. If that is not
        enough, the item may use all of `budget_left`, which includes what was set aside for later sections.
        """
        heading_tokens = estimate_tokens(section.heading + "\n")
        room -= heading_tokens
        chosen: list[tuple[int, int, str]] = []
        for place, item in enumerate(section.items):
            if room <= 0 and chosen:
                self.left_out += len(section.items) - place
                break
            lines = item.lines if section.distinct else self._news_in(item)
            if not lines:
                continue
            if chosen:
                text = _fitted(lines, room, _USUAL_LENGTHS)
            else:
                text = _fitted(lines, room, _LENGTHS)
                if not text:
                    text = _fitted(lines, budget_left - heading_tokens, _SHORTEST_LENGTHS)
            if text:
                chosen.append((item.order, place, text))
                room -= estimate_tokens(text)
                self._note(item)
            elif section.unbroken:
                self.left_out += len(section.items) - place
                break
            else:
                self.left_out += 1
        if not chosen:
            return ""
        return section.heading + "".join(text for _, _, text in sorted(chosen)) + "\n"

    def _news_in(self, item: Item) -> Sequence[Line]:
        if _texts(item) in self._shown:
            return ()
        repeats = [self._was_said(line.text, alone=len(item.lines) == 1) for line in item.lines]
        if all(repeats):
            return ()
        return [line._replace(text=_REPEAT) if old else line for line, old in zip(item.lines, repeats, strict=True)]

    def _was_said(self, text: str, *, alone: bool) -> bool:
        wording = _wording(text)
        # "Yes" to one question does not repeat "yes" to another.
        telling = len(wording.stems) >= (1 if alone else _FEWEST_TELLING_WORDS)
        return telling and any(say_the_same(wording, earlier) for earlier in self._said)

    def _note(self, item: Item) -> None:
        self._shown.add(_texts(item))
        self._said += map(_wording, {*_texts(item), *item.says})
        if item.id:
            self.ids.append(item.id)


def _texts(item: Item) -> tuple[str, ...]:
    return tuple(line.text for line in item.lines)


def _wording(text: str) -> Wording:
    return Wording(text[: _LENGTHS[0]])


def _claim(section: Section, share: int) -> int:
    needed = estimate_tokens(section.heading + "\n") if section.items else 0
    for item in section.items:
        if needed >= share:
            break
        needed += estimate_tokens("".join(line.render(_LENGTHS[0]) for line in item.lines))
    return min(needed, share)


def _fitted(lines: Sequence[Line], room: int, lengths: Sequence[int]) -> str:
    for length in lengths:
        text = "".join(line.render(length) for line in lines)
        if estimate_tokens(text) <= room:
            return text
    return ""
