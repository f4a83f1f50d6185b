"""Runbooks. Their commands stay text in a step's `action`: nothing imported can be run."""

from __future__ import annotations

import re

from orgmem.import_export.documents import vocabulary as names
from orgmem.import_export.documents.blocks import LABEL_LEVEL, Block
from orgmem.import_export.documents.page import Page, clipped, folded, introduces, is_filler
from orgmem.records.kinds import Flat

_ACTIONS = (names.STEPS, names.DIAGNOSIS, names.FIX, names.VERIFICATION)
_NEVER_STEPS = (names.PREREQUISITES, names.ROLLBACK, names.REFERENCES, names.METADATA)
_DESCRIPTIONS = (names.CONDITION, names.SYMPTOMS, names.PURPOSE, names.SUMMARY, names.IMPACT, names.CONTEXT)
_STEP_NUMBER = re.compile(
    r"^(?:step \d+|步骤 ?[\d一二三四五六七八九十]+|第.{1,2}步|\d+[.、)](?!\d)|\[[ xX]\])[\s:：.、–—-]*", re.IGNORECASE
)
_STEP_LENGTH = 1200


def runbook_fields(page: Page) -> Flat:
    linked = page
    if any(block.links for block in page.blocks):
        linked = Page(page.text, str(page.path), addresses=True)
    rollback = linked.passage(names.ROLLBACK)
    if "\n" not in rollback:
        rollback = rollback.removeprefix("- ")  # a list of one
    condition = page.passage(names.CONDITION, names.SYMPTOMS, names.PURPOSE, names.SUMMARY)
    opening = page.sections and any(block.kind == "text" for block in page.preamble)
    return {
        "type": "procedural",
        "name": page.title,
        "trigger": {"condition": condition or (page.opening() if opening else "")},
        "prerequisites": _prerequisites(linked),
        "steps": [{"action": _shortened(action)} for action in _actions(_step_blocks(linked))],
        "rollback": {"action": rollback} if rollback else None,
    }


def _prerequisites(page: Page) -> list[str]:
    blocks = [block for section in page.named(names.PREREQUISITES) for block in section.blocks if not block.level]
    texts = [block.text for block in blocks if block.is_item] or [block.text for block in blocks]
    listed = texts or page.facts(names.PREREQUISITES)
    return [clipped(_STEP_NUMBER.sub("", text)) for text in listed if not is_filler(text)]


def _inside(page: Page, kinds: tuple[re.Pattern[str], ...], *, labels: bool = True) -> set[int]:
    sections = [section for kind in kinds for section in page.named(kind)]
    kept = [section for section in sections if labels or section.heading.level < LABEL_LEVEL]
    return {id(block) for section in kept for block in (section.heading, *section.blocks)}


def _step_blocks(page: Page) -> list[Block]:
    """Return the sections that say what to do; where they are not the page's own parts, all that is not description."""
    acting = _inside(page, _ACTIONS)
    # A bold "Rollback:" has no end of its own, so in a page with real headings it is a part of its step.
    outlined = any(0 < block.level < LABEL_LEVEL for block in page.content)
    left_out = _inside(page, _NEVER_STEPS, labels=not outlined)
    left_out |= _inside(page, (*_DESCRIPTIONS, names.BYLINE), labels=not outlined) - acting
    left_out |= {id(block) for name, _, block in page.head_facts if names.BYLINE.fullmatch(name)}
    blocks = [block for block in page.content if id(block) not in left_out]
    top = min((block.level for block in blocks if block.level), default=0)
    parts = [block for block in blocks if block.level == top]
    if top and sum(id(block) in acting for block in parts) * 2 >= len(parts):
        return [block for block in blocks if id(block) in acting]
    preamble = {id(block) for block in page.preamble}
    if outlined and not any(block.kind == "numbered" for block in page.preamble):
        return [block for block in blocks if id(block) not in preamble] or blocks
    return blocks


def _actions(blocks: list[Block]) -> list[str]:
    steps: list[str] = []
    for heading, group in _by_heading(blocks):
        title = "" if _only_groups(heading) else _STEP_NUMBER.sub("", heading).rstrip(":：")
        if title and not any(block.kind == "numbered" for block in group):
            steps.append("\n".join([title, *(_line(block) for block in group)]))
        elif own := _steps_in(group):
            steps += [f"{title}\n{own[0]}".strip(), *own[1:]]
    return [step for step in steps if step.strip()]


def _only_groups(heading: str) -> bool:
    """Tell whether a heading only groups steps. "Diagnosis" groups steps, while "Step 2: drain the node" is one."""
    return not _STEP_NUMBER.match(heading.lstrip("0123456789.、 ")) and any(
        kind.fullmatch(folded(heading)) for kind in _ACTIONS
    )


def _by_heading(blocks: list[Block]) -> list[tuple[str, list[Block]]]:
    groups: list[tuple[str, list[Block]]] = [("", [])]
    outlined = False
    for block in blocks:
        outlined = outlined or 0 < block.level < LABEL_LEVEL
        if block.level and (block.level < LABEL_LEVEL or not outlined):
            groups.append((block.text, []))
        elif not is_filler(block.text):
            groups[-1][1].append(block)
    return [(heading, group) for heading, group in groups if group or _STEP_NUMBER.match(heading)]


def _steps_in(blocks: list[Block]) -> list[str]:
    """Return the steps of a section.

    Each item or paragraph is a step. Code, and what a colon announces, belong to the step before.
    """
    steps: list[list[str]] = []
    numbered = any(block.kind == "numbered" for block in blocks)
    announced = False
    for block in blocks:
        follows = announced or block.kind in ("code", "table") or numbered
        if steps and follows and block.kind != "numbered":
            steps[-1].append(_line(block))
        elif numbered and len(steps) == 1 and block.kind == "numbered" and blocks[0].kind != "numbered" and announced:
            steps[0].append(block.text)  # "Do the following:" is no step by itself
        else:
            steps.append([_STEP_NUMBER.sub("", block.text) if block.is_item else _line(block)])
        announced = (announced and block.kind == "bullet") or (not block.is_item and introduces(steps[-1][-1]))
    return ["\n".join(step) for step in steps]


def _line(block: Block) -> str:
    return f"{block.text}:" if block.level else f"- {block.text}" if block.is_item else block.text


def _shortened(action: str) -> str:
    """Cut between lines, and say so: half a command is worse than none."""
    if len(action) <= _STEP_LENGTH:
        return action
    end = action.rfind("\n", 0, _STEP_LENGTH)
    return (action[:end] if end > 0 else clipped(action, _STEP_LENGTH)) + "\n… (continued in the body)"
