"""Gathering sentences and lists into episodes, knowledge and procedures."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import groupby

from orgmem.import_export.documents.blocks import Block, read_blocks
from orgmem.import_export.documents.page import introduces, sentences
from orgmem.inbox.extraction import cues
from orgmem.inbox.extraction.proposals import episode, knowledge, procedure
from orgmem.inbox.extraction.steps import are_instructions, name_from, steps_in
from orgmem.records.kinds import Flat

_HOW_TO = re.compile(
    r"\b(?:steps|how to|checklist|procedure|in order)\b|^to |^[a-z]{3,}ing (?:up|an?|the) |步骤|流程", re.IGNORECASE
)
_SO = re.compile(r"[,;] (?:so |and )?|[，；](?:所以|因此)?")
_LABELLED = re.compile(r"[^:：]{1,20}(?:: |：)")
_ASKS_HOW = re.compile(r"\bhow (?:do|can|should|to)\b|\bsteps\b|怎么(?!回事|办)|如何|步骤", re.IGNORECASE)
# Markdown would join a closing remark to the last item.
_AFTER_LIST = re.compile(r"^((?:\d{1,2}[.)]|[-*]) .*\n)(?=[A-Z\u3400-\u9fff])", re.MULTILINE)
_STOP = re.compile(r"(?<=\d\.) (?=[A-Z])")
_CHINESE_GAP = re.compile(r"(?<=[。！？]) ")
# An explanation that comes this many turns after the last word on an episode is about something else.
_REACH = 6
_SHORT = 25  # bytes; a shorter remark without a cue is chatter


@dataclass
class _Story:
    kind: str
    told: list[str]
    cause: list[str] = field(default_factory=list)
    fix: list[str] = field(default_factory=list)
    prevention: list[str] = field(default_factory=list)

    def is_over(self, *, new_paragraph: bool) -> bool:
        """Tell whether more trouble would be another episode."""
        return bool(self.kind != "failure" or self.fix or self.prevention or (self.cause and new_paragraph))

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
        self._question = ""  # the last "How do I…?", which names the steps that answer it
        self._unexplained = ""  # the last long remark without a cue, which a cause may turn out to explain
        self._idle, self._new_paragraph = 0, True

    def records(self) -> list[Flat]:
        return [found if isinstance(found, dict) else found.record() for found in self._found]

    def read(self, text: str) -> None:
        self._idle += 1
        if self._idle > _REACH:
            self._story = None
        blocks, lead = read_blocks(_AFTER_LIST.sub(r"\1\n", text)), ""
        groups = [list(group) for _, group in groupby(blocks, key=lambda block: block.is_item and block.kind)]
        for group in groups:
            if group[0].is_item:
                self._list(lead, [block.text for block in group if block.text], numbered=group[0].kind == "numbered")
                lead = ""
                continue
            for block in group:
                lead = self._block(block, lead, above_list=block is group[-1] and group is not groups[-1])
        self._open = None

    def _block(self, block: Block, lead: str, *, above_list: bool) -> str:
        """Return the words that would name a list below."""
        if block.level:
            self._open = None
            return block.text
        if block.kind != "text":
            if self._open is not None:
                self._open.append(block.text)
            return lead
        message = _sentences_of(block)
        is_title = len(message) == 1 and message[0][-1].isalnum() and len(message[0]) < 100
        lead = message.pop() if above_list and message and (is_title or introduces(message[-1])) else ""
        self._new_paragraph = True
        if not self._story:
            self._open = None
        self._paragraph(message)
        if cues.role_of(lead) in ("failure", "cause", "decision"):
            self._sentence(lead)
        return lead

    def _paragraph(self, said: list[str]) -> None:
        steps = steps_in(_joined(said))
        if steps:
            *before, lead = [*sentences(steps.lead)] or [""]
            if cues.role_of(lead) in ("failure", "cause"):
                before, lead = [*before, lead], ""
            last, *said = sentences(steps.actions[-1])
            for sentence in before:
                self._sentence(sentence)
            self._procedure(lead, [*steps.actions[:-1], last.rstrip(".。") or last])
        for sentence in said:
            self._sentence(sentence)

    def _list(self, lead: str, items: list[str], *, numbered: bool) -> None:
        roles, is_how_to, topic = set(map(cues.role_of, items)), _HOW_TO.search(lead), lead.rstrip(":：")
        governed = cues.governs(lead)
        is_sequence = is_how_to or (numbered and roles != {"rule"} and not cues.forbids(lead))
        if is_sequence and are_instructions(items):
            self._procedure(lead, items)
        elif roles == {"other"} and not governed and not self._story:
            if not self._conversation:
                self._found.append(knowledge("pattern", topic or items[0], "\n".join(f"- {item}" for item in items)))
        else:
            for item in items:
                self._item(f"{topic}: {item}" if governed else item, is_rule=governed)

    def _item(self, item: str, *, is_rule: bool) -> None:
        if not self._story and cues.role_of(item) != "failure":
            self._open = None
        for index, sentence in enumerate(sentences(item)):
            (self._rule if is_rule and not index else self._sentence)(sentence)

    def _procedure(self, lead: str, actions: list[str]) -> None:
        self._found.append(procedure(name_from(self._question) or name_from(lead), actions))
        self._open, self._question = None, ""

    def _sentence(self, sentence: str) -> None:
        if self._conversation:
            sentence = cues.without_opening(sentence)
        role = cues.role_of(sentence)
        if role == "aside" and _ASKS_HOW.search(sentence):
            self._question = sentence
        elif self._conversation and role in ("aside", "other") and not self._story and cues.is_complaint(sentence):
            role = "failure"
        if role in ("cause", "fix", "failure") and not self._story:
            self._story = self._story_so_far(role)
        story = self._story
        goes_on = story and role == "failure" and not story.is_over(new_paragraph=self._new_paragraph)
        if story and (goes_on or role in ("cause", "fix", "prevention")):
            self._continue(story, role, sentence)
        elif role in ("failure", "cause", "fix", "decision", "success"):
            self._begin(role, sentence)
        elif role in ("rule", "prevention"):
            self._rule(sentence)
        else:
            self._remark(role, sentence)
        self._new_paragraph = False

    def _remark(self, role: str, sentence: str) -> None:
        story, is_long = self._story, role != "aside" and len(sentence.encode()) >= _SHORT
        if self._open is not None and (is_long or not self._conversation):
            self._open.append(sentence)
        elif role == "fact" or not self._conversation:
            self._lesson(sentence)
        elif is_long and story and story.kind == "failure" and not (story.cause or story.fix or story.prevention):
            story.told.append(sentence)  # it may well be the cause, in words that have no cue
        elif is_long:
            self._unexplained = sentence

    def _rule(self, sentence: str) -> None:
        story = self._story
        if story and story.kind == "failure" and self._open is not None and not story.prevention:
            story.prevention.append(sentence)
        self._lesson(sentence)

    def _lesson(self, sentence: str) -> None:
        self._open = [sentence]
        self._found.append(_Lesson(self._open))

    def _story_so_far(self, role: str) -> _Story | None:
        """Return the event that has been told so far.

        Plain sentences that lead up to a cause, a fix or a failure were the event.
        """
        last = self._found[-1] if self._found else None
        if isinstance(last, _Lesson) and last.told is self._open and cues.role_of(last.told[0]) == "other":
            story = self._found[-1] = _Story("failure", last.told)
        elif self._unexplained and role == "cause":
            story = _Story("failure", [self._unexplained])
            self._found.append(story)
        else:
            return None
        self._unexplained = ""
        return story

    def _begin(self, role: str, sentence: str) -> None:
        self._story = story = _story_of(role, sentence)
        self._found.append(story)
        self._open, self._idle, self._unexplained = story.told, 0, ""

    def _continue(self, story: _Story, role: str, sentence: str) -> None:
        self._open = {"cause": story.cause, "fix": story.fix, "prevention": story.prevention}.get(role, story.told)
        self._open.append(cues.PREVENTION_LABEL.sub("", cues.CAUSE_LABEL.sub("", sentence)) or sentence)
        self._idle = 0
        if role == "failure":
            more = _story_of(role, sentence)
            story.cause += more.cause
            story.prevention += more.prevention


def _story_of(role: str, sentence: str) -> _Story:
    """Split a sentence into its roles. One sentence may hold the event, its cause and the lesson."""
    failed = role == "failure" or (role in ("cause", "fix") and cues.is_complaint(sentence))
    story = _Story("failure" if failed else role if role in ("decision", "success") else "learning", [sentence])
    if story.kind in ("decision", "success"):
        return story
    for joint in _SO.finditer(sentence[:1000]):
        if cues.advises(_SO.split(sentence[joint.end() :], maxsplit=1)[0]):
            story.prevention.append(sentence[joint.end() :])
            sentence = sentence[: joint.start()]
            break
    because = cues.BECAUSE.search(sentence)
    if because:
        story.cause.append(sentence[because.end() :])
    elif role == "cause":
        story.cause.append(cues.CAUSE_LABEL.sub("", sentence))
    return story


def _sentences_of(block: Block) -> list[str]:
    """Split a text into sentences. A line break ends a sentence unless the text was only wrapped there."""
    lines: list[str] = []
    for line in block.lines:
        if lines and line[:1].islower() and not _LABELLED.match(line) and not cues.advises(line[:12]):
            lines[-1] += f" {line}"
        else:
            lines.append(line)
    return [piece for sentence in sentences("\n".join(lines)) for piece in _STOP.split(sentence)]


def _joined(said: list[str]) -> str:
    return _CHINESE_GAP.sub("", " ".join(said))
