"""A page's title, sections and stated facts, wherever its author put them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from pathlib import PurePosixPath
from typing import NamedTuple

from orgmem.import_export.documents import vocabulary
from orgmem.import_export.documents.blocks import LABEL_LEVEL, Block, read_blocks
from orgmem.import_export.documents.front_matter import split_front_matter
from orgmem.records.globs import split_globs
from orgmem.text.lines import SENTENCE_END, shorten

_NUMBERING = re.compile(r"^\W*(?:\d+(?:\.\d+)*[.、) ]|[一二三四五六七八九十]+[、.) ]|[ivx]+\.)")
_FACT = re.compile(r"([^:：]{1,40})[:：]\s*(.+)")
_SENTENCE_END = re.compile(SENTENCE_END)
# Pasted text brings these along, and they would hide a heading or a list.
_ODD_SPACE = re.compile(r"[\u00a0\u202f]|(?<=#)\u3000")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_SUMMARY_LENGTH = 700


class Section(NamedTuple):
    name: str  # folded
    heading: Block
    blocks: list[Block]  # with those of its subsections

    @property
    def extent(self) -> int:
        """How many blocks hold its value. Nothing ends a bold label, so only the first is surely its own."""
        return 1 if self.heading.level == LABEL_LEVEL else len(self.blocks)


class Page:
    def __init__(self, text: str, path: str, *, addresses: bool = False) -> None:
        self.text, self.path = text, PurePosixPath(path)
        plain = _ODD_SPACE.sub(" ", text)
        front, self.offset = ({}, 0) if is_restructured(self.path) else split_front_matter(plain)
        self.front = {folded(key): values for key, values in front.items()}
        self.blocks = read_blocks(markdown_of(_COLOUR.sub("", plain), path), addresses=addresses)
        self.scope = _scope(self.front)  # the globs that the page says it applies to
        self.notes: list[str] = []  # what could not be read and the user should hear of

    @cached_property
    def title_block(self) -> Block | None:
        first = next((block for block in self.blocks if block.kind == "heading" and block.text), None)
        if not first or vocabulary.is_section_name(folded(first.text)):
            return None
        leads = first is self.blocks[0] and "title" not in self.front
        alone = sum(0 < block.level <= first.level for block in self.blocks) == 1
        return first if first.level == 1 or (leads and (alone or first.level == LABEL_LEVEL)) else None

    @cached_property
    def title(self) -> str:
        stated = self.title_block.text if self.title_block else " ".join(self.stated(vocabulary.TITLE))
        name = self.path.parent.name if vocabulary.INDEX.fullmatch(self.path.stem) else ""
        return clipped(" ".join(stated.split()) or re.sub(r"[-_]+", " ", name or self.path.stem), 200)

    @cached_property
    def content(self) -> list[Block]:
        return [block for block in self.blocks if block is not self.title_block]

    @cached_property
    def preamble(self) -> list[Block]:
        """What comes before the first real heading."""
        ends = (index for index, block in enumerate(self.content) if 0 < block.level < LABEL_LEVEL)
        return self.content[: next(ends, None)]

    @cached_property
    def sections(self) -> list[Section]:
        sections: list[Section] = []
        inside: list[Section] = []
        for block in self.content:
            if block.level:
                inside = [section for section in inside if section.heading.level < block.level]
            for section in inside:
                section.blocks.append(block)
            if block.level:
                sections.append(Section(folded(block.text), block, []))
                inside.append(sections[-1])
        return sections

    def named(self, names: re.Pattern[str]) -> list[Section]:
        return [section for section in self.sections if names.fullmatch(section.name)]

    def stated(self, names: re.Pattern[str]) -> list[str]:
        """Return values in the front matter."""
        return [value for key, values in self.front.items() if names.fullmatch(key) for value in values]

    def facts(self, names: re.Pattern[str]) -> list[str]:
        """Return values in the front matter, and in `Name: value` lines and tables near the top."""
        return self.stated(names) + [value for name, value, _ in self.head_facts if names.fullmatch(name)]

    @cached_property
    def head_facts(self) -> list[tuple[str, str, Block]]:
        heads = [*self.named(vocabulary.METADATA), *self.named(vocabulary.STATUS), *self.named(vocabulary.SUMMARY)]
        blocks = self.preamble + [block for section in heads for block in section.blocks]
        return [(folded(name), value, block) for block in blocks for name, value in _pairs(block) if value]

    def value(self, names: re.Pattern[str]) -> str:
        """Return a short fact, which may also be the first line of a section."""
        lines = (line for section in self.named(names) for block in section.blocks for line in block.lines)
        return next((text for text in (*self.facts(names), *lines) if not is_filler(text)), "")

    def passage(self, *choices: re.Pattern[str]) -> str:
        """Return the opening of the first of these sections that says anything."""
        for names in choices:
            for section in self.named(names):
                text = summary(section.blocks)
                if text:
                    return text
            text = next((text for text in (*self.facts(names), *self._labelled(names)) if not is_filler(text)), "")
            if text:
                return clipped(text)
        return ""

    def _labelled(self, names: re.Pattern[str]) -> Iterator[str]:
        """Yield what follows a plain "Root cause:", beside it or as a list below."""
        for index, block in enumerate(self.content):
            name, *rest = re.split("[:：]", block.text, maxsplit=1)
            if rest and block.kind != "code" and names.fullmatch(folded(name)):
                yield rest[0].strip() or summary(takewhile(lambda item: item.is_item, self.content[index + 1 :]))

    def opening(self) -> str:
        """Return the first prose of the page, past its dates and authors."""
        facts = {id(block) for name, _, block in self.head_facts if vocabulary.BYLINE.fullmatch(name)}
        facts |= {id(block) for section in self.named(vocabulary.BYLINE) for block in section.blocks[:1]}
        blocks = [block for block in self.content if id(block) not in facts and block.linked < len(block.text) * 0.8]
        first = next((index for index, block in enumerate(blocks) if not block.level and not is_filler(block.text)), 0)
        end = next((index for index in range(first + 1, len(blocks)) if blocks[index].level), None)
        return summary(blocks[first:end])


def is_restructured(path: PurePosixPath) -> bool:
    return path.suffix.lower() == ".rst"


def markdown_of(text: str, path: str) -> str:
    """Return what a page shows its reader, as Markdown."""
    if is_restructured(PurePosixPath(path)):
        from orgmem.import_export.documents.restructured import as_markdown

        return as_markdown(text)
    return text[split_front_matter(text)[1] :]


def _scope(front: dict[str, list[str]]) -> list[str]:
    """Return the globs that a page's front matter says it applies to."""
    if "true" in map(str.lower, front.get("alwaysapply", ())):
        return []
    values = [value for key in ("paths", "globs", "applyto") for value in front.get(key, ())]
    globs = (glob.strip("\"'") for value in values for glob in split_globs(value))
    return list(dict.fromkeys(glob for glob in globs if glob))


def folded(name: str) -> str:
    """Return a heading or key without its case, numbering, punctuation and asides."""
    name = unicodedata.normalize("NFKC", name).casefold()[:200]
    name = re.sub(r"\([^()]*\)", "", _NUMBERING.sub("", name)).replace("&", " and ")
    return " ".join(re.findall(r"[^\W_]+", name))


def is_filler(text: str) -> bool:
    return len(text) < 300 and bool(vocabulary.FILLER.fullmatch(text.strip()))


def summary(blocks: Iterable[Block], length: int = _SUMMARY_LENGTH) -> str:
    """Return whole blocks while they fit. A subheading is kept only with something under it."""
    lines: list[str] = []
    heading, room = "", length
    for block in blocks:
        if block.level:
            heading = block.text.rstrip(":：") + ":\n"
        elif not is_filler(block.text):
            line = heading + ("- " if block.is_item else "") + block.text
            if len(line) > room and room < length * 0.7 and not introduces(lines[-1]):
                break
            lines.append(clipped(line, max(room, 200)))
            heading, room = "", room - len(line)
            if room <= 0:
                break
    return "\n".join(lines)


def introduces(text: str) -> bool:
    return text.endswith((":", "："))


def clipped(text: str, length: int = _SUMMARY_LENGTH) -> str:
    return shorten(text, length, at="sentence")


def sentences(text: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(text + "\n"):
        sentence = text[start : end.end()].strip()
        if sentence:
            yield sentence
        start = end.end()


def _pairs(block: Block) -> Iterator[tuple[str, str]]:
    if not block.rows:
        parts = (part for line in block.lines for part in line.split(" | "))
        yield from ((found[1], found[2]) for part in parts if (found := _FACT.match(part)))
        return
    head = block.rows[0]
    if len(block.rows) == 2 and all(vocabulary.BYLINE.fullmatch(folded(name)) for name in head[:2]):
        yield from zip(head, block.rows[1], strict=False)
        return
    names_columns = len(head) > 2 and not vocabulary.BYLINE.fullmatch(folded(head[0]))
    for row in block.rows[names_columns:]:
        yield from zip(row[::2], row[1::2], strict=False)
    if len(block.rows) == 2 and len(head) > 2:
        yield from zip(head, block.rows[1], strict=False)
