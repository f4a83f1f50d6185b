"""Decision records: Nygard's, MADR and their variants."""

from __future__ import annotations

import re
from itertools import filterfalse
from typing import NamedTuple

from orgmem.import_export.documents import vocabulary as names
from orgmem.import_export.documents.blocks import Block
from orgmem.import_export.documents.dating import DAY, first_date
from orgmem.import_export.documents.page import Page, clipped, folded, is_filler, sentences, summary
from orgmem.records.kinds import Flat

# The first word of a status decides, so "accepted, replaces the deprecated cache" is accepted.
_STATES = {
    "partly-superseded": r"part(?:ly|ially) (?:super[sc]eded|replaced)|super[sc]eded in part|部分.{0,30}(?:取代|替代)",
    "superseded": r"super[sc]ee?ded|replaced|obsoleted by|已(?:取代|替代)|[被由].{0,80}(?:取代|替代)",
    "rejected": r"rejected|declined|not accepted|withdrawn|abandoned|cancell?ed|拒绝|否决|驳回|撤回|[未不]通过",
    "deprecated": r"deprecated|obsolete\b|retired|reverted|弃用|废弃|廢棄|作废|废止|过时",
    "on-hold": r"on hold|deferred|postponed|搁置|暂缓",
    "proposed": r"propos(?:ed|al)|draft|pending|(?:in|under) (?:review|discussion)|提议|提議|提案"
    r"|草[案稿]|待[定审评]|讨论中|评审中",
    "accepted": r"accepted|approved|adopted|decided|implemented|done|active|通过|接受|采纳|批准|完成|实施",
}
_STATE = re.compile("|".join(f"({words})" for words in _STATES.values()), re.IGNORECASE)
_STATUSES = {"superseded": "superseded", "rejected": "archived", "deprecated": "archived"}
_NUMBER_IN_TITLE = re.compile(
    r"^(?:\[?adr[-_ #]*\d+\]?\s*[-.:：、–—]?|\d{1,4}\s*(?:[.:：、](?!\d)|[-–—] )|0\d+ )\s*", re.IGNORECASE
)
_SUCCESSOR = re.compile(
    r"(?:super[sc]ee?ded|replaced|obsoleted)\W{0,3}by(.*)|[被由](.{1,80})(?:取代|替代)|(?:已|被)(?:取代|替代)(.+)",
    re.IGNORECASE,
)
_PREDECESSOR = re.compile(
    r"\b(?:super[sc]edes|replaces|obsoletes)\b(.*)|(?<![已被])(?:取代|替代)了?(.+)", re.IGNORECASE
)
_HEDGE = re.compile(r"\b(?:part|parts|partly|partially|not|if|would|may|might)\b|部分|不", re.IGNORECASE)
_ABOUT_ITSELF = re.compile(
    r"\W*(?:this(?: adr| decision| record)?(?: is| was| has been)? )?(?:super[sc]ede|replace)|[本此该]决策",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(?:\badr[-_ #]*|#|^\W*|(?:,|\band|、) ?|(?<!\d)(?=0\d\d))(\d{1,4})(?![\d/]|-\d)", re.IGNORECASE)
# No statement ends on such a word, so the line after it goes on with the sentence.
_UNFINISHED = re.compile(
    r"(?:\b(?:is|are|was|were|be|been|being|not|now|has|have|the|an|and|or|but|by|of|to|that|which|partly|partially)|[,，])$"
)
_AFTER_A_STATE = re.compile(
    r"\s*(?:$|[^\w\s]|\d|[^\x00-\x7f]|(?:by|on|in|at|as|since|because|due|after|with|from|per|see|following|adr)\b)",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[.;,:|()，。；：→—–>]| - |\b(?:and|but|then)\b")
_ITSELF = re.compile(
    r"\b(?:(?:this|the) (?:adr|decision|record|document|proposal|approach|one)|this|it|is|was|has|been|being|now|since"
    r"|later|fully|\w+ly|status|on|in|as of)\b|[本此该](?:决策|方案|文档)?|已经?|现在?|后来?|[\W\d_]",
    re.IGNORECASE,
)


class Succession(NamedTuple):
    """Other decisions, each named by a link or by its number."""

    replaces: list[str]
    replaced_by: list[str]


class _StatusEntry(NamedTuple):
    day: str  # YYYY-MM-DD, or empty
    state: str


def decision_fields(page: Page) -> Flat:
    state = _state(page)
    title = _NUMBER_IN_TITLE.sub("", page.title) or page.title
    dates = [page.value(names.DATE), *_status_lines(page), page.path.stem, page.value(names.OTHER_DATE)]
    chosen = next((summary(_own(section.blocks)) for section in page.named(names.DECISION)), "")
    marked = state not in ("", "accepted", "superseded")
    return {
        "type": "episode",
        "episodeType": "decision",
        "timestamp": first_date(page, dates),
        "status": _STATUSES.get(state, "active"),
        "tags": [state] if marked else [],
        "context": {"agents": people(page)},
        "event": {
            "description": f"{title} ({state.replace('-', ' ')})" if marked else title,
            "trigger": page.passage(names.CONTEXT, names.SUMMARY),
            "outcome": chosen
            or page.passage(names.DECISION, names.PROPOSAL)
            or ("" if page.sections else page.opening()),
        },
        "learning": {"applicable": page.passage(names.CONSEQUENCES)},
    }


def people(page: Page) -> list[str]:
    stated = ", ".join(page.facts(names.PEOPLE)) or page.value(names.PEOPLE)
    listed = re.split(r"[,，、;]| and ", re.sub(r"\([^()]*\)?", "", stated))
    return [clipped(name.strip(), 60) for name in listed if not is_filler(name)]


def succession_in(page: Page) -> Succession:
    found = Succession(_stated(page, names.SUPERSEDES), _stated(page, names.SUPERSEDED_BY))
    status = {id(block) for section in page.named(names.STATUS) for block in section.blocks[: section.extent]}
    status |= {id(block) for _, _, block in page.head_facts}
    lines: list[tuple[str, Block | None]] = [(text, None) for text in page.stated(names.STATUS)]
    for block in page.content:
        for line in block.text.split("\n") if block.rows else _statements(block):
            if id(block) in status or _ABOUT_ITSELF.match(line):
                lines.append((line, block))
    for line, within in lines:
        for pattern, references in ((_SUCCESSOR, found.replaced_by), (_PREDECESSOR, found.replaces)):
            match = pattern.search(line)
            if match:
                if pattern is _SUCCESSOR and _is_about_another(line[: match.start()]):
                    break
                if not _HEDGE.search(line[: match.start()]) and not _HEDGE.match(match[match.lastindex or 0].strip()):
                    message = _sentence_at(line, match.start())
                    links = _links_on(within, message) if within else re.findall(r"\]\(([^()]+)\)", message)
                    references += links or _numbers(next(sentences(match[match.lastindex or 0]), ""))
                break
    return found


def _statements(block: Block) -> list[str]:
    """Return a block's lines, with those that were only wrapped joined again."""
    joined: list[str] = []
    for before, line in zip(["", *block.lines], block.lines, strict=False):
        runs_on = len(DAY.sub("", before)) > 40 and line[:1].islower() and not before.endswith((".", "。"))
        if _UNFINISHED.search(before) or (runs_on and not re.match(r"[\w -]{1,20}:", line)):
            joined[-1] += f" {line}"
        else:
            joined.append(line)
    return joined


def _is_about_another(before: str) -> bool:
    """Tell whether the words before "superseded by" name something else than the decision, such as one of its rules."""
    clause = _CLAUSE_END.split(DAY.sub("", before))[-1]
    return bool(_ITSELF.sub("", _STATE.sub("", clause))) and not re.search(r"\b(?:decision|described) here\b", clause)


def _sentence_at(line: str, at: int) -> str:
    """Return the text from the start of the sentence that holds this position. A link's words may hold a full stop."""
    return line[max((end.end() for end in re.finditer(r"(?<!\d)[.;] |[。；]", line[:at])), default=0) :]


def _links_on(block: Block, line: str) -> list[str]:
    """Return the links of one statement.

    A status paragraph may hold "Supersedes A" on one line and "Amended by B" on the next.
    """
    return [link for link, text in zip(block.links, block.link_texts, strict=True) if text.strip() in line]


def _stated(page: Page, key: re.Pattern[str]) -> list[str]:
    references: list[str] = []
    for value in filterfalse(is_filler, page.stated(key)):
        references += re.findall(r"(?<![^\s()\[\]])[^\s()\[\]]+\.md", value) or _numbers(value) or [value]
    for section in page.named(key):
        for block in section.blocks[: section.extent]:
            references += block.links or _numbers(block.text)
    return references


def _numbers(text: str) -> list[str]:
    return _NUMBER.findall(DAY.sub("", text))


def _own(blocks: list[Block]) -> list[Block]:
    """Return a section's own blocks. MADR nests the consequences under the outcome."""
    ends = (
        index for index, block in enumerate(blocks) if block.level and names.CONSEQUENCES.fullmatch(folded(block.text))
    )
    return blocks[: next(ends, None)]


def _status_lines(page: Page) -> list[str]:
    sections = page.named(names.STATUS)[:1]
    blocks = [block for section in sections for block in section.blocks[: section.extent]]
    lines = [line for block in blocks for line in _statements(block)]
    return page.facts(names.STATUS) or lines


def _is_a_state(line: str, word: re.Match[str]) -> bool:
    """Tell whether a word gives the decision's state.

    "Deprecated in May" gives a state, while "Deprecated flags stay" and "Not superseded" do not.
    """
    before = line[: word.start()]
    return bool(_AFTER_A_STATE.match(line, word.end())) and not _is_about_another(before)


def _state(page: Page) -> str:
    """Return a decision's state: a key of `_STATES`, or "" if the page gives none.

    A status may be a log. Its latest entry holds: by date if every entry has one, and otherwise the last.
    A decision that names a successor is superseded whatever its status says, unless that says "partly".
    """
    entries = _status_entries(page)
    if all(entry.day for entry in entries):
        entries.sort(key=lambda entry: entry.day)
    state = entries[-1].state if entries else ""
    if state != "partly-superseded" and succession_in(page).replaced_by:
        return "superseded"
    return state


def _status_entries(page: Page) -> list[_StatusEntry]:
    """Return an entry for each status line that gives a state, in the page's order."""
    entries: list[_StatusEntry] = []
    for line in _status_lines(page):
        state_words = list(_STATE.finditer(line))
        lists_choices = line.startswith("[ ]") or (len(state_words) > 2 and re.search("[/|]", line))
        if not state_words or lists_choices or _PREDECESSOR.match(line):
            continue
        if entries and not _is_a_further_entry(line, state_words[0]):
            continue
        is_transition = re.search("→|->", line)
        word = state_words[-1] if is_transition else state_words[0]
        # `_STATE` has one group for each state, in the order of `_STATES`.
        state = list(_STATES)[(word.lastindex or 1) - 1]
        day = re.search(r"\d{4}-\d\d-\d\d", line)
        entries.append(_StatusEntry(day[0] if day else "", state))
    return entries


def _is_a_further_entry(line: str, state_word: re.Match[str]) -> bool:
    """Tell whether a line below the first entry changes the state, and is neither a remark nor an empty field.

    Its state must stand at or near its start, not counting a date.
    """
    name, _, value = line.replace("：", ":").partition(":")
    if names.SUPERSEDED_BY.fullmatch(folded(name)) and is_filler(value):
        return False
    text_before = DAY.sub("", line[: state_word.start()]).strip(" -:")
    return _is_a_state(line, state_word) and len(text_before) < 6
