"""CLAUDE.md, AGENTS.md and MEMORY.md: a piece of knowledge for each rule or coherent section."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from orgmem.errors import InvalidRecordError, Problem
from orgmem.import_export.documents.blocks import LABEL_LEVEL, Block
from orgmem.import_export.documents.page import Page, clipped, folded, introduces, sentences, summary
from orgmem.records.kinds import Flat

_SHORT = 60  # bytes; a shorter item needs its heading to make sense
_MAX_TOTAL = 2_000_000  # every rule repeats its headings, so a long one multiplies
_INCLUDE = re.compile(r"(?:@\S++\s*+)++")
_AVOID = re.compile(
    r"^\W*(?:avoid|避免)|anti.?patterns?|pitfalls?|gotchas?|common mistakes|反模式|常见错误|陷阱|踩坑", re.IGNORECASE
)
_BINDING = re.compile(
    r"\b(?:never|must|always|do not|don['’]?ts?|forbidden|mandatory|required?|only use)\b|禁止|必须|不要|不得"
    r"|严禁|务必|不能|不允许|不用",
    re.IGNORECASE,
)
_PREFERENCE = re.compile(r"\W*(?:prefer|优先|尽量)", re.IGNORECASE)
_ADVICE = re.compile(
    r"\b(?:prefer|should|use|run|keep|follow|write|add|read|check|ensure|make|rules|style|guidelines|conventions)\b"
    r"|优先|建议|应该|使用|尽量|规范|风格|约定",
    re.IGNORECASE,
)
# Under such a heading, an item means the opposite of what it says alone.
_NEGATION = re.compile(
    r"\b(?:never|do not|don['’]?ts?|not to|avoid|forbidden|anti.?patterns?)\b|禁止|不要|严禁|避免", re.IGNORECASE
)


def split_rules(page: Page) -> list[str]:
    """Return the source of each rule, below the headings that it stands under. Every line is in at least one."""
    lines = page.text[page.offset :].split("\n")
    starts = [0, *(block.start for block in page.blocks[1:]), len(lines)]
    spans = {id(block): span for block, span in zip(page.blocks, pairwise(starts), strict=False)}

    def source(first: Block, last: Block) -> str:
        return "\n".join(lines[spans[id(first)][0] : spans[id(last)][1]]).strip("\n")

    rules: list[str] = []
    room = _MAX_TOTAL
    headings: list[Block] = []
    spare = [page.text[: page.offset].strip()]  # text that is no rule waits for the next one
    for heading, blocks in _sections(page.blocks):
        if heading:
            headings = [*(above for above in headings if above.level < heading.level), heading]
            spare.append(source(heading, heading))
        for unit in _units(blocks):
            text = source(unit[0], unit[-1])
            if all(_INCLUDE.fullmatch(block.text) or not block.text for block in unit):
                spare.append(text)
                continue
            above = [source(block, block) for block in headings]
            rules.append("\n\n".join(filter(None, [*(part for part in spare if part not in above), *above, text])))
            spare, room = [], room - len(rules[-1])
            if room < 0:
                message = f"its rules, each with its headings, come to over {_MAX_TOTAL:,} characters; split it"
                raise InvalidRecordError([Problem(message)])
    if rules and spare:
        rules[-1] = "\n\n".join([rules[-1], *spare])
    return rules


def rule_fields(page: Page) -> Flat:
    """Return the record for one piece that `split_rules` made.

    Its concept is "heading: first sentence". A list item that makes sense alone goes without the heading, which is
    then kept under `applications`.
    """
    headings, blocks = _parts(page)
    topic = headings[-1].text if headings else ""
    prose = [block for block in blocks if block.kind not in ("code", "table")]
    is_single_item = len(blocks) == 1 and blocks[0].is_item
    opens_with_list = bool(prose) and prose[0].is_item and not is_single_item

    if not prose or (topic and opens_with_list):
        lead = ""  # one item does not speak for its list
    elif prose[0].level:  # a bold label, with its text in the blocks after it
        sentence = next(sentences(summary(blocks[1:])), "")
        lead = " ".join(f"{prose[0].text}: {sentence}".split())
    else:
        lead = next(sentences(prose[0].text), "").rstrip(":：")

    is_clear_alone = is_single_item and len(lead.encode()) >= _SHORT // 2 and not _NEGATION.search(topic)
    concept_parts = [lead] if is_clear_alone else [topic.rstrip(":："), lead]
    concept = ": ".join(part for part in concept_parts if part)
    text = blocks[0].text if is_single_item else summary(blocks, 1500)
    return {
        "type": "semantic",
        "category": _category(topic, summary(prose)),
        "concept": clipped(concept or text.partition("\n")[0] or page.title, 160),
        "definition": clipped(text, 1500),
        "applications": [topic] if topic and is_clear_alone else [],
    }


def rule_words(page: Page) -> str:
    """Return what a rule says, whatever its place, number or wrapping."""
    return " ".join(" ".join(block.text for block in _parts(page)[1]).casefold().split())


def _parts(page: Page) -> tuple[list[Block], list[Block]]:
    headings: list[Block] = []
    for heading, blocks in _sections(page.blocks):
        if heading:
            headings.append(heading)
        said = [block for block in blocks if block.text and not _INCLUDE.fullmatch(block.text)]
        if said:
            return [block for block in headings if not re.search(r"\.md\b", block.text)], said
    return headings, []


def _sections(blocks: list[Block]) -> list[tuple[Block | None, list[Block]]]:
    """Split a file into its sections.

    A bold line above a list is a heading; one with text beside it is a part of that text.
    """
    sections: list[tuple[Block | None, list[Block]]] = [(None, [])]
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        if block.level and (block.level < LABEL_LEVEL or (after and after.is_item)):
            sections.append((block, []))
        else:
            sections[-1][1].append(block)
    return sections


def _units(blocks: list[Block]) -> Iterator[list[Block]]:
    """Split a section into rules.

    Each item of a list of rules stands alone. Prose, and lists that describe or that prose announces, stay whole.
    """
    items = [block for block in blocks if block.is_item]
    ruling = sum(map(_is_ruling, items))
    is_sequence = all(item.kind == "numbered" and "\n" not in item.text for item in items) and ruling < len(items)
    scraps = sum(len(item.text.encode()) < _SHORT and not _is_ruling(item) for item in items)
    is_inventory = len(items) > 1 and scraps * 2 > len(items)
    apart = not is_sequence and not is_inventory and (len(items) == len(blocks) or ruling * 3 >= len(items))
    unit: list[Block] = []
    announced = False
    for block in blocks:
        if unit and apart and not announced and block.kind != "code" and (block.is_item or unit[-1].is_item):
            yield unit
            unit = []
        unit.append(block)
        announced = announced if block.is_item else introduces(block.text)
    if unit:
        yield unit


def _is_ruling(item: Block) -> bool:
    return bool(_BINDING.search(item.text) or _ADVICE.search(item.text) or _AVOID.match(item.text))


def _category(topic: str, text: str) -> str:
    opening = text[:300]
    if _AVOID.search(folded(topic)) or _AVOID.match(opening):
        return "anti-pattern"
    if _BINDING.search(f"{topic}\n{opening}") and not _PREFERENCE.match(opening):
        return "constraint"
    return "best-practice" if _ADVICE.search(f"{topic}\n{opening}") else "pattern"
