"""Gathering sentences and lists into episodes, knowledge and procedures."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import groupby

from orgmem.exchange.documents.blocks import Block, read_blocks
from orgmem.exchange.documents.page import introduces, sentences
from orgmem.records.kinds import Flat
from orgmem.tiers.extraction import cues
from orgmem.tiers.extraction.proposals import episode, knowledge, procedure
from orgmem.tiers.extraction.steps import are_instructions, name_from, steps_in

_HOW_TO = re.compile(r"\b(?:steps|how to|checklist|procedure|in order)\b|^to |步骤|流程", re.IGNORECASE)
_SO = re.compile(r"[,;] (?:so |and )?|[，；](?:所以|因此)?")
_LABELLED = re.compile(r"[^:：]{1,20}(?:: |：)")
_STOP = re.compile(r"(?<=\d\.) (?=[A-Z])")
_CHINESE_GAP = re.compile(r"(?<=[。！？]) ")
# An explanation that comes this many turns after the last word on an episode is about something else.
_REACH = 6


@dataclass
class _Story:
    kind: str
    told: list[str]
    cause: list[str] = field(default_factory=list)
    fix: list[str] = field(default_factory=list)
    prevention: list[str] = field(default_factory=list)

    def record(self) -> Flat:
        cause, fix, prevention = map(_joined, (self.cause, self.fix, self.prevention))
        told = f"{self.told[0]}\n{_joined(self.told[1:])}".strip()
        return episode(self.kind, told, cause=cause, outcome=fix, prevention=prevention)


@dataclass
class _Lesson:
    told: list[str]

    def record(self) -> Flat:
        return knowledge(cues.category_of(self.told[0]), self.told[0], _joined(self.told[1:]))


class Reader:
    """Feed it a note, or each turn of a conversation. In a conversation, a sentence without a cue is left out."""

    def __init__(self, *, conversation: bool) -> None:
        self._conversation = conversation
        self._found: list[_Story | _Lesson | Flat] = []
        self._story: _Story | None = None
        self._open: list[str] | None = None  # where a sentence without a cue goes on
        self._question, self._idle = "", 0

    def records(self) -> list[Flat]:
        return [found if isinstance(found, dict) else found.record() for found in self._found]

    def read(self, text: str) -> None:
        self._idle += 1
        if self._idle > _REACH:
            self._story = None
        lead = ""
        for kind, group in groupby(read_blocks(text), key=lambda block: block.kind):
            blocks = list(group)
            if kind in ("numbered", "bullet"):
                self._list(lead, [block.text for block in blocks], numbered=kind == "numbered")
                lead = ""
            else:
                for block in blocks:
                    lead = self._block(block, lead)
        self._open = None

    def _block(self, block: Block, lead: str) -> str:
        """Returns the words that would name a list below."""
        if block.level:
            self._open = None
            return block.text
        if block.kind != "text":
            if self._open is not None:
                self._open.append(block.text)
            return lead
        said = _sentences_of(block)
        lead = said.pop() if said and introduces(said[-1]) else ""
        if not self._story:
            self._open = None
        self._paragraph(said)
        if lead and cues.role_of(lead) in ("failure", "cause", "decision"):
            self._sentence(lead)
        return lead

    def _paragraph(self, said: list[str]) -> None:
        if steps := steps_in(_joined(said)):
            *before, lead = [*sentences(steps.lead)] or [""]
            if cues.role_of(lead) in ("failure", "cause"):
                before, lead = [*before, lead], ""
            last, *after = sentences(steps.actions[-1])
            for sentence in before:
                self._sentence(sentence)
            self._procedure(lead, [*steps.actions[:-1], last.rstrip(".。")])
            said = after
        for sentence in said:
            self._sentence(sentence)

    def _list(self, lead: str, items: list[str], *, numbered: bool) -> None:
        items = list(filter(None, items))
        are_rules = all(cues.role_of(item) == "rule" for item in items) and not _HOW_TO.search(lead)
        if (numbered or _HOW_TO.search(lead)) and not are_rules and are_instructions(items):
            self._procedure(lead, items)
            return
        # Under "Never:", an item means the opposite of what it says alone.
        prefix = f"{lead.rstrip(':：')}: " if cues.advises(lead) else ""
        for item in items:
            if not self._story:
                self._open = None
            for sentence in sentences(prefix + item):
                self._sentence(sentence)

    def _procedure(self, lead: str, actions: list[str]) -> None:
        self._found.append(procedure(name_from(self._question) or name_from(lead), actions))
        self._open, self._question = None, ""

    def _sentence(self, sentence: str) -> None:
        if self._conversation:
            sentence = cues.without_opening(sentence)
        role, story = cues.role_of(sentence), self._story
        if role == "aside" and re.search(r"\bhow\b|\bsteps\b|怎么(?!回事|办)|如何|步骤", sentence, re.IGNORECASE):
            self._question = sentence
        elif self._conversation and role in ("aside", "other") and not story and cues.is_complaint(sentence):
            role = "failure"
        if (story and role in ("cause", "fix", "prevention")) or (
            story
            and role == "failure"
            and story.kind == "failure"
            and not (story.fix or story.prevention)
            and not (story.cause and self._open is None)
        ):
            self._continue(story, role, sentence)
        elif role in ("failure", "cause", "fix", "decision", "success"):
            self._begin(role, sentence)
        elif role in ("rule", "prevention"):
            if story and story.kind == "failure" and self._open is not None and not story.prevention:
                story.prevention.append(sentence)
            self._lesson(sentence)
        elif self._open is not None and role != "aside" and not (self._conversation and len(sentence.encode()) < 25):
            self._open.append(sentence)
        elif role == "fact" or not self._conversation:
            self._lesson(sentence)

    def _lesson(self, sentence: str) -> None:
        self._open = [sentence]
        self._found.append(_Lesson(self._open))

    def _begin(self, role: str, sentence: str) -> None:
        self._story = story = _story_of(role, sentence)
        self._found.append(story)
        self._open, self._idle = story.told, 0

    def _continue(self, story: _Story, role: str, sentence: str) -> None:
        self._open = {"cause": story.cause, "fix": story.fix, "prevention": story.prevention}.get(role, story.told)
        self._open.append(cues.PREVENTION_LABEL.sub("", cues.CAUSE_LABEL.sub("", sentence)))
        self._idle = 0
        if role == "failure" and not story.cause:
            story.cause += _story_of(role, sentence).cause


def _story_of(role: str, sentence: str) -> _Story:
    """One sentence may hold the event, its cause and the lesson."""
    failed = role == "failure" or (role in ("cause", "fix") and cues.is_complaint(sentence))
    story = _Story("failure" if failed else role if role in ("decision", "success") else "learning", [sentence])
    if story.kind in ("decision", "success"):
        return story
    for joint in _SO.finditer(sentence[:1000]):
        if cues.advises(_SO.split(sentence[joint.end() :], maxsplit=1)[0]):
            story.prevention.append(sentence[joint.end() :])
            sentence = sentence[: joint.start()]
            break
    if because := cues.BECAUSE.search(sentence):
        story.cause.append(sentence[because.end() :])
    elif role == "cause":
        story.cause.append(cues.CAUSE_LABEL.sub("", sentence))
    return story


def _sentences_of(block: Block) -> list[str]:
    """A line break ends a sentence unless the text was only wrapped there."""
    lines: list[str] = []
    for line in block.lines:
        if lines and line[:1].islower() and not _LABELLED.match(line) and not cues.advises(line[:12]):
            lines[-1] += f" {line}"
        else:
            lines.append(line)
    return [piece for sentence in sentences("\n".join(lines)) for piece in _STOP.split(sentence)]


def _joined(said: list[str]) -> str:
    return _CHINESE_GAP.sub("", " ".join(said))
