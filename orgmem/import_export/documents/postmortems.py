"""Postmortems, and other accounts of something that happened."""

from __future__ import annotations

import re
from itertools import dropwhile

from orgmem.import_export.documents import vocabulary as names
from orgmem.import_export.documents.dating import DAY, first_date
from orgmem.import_export.documents.decisions import people
from orgmem.import_export.documents.page import Page, clipped, sentences, summary
from orgmem.records.kinds import Flat

_CAUSE = re.compile(
    r"root cause (?:was|is|turned)|(?:根因|原因)(?:就?是|在于)|(?<!不)是[^，,]{2,40}(?:导致|引起|造成)的", re.IGNORECASE
)
_CAUSED_BY = re.compile(r"\bcaused by\b", re.IGNORECASE)
_LIKELY_CAUSE = re.compile(
    r"\b(?:due to|caus(?:ed|ing)|led to|result(?:ed|ing) in|a bug|because (?:of|the|those))\b|由于|因为", re.IGNORECASE
)
# How an account that has no section for the cause still arrives at it, the surest wording first.
_DIAGNOSES = (
    re.compile(
        r"\b(?:problem|issue|reason|cause|culprit) (?:was|is|turned out to be) (?:that|an?|the)\b|\bturn(?:s|ed) out\b"
        r"|\btraced (?:\w+ ){0,2}to\b|(?:最终|最后).{0,8}(?:定位|发现|确认|查明)|罪魁祸首",
        re.IGNORECASE,
    ),
    re.compile(
        r"\b(?:caused by|(?:was|were) due to|a bug in|which (?:broke|crashed|killed|took down))\b"
        r"|[就正]是因为|(?:问题|故障).{0,4}实际上?就?是",
        re.IGNORECASE,
    ),
)
_LEADS_TO = re.compile(f"{_LIKELY_CAUSE.pattern}|导致|造成|引起", re.IGNORECASE)
# "After a deploy" names what set it off; "after a few hours" does not.
_TRIGGERED = re.compile(
    r"\btriggered by\b|^(?:during|after|while|following) (?![^,.]{0,20}(?:minute|hour|day|week|investigat))|触发了",
    re.IGNORECASE,
)
_DATE_IN_TITLE = re.compile(
    rf"^(?:[\w ]{{0,10}}date: )?(?:{DAY.pattern})(?: \d\d?:\d\d[^,]{{0,9}},)?[ ,:：–—-]*", re.IGNORECASE
)
_SPAN = (
    r"((?:\d{1,5}(?:\.\d\d?)?|\b(?:an?|one|two|three|four|five|six|seven|eight|nine|ten) )[ -]?"
    r"(?:(?:minute|min|hour|hr|day|h)s?(?![a-z])|分钟|个?小时))"
)
_LASTED = re.compile(
    rf"(?:\blast(?:ed|ing)|\b(?:down|unavailable|outage|offline) (?:for|of)|持续了?|中断了?)(?: for)?"
    rf"(?: about| around| approximately| roughly|大?约)? ?~?{_SPAN}|{_SPAN}(?: of)?(?: \w+)? (?:outage|downtime)",
    re.IGNORECASE,
)


def postmortem_fields(page: Page, episode_type: str) -> Flat:
    account = page.passage(names.SUMMARY, names.SYMPTOMS) or page.opening()
    told = "\n".join(block.text for section in page.named(names.SUMMARY) for block in section.blocks) or account
    title = _DATE_IN_TITLE.sub("", page.title) or page.title
    return {
        "type": "episode",
        "episodeType": episode_type,
        "timestamp": first_date(page, _dates(page)),
        "context": {"agents": people(page)},
        "event": {
            "description": f"{title}\n{account}".strip(),
            "trigger": page.passage(names.TRIGGER) or _sentence(told, _TRIGGERED),
            "outcome": page.passage(names.IMPACT),
            "duration": clipped(page.value(names.DURATION), 100) or _duration(f"{told}\n{title}"),
        },
        "learning": {
            "rootCause": _root_cause(page, told),
            "prevention": _action_items(page) or page.passage(names.PREVENTION, names.FIX) or _lessons(page),
        },
    }


def _dates(page: Page) -> list[str]:
    """Return the texts that may date a postmortem. The day of the incident comes before the day of writing."""
    timeline = [
        block.text for section in page.named(names.TIMELINE) for block in (section.heading, *section.blocks[:4])
    ]
    stated = [page.value(names.INCIDENT_DATE), page.path.stem, page.title, page.value(names.DATE)]
    return [*stated, page.path.parent.name, *timeline, page.passage(names.SUMMARY), page.value(names.OTHER_DATE)]


def _root_cause(page: Page, told: str) -> str:
    """Return a postmortem's root cause.

    Without a section for it, only the author's own words about a cause are taken.
    """
    prose = "\n".join(block.text for block in page.content if block.kind == "text")
    return (
        page.passage(names.ROOT_CAUSE)
        or _explanation(told, _CAUSE)
        or _explanation(told, _CAUSED_BY)
        or page.passage(names.FACTORS)
        or _explanation(told, _LIKELY_CAUSE)
        or _explanation(prose, _CAUSE)
        or _explanation(page.passage(names.WENT_WRONG), _LIKELY_CAUSE).removeprefix("- ")
        or _diagnosis(page, told)
    )


def _diagnosis(page: Page, told: str) -> str:
    """Return a cause that is stated in passing: in the summary, in a closing section, or during the investigation."""
    plans = {id(block) for section in page.named(names.PREVENTION) for block in section.blocks}
    story = "\n".join(
        block.text for block in page.content if block.lines and not block.level and id(block) not in plans
    )
    found = [
        *(_explanation(told, marker) for marker in _DIAGNOSES),
        _explanation(page.passage(names.CLOSING), _LEADS_TO),
        *(_explanation(story, marker) for marker in _DIAGNOSES),
    ]
    return next(filter(None, found), "").removeprefix("- ")


def _explanation(text: str, marker: re.Pattern[str]) -> str:
    """Return the sentences that give a cause. "This caused the outage" needs the sentence before it."""
    message, told = _sentence(text, marker), list(sentences(text))
    if message in told[1:] and re.match(r"(?:This|That|It)\b", message) and not _CAUSED_BY.search(message):
        return f"{told[told.index(message) - 1]} {message}"
    return message


def _action_items(page: Page) -> str:
    """Return the items, without the words that a template put above them."""
    for section in page.named(names.PREVENTION):
        if any(block.is_item for block in section.blocks):
            return summary(dropwhile(lambda block: block.kind == "text", section.blocks))
    return ""


def _lessons(page: Page) -> str:
    """Return what a postmortem says to do.

    Lessons that are sorted into what went well and badly say what happened, not what to do.
    """
    return "" if page.named(names.WENT_WRONG) else page.passage(names.LESSONS)


def _sentence(text: str, marker: re.Pattern[str]) -> str:
    found = (
        message
        for message in sentences(text)
        if marker.search(message) and not message.endswith(("?", "？", ":", "："))
    )
    return clipped(next(found, ""))


def _duration(text: str) -> str:
    found = _LASTED.search(text)
    return (found[1] or found[2]) if found else ""
