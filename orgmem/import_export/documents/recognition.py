"""What kind of document a page is, and whether it is worth a record."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

from orgmem.import_export.documents import vocabulary as names
from orgmem.import_export.documents.dating import DAY
from orgmem.import_export.documents.page import Page, folded, is_filler
from orgmem.records.kinds import fold_value
from orgmem.records.synonyms import MEANINGS

_RULE_FILES = re.compile(r"(claude|agents?|gemini|memory|copilot-instructions)(\.local|\.override)?", re.IGNORECASE)
_WORDS = {
    "decision": r"\b(?:m?adrs?|decisions|decision (?:records?|log))\b|决策|決策",
    "failure": r"\b(?:post ?mortems?|incidents|incident (?:reports?|reviews?)|outages|rcas?)\b|复盘"
    r"|事故|故障(?:报告|案例)",
    "procedure": r"\b(?:run ?books?|play ?books?|sops?|procedures|how ?tos?|troubleshooting)\b|手册|预案|排障|故障排查",
}
_TITLES = {
    "decision": r"^(?:adr ?\d|adr:|decision:|决策记录)",
    "failure": r"post ?mortem ?:|post ?mortem$|incident report|^incident ?[:#\d]|复盘(?:报告)?(?:$"
    r"|:)|(?:事故|故障)报告",
    "procedure": r"run ?book ?:|run ?book$|^playbook|^sop\b|(?:操作|运维|处理)手册|应急预案",
}
_SIGNS = {
    "decision": (names.DECISION, names.CONTEXT, names.CONSEQUENCES, names.OPTIONS, names.STATUS),
    "failure": (names.TIMELINE, names.ROOT_CAUSE, names.PREVENTION, names.LESSONS, names.WENT_WRONG, names.IMPACT),
    "procedure": (names.STEPS, names.DIAGNOSIS, names.FIX, names.PREREQUISITES, names.ROLLBACK, names.CONDITION),
}
# How many of a kind's first signs are essential: without one of them, headings alone prove nothing.
_ESSENTIAL = {"decision": 1, "failure": 2, "procedure": 2}
_STATED = {"decision": "decision", "incident": "failure", "failure": "failure", "procedure": "procedure"}
_ABOUT_A_FOLDER = re.compile(r"contributing|changelog|licen[sc]e|notice|authors|sources?|credits", re.IGNORECASE)
_TEMPLATE = re.compile(r"\b(?:templates?|skeleton)\b|模板|模版")
_BLANK = re.compile(r"\{\{?[^{}\n\"<%]{2,80}\}|\byyyy.mm.dd\b|\[[a-z][^\[\]\n]{4,80}\](?![(\[:])", re.IGNORECASE)
_BLANK_TITLE = re.compile(r"(?:adr)?[\W\dnx]*(?:\{.*\}|<.*>|\[[^\[\]]*title[^\[\]]*\]|title|标题)\W*", re.IGNORECASE)


def kind_named_by(name: str) -> str | None:
    """Return the kind of document that a folder of this name holds."""
    return next((kind for kind, words in _WORDS.items() if re.search(words, folded(name))), None)


def is_rule_file(path: PurePosixPath) -> bool:
    """Tell whether a file holds rules for an agent.

    `docs/memory.md` is a page about memory; the tools read these names in capitals.
    """
    if path.suffix.lower() in (".mdc", ".rst"):
        return path.suffix.lower() == ".mdc"
    shouted = path.stem.partition(".")[0].isupper() or path.stem.casefold().startswith(("claude", "copilot"))
    placed = path.parent.name in ("", ".claude") or path.parent.parts[-2:] == (".claude", "memory")
    return (bool(_RULE_FILES.fullmatch(path.stem)) and (shouted or placed)) or "/.claude/rules/" in f"/{path}"


def is_marked_private(page: Page) -> bool:
    """Tell whether a page is marked private, by its front matter, or by the line that a Markdown export gives a private
    record.
    """
    stated = (MEANINGS.get(word, word) for word in map(fold_value, page.front.get("private", ())))
    return "true" in stated or "- **Private:** true" in page.text.split("\n")


def kind_of_page(page: Page) -> str:
    if is_rule_file(page.path):
        return "rules"
    for stated in page.stated(names.KIND):
        kind = _STATED.get(folded(stated)) or kind_named_by(stated)
        if kind:
            return kind
    folder = next(filter(None, map(kind_named_by, reversed(page.path.parent.parts))), None)
    is_aside = names.INDEX.fullmatch(page.path.stem) or _ABOUT_A_FOLDER.fullmatch(page.path.stem)
    scores = {}
    for kind, signs in _SIGNS.items():
        found = [bool(page.named(sign) or page.facts(sign)) for sign in signs]
        titled = any(re.search(_TITLES[kind], _plain(name)) for name in (page.title, page.path.stem))
        hints = 0 if is_aside else 3 * [kind == folder, titled].count(True)
        essential = any(found[: _ESSENTIAL[kind]])
        scores[kind] = hints + (sum(found) + 1 if essential else 0)
    best = max(scores, key=lambda kind: (scores[kind], kind == folder))
    return best if scores[best] >= 3 else "knowledge"


def reason_to_skip(page: Page) -> str | None:
    said = [block for block in page.content if not block.level and not is_filler(block.text)]
    if _is_template(page):
        return "is a template, with blanks to fill in"
    is_index = names.INDEX.fullmatch(page.path.stem)
    if not said and not page.stated(names.SUMMARY) and not page.value(names.STATUS):
        return "is an index stub, with no text of its own" if is_index else "has no text besides its title and headings"
    listed = [block for block in said if block.links and block.linked > len(block.text) * 0.4]
    own = sum(len(block.text.encode()) for block in said) - sum(len(block.text.encode()) for block in listed)
    if is_index and listed and own < 200:
        return "is an index stub, which only lists other pages"
    if page.path.stem == "_index" and not page.sections and own < 200:
        return "is an index stub, which only introduces its folder"
    return None


def _plain(name: str) -> str:
    return re.sub(r"[-_]+", " ", name.casefold().replace("：", ":"))


def _is_template(page: Page) -> bool:
    """Tell whether a page is a template. The word alone is not enough: `email-templates.md` is a real page."""
    name = folded(page.path.stem)
    rest = re.sub("|".join((*_WORDS.values(), r"\b(?:incident|report|decision|record|[0nx]+)\b")), "", name)
    if _TEMPLATE.fullmatch(rest.strip()) and rest.strip() != "templates":
        return True
    if _BLANK_TITLE.fullmatch(page.title):
        return True
    is_dated = DAY.search(f"{page.path.stem} {page.value(names.DATE)}")
    if is_dated or not _TEMPLATE.search(f"{name} {folded(page.path.parent.name)} {folded(page.title)}"):
        return False
    empty = sum(all(block.level or is_filler(block.text) for block in section.blocks) for section in page.sections)
    prose = re.sub(r"`[^`]*`", "", "\n".join(block.text for block in page.blocks if block.kind != "code"))
    for_a_kind = kind_named_by(name) and re.search(r"template$|模[板版]$", folded(page.title))
    return bool(for_a_kind) or empty >= max(2, len(page.sections) / 2) or len(_BLANK.findall(prose)) >= 3
